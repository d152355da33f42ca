"""The arguments and options that several commands share."""

from typing import Annotated

from typer import Argument, Option

Source = Annotated[str, Argument(metavar="SOURCE", help="A built-in game, or a study file.")]
RunName = Annotated[str, Argument(metavar="NAME", help="A stored run.")]
PLAYER_HELP = (
    "STRATEGY, STRATEGY:P=1,Q=2, bot, @NAME, bot:@NAME, git:REV, FILE.py:NAME or exec:COMMAND."
)
Players = Annotated[list[str], Argument(metavar="PLAYER...", help=PLAYER_HELP)]

Name = Annotated[
    str | None,
    Option("--name", metavar="NAME", help="The run's name. Default: the game's, or the file's."),
]
Db = Annotated[str, Option("--db", metavar="PATH", help="The SQLite file.")]
Jobs = Annotated[int | None, Option(metavar="N", help="Games at once. Default: the usable cores.")]
Seed = Annotated[int | None, Option(metavar="N", help="Decides every game's seed. Default: 1.")]
Cluster = Annotated[str | None, Option(metavar="ADDRESS", help="Play on this Dask scheduler.")]
Json = Annotated[bool, Option("--json", help="Print one JSON object.")]
Plot = Annotated[
    str | None, Option("-o", "--output", metavar="PLOT", help="Save a plot as PNG, SVG or PDF.")
]

SprtBounds = Annotated[
    str | None, Option("--sprt", metavar="ELO0,ELO1", help="Test one gain against the other.")
]
Scale = Annotated[str, Option(metavar="logistic|normalized", help="The Elo scale of --sprt.")]
Alpha = Annotated[float, Option(metavar="P", help="The SPRT's chance of a false H1.")]
Beta = Annotated[float, Option(metavar="P", help="The SPRT's chance of a false H0.")]
