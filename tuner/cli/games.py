"""Commands on built-in games: games, verify and bot."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option, Typer

from tuner.cli import options as opt
from tuner.cli.terminal import (
    print_json,
    print_json_or_lines,
    print_lines,
    print_notice,
    print_table,
)
from tuner.core.errors import InputError, RunError
from tuner.core.files import DEFAULT_DB

if TYPE_CHECKING:
    from tuner.core.params import Param

commands = Typer()

GameName = Annotated[str, Argument(metavar="GAME", help="A built-in game.")]


@commands.command()
def games(
    game: Annotated[str | None, Argument(metavar="[GAME]", help="A built-in game.")] = None,
    rules: Annotated[bool, Option("--rules", help="List its rules' numbers instead.")] = False,
    as_json: opt.Json = False,
) -> None:
    """List the built-in games, or one game's strategies and parameters."""
    from tuner.games import REGISTRY

    if game is None:
        found = [_describe(name) for name in REGISTRY]
        if as_json:
            print_json({"games": found})
        else:
            _print_games(found)
    elif as_json:
        print_json(_describe(game))
    elif rules:
        _print_params("Rule", _describe(game)["rules"])
        print_lines("A study file overrides them under [game.rules].")
    else:
        _print_strategies(_describe(game))


@commands.command()
def verify(
    game: GameName,
    file: Annotated[str, Argument(metavar="FILE", help="Games recorded by the official engine.")],
    as_json: opt.Json = False,
) -> None:
    """Check a simulator against recorded games. Exits 1 if they differ."""
    from tuner.core.game import Verifier
    from tuner.games import game_class

    simulator = game_class(game)()
    if not isinstance(simulator, Verifier):
        raise InputError(f"{game} has no official recordings to be checked against.")
    found = simulator.verify(Path(file))
    steps = f"{found.matched:,} of {found.steps:,} steps"
    endings = f"{found.endings_matched:,} of {found.games:,} endings"
    print_json_or_lines(as_json, found._asdict(), f"{steps} match, and {endings}.")
    if found.first_difference and found.within_rounding:
        print_notice("Note", f"Rounding in the recordings explains this: {found.first_difference}")
    elif found.first_difference:
        raise RunError(f"The first difference: {found.first_difference}")


@commands.command()
def bot(
    game: opt.Source,
    player: Annotated[str, Argument(metavar="PLAYER", help=opt.PLAYER_HELP)],
    db: opt.Db = DEFAULT_DB,
) -> None:
    """Play as a bot, over the game's official protocol."""
    from tuner.core.game import ProtocolBot
    from tuner.store.database import Database
    from tuner.study.config.setup import load_setup
    from tuner.study.runs.stored_players import resolve_players

    setup = load_setup(game)
    if not isinstance(setup.game, ProtocolBot):
        raise InputError(f"{setup.game.name} has no official protocol to speak.")
    (resolved,) = resolve_players(setup, [player], Database(db))
    try:
        setup.game.run_as_bot(resolved, sys.stdin, sys.stdout)
    except UnicodeDecodeError:
        raise InputError("The input is not text. Let a referee run this command.") from None


def _describe(name: str) -> dict[str, Any]:
    """Return a built-in game's strategies, presets and rules, as `--json` prints them."""
    from tuner.games import game_class

    game = game_class(name)
    strategies = [
        {"name": s.name, "author": s.author, "help": s.help, "params": _params(s.params)}
        for s in game.strategies
    ]
    presets = [{"name": p.name, "strategy": p.bot.name, "params": p.values} for p in game.presets]
    return {
        "name": name,
        "summary": game.summary,
        "players": game.allowed_seats,
        "strategies": strategies,
        "presets": presets,
        "rules": _params(game.rule_params()),
    }


def _params(params: "tuple[Param, ...]") -> list[dict[str, Any]]:
    return [
        {"name": p.name, "default": p.default, "help": p.help, "usual": p.usual}
        | (
            {"choices": p.choices}
            if p.choices
            else {"low": p.low, "high": p.high, "log": p.log, "limits": p.legal}
        )
        | {"range": p.describe_range()}
        for p in params
    ]


def _print_games(games: list[dict[str, Any]]) -> None:
    print_table(
        ["Game", "Players", "Strategies", "About"],
        (
            [
                game["name"],
                ", ".join(map(str, game["players"])),
                ", ".join(player["name"] for player in game["strategies"] + game["presets"]),
                game["summary"],
            ]
            for game in games
        ),
    )
    print_lines("`tuner games GAME` lists the parameters.")


def _print_strategies(game: dict[str, Any]) -> None:
    print_lines(f"{game['name']}: {game['summary']}", "")
    for strategy in game["strategies"]:
        author = f" ({strategy['author']})" if strategy["author"] else ""
        print_lines(f"{strategy['name']}{author}: {strategy['help']}", "")
        if strategy["params"]:
            _print_params("Parameter", strategy["params"])
    for preset in game["presets"]:
        print_lines(f"{preset['name']}: {preset['strategy']} with tuned values.", "")
    print_lines("* Tuned unless a study lists others. Where none is marked, all are.")


def _print_params(heading: str, params: list[dict[str, Any]]) -> None:
    from tuner.report.wording import short_value

    print_table(
        [heading, ">Default", "Range", "Meaning"],
        (
            [
                p["name"] + (" *" if p["usual"] else ""),
                short_value(p["default"]),
                p["range"],
                p["help"],
            ]
            for p in params
        ),
    )
