"""Commands that write pages and figures: compare, report and watch."""

from typer import Typer

commands = Typer()
