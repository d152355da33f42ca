"""The pages of a run's games: a filtered list, one game, and the files that were kept of it."""

import os
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from tuner.api.game_lists import results
from tuner.api.kinds import KINDS, game_reader
from tuner.api.recordings import PAGE
from tuner.core.errors import InputError
from tuner.core.files import LOGS_MARK
from tuner.core.wording import counted
from tuner.report import game_tables
from tuner.report.document import Element, Link, Links, Section, Snippet, Summary, Table
from tuner.report.wording import run_command
from tuner.serve import parts
from tuner.serve.addresses import address, games_path, run_link, segment, tag_filter, with_links
from tuner.serve.cache import View
from tuner.serve.parts import Page
from tuner.store.log import Log
from tuner.store.runs import Run
from tuner.study.runs.game_list import GameFilter, StoredGame
from tuner.study.runs.lifecycle import stored_run

PAGE_GAMES, MAX_PAGES = 100, 1000
MAX_PLAYERS = 10
"""How many players are offered as filters. The address may name any other."""
MAX_FILES, SHOWN_LETTERS, MAX_FILE_BYTES = 40, 50_000, 64_000_000
"""How many kept files a game's page has, how much of each one's end, and the largest served."""


@dataclass(frozen=True)
class Filters:
    """The filters of `tuner results`, as an address gives them."""

    lost: int = 0
    player: str | None = None
    against: str | None = None
    tag: tuple[str, ...] = ()
    page: int = 0
    """From 0."""


def games_page(view: View, name: str, filters: Filters) -> Page:
    parts.find(view, name)
    if not 0 <= filters.page < MAX_PAGES:
        raise InputError(f"Pages go from 0 to {MAX_PAGES - 1}. `tuner results` lists all games.")
    return view.part(("games", name, filters), lambda: _games_page(view, name, filters))


def _games_page(view: View, name: str, filters: Filters) -> Page:
    first, path = filters.page * PAGE_GAMES, games_path(name)
    found = results(
        name,
        lost=bool(filters.lost),
        player=filters.player,
        against=filters.against,
        tag=filters.tag,
        limit=first + PAGE_GAMES,
        db=view.database.label,
    )
    games = found.games[first:]
    summary = game_tables.summary(name, games, len(games))
    table = with_links(summary.table, ">Game", {str(g.id): f"{path}/{g.id}" for g in games})
    about = counted(found.total, "lost game" if filters.lost else "game")
    if 0 < len(games) < found.total:
        about += f", of which these are {first + 1:,} to {first + len(games):,}"
    turns = []
    if filters.page:
        turns.append(_link("Earlier", name, filters, page=filters.page - 1))
    if first + PAGE_GAMES < found.total:
        turns.append(_link("Later", name, filters, page=filters.page + 1))
    elements = [*_choices(view, name, filters), table if games else "There is no such game."]
    summary = replace(summary, about=f"{about}.", finding=[])
    return Page(summary, [Section("", [*elements, Links("", turns)])])


def _choices(view: View, name: str, filters: Filters) -> list[Element]:
    """Return the links and the field that change the filters."""
    players = parts.from_run(view, name, _player_names)[-MAX_PLAYERS:]
    elements: list[Element] = [Links("Run", [run_link(name)])]
    if filters.player or KINDS[parts.find(view, name).kind].measures_first:
        both = [_link("all", name, filters, lost=0), _link("lost", name, filters, lost=1)]
        elements.append(Links("Games", both))
    for key in ("player", "against"):
        chosen = getattr(filters, key)
        links = [
            _link(player or "any", name, filters, **{key: player})
            for player in dict.fromkeys([None, *players, chosen])
        ]
        if key == "player":  # Without one, a league has no lost games.
            links[0] = _link(
                "any", name, replace(filters, lost=0) if chosen else filters, player=None
            )
        elements.append(Links(key.capitalize(), links))
    others = {"lost": filters.lost, "player": filters.player, "against": filters.against}
    return [*elements, *tag_filter(filters.tag, "such as cells>=60", games_path(name), **others)]


def _link(text: str, name: str, filters: Filters, **changes: Any) -> Link:
    """Return a link to the list with these filters changed, from its first page on."""
    changed = replace(replace(filters, page=0), **changes)
    is_current = "page" not in changes and changed == replace(filters, page=0)
    return Link(text, address(games_path(name), **asdict(changed)), is_current)


def _player_names(run: Run) -> Sequence[str]:
    contests = KINDS[run.kind].contests(run)
    return [*dict.fromkeys(name for contest in contests for name in contest.names)]


def game_page(view: View, name: str, number: int) -> Page:
    """Return how one game ended, with all that was kept of it."""
    return view.part(("game", name, number), lambda: _game_page(view, name, number))


def _game_page(view: View, name: str, number: int) -> Page:
    with stored_run(view.database, name) as run:
        game, contest, seating = game_reader(run, GameFilter()).find(number)
        place = (game.seed, contest.seatings.index(seating))
        failures = [f for f in Log(run).failures(contest) if (f.seed, f.game) == place]
    hide, ending = parts.hide_env(view), (game.ranks, game.scores)
    table = game_tables.seat_table(game.seats, ending, ending)
    finding = [f"{contest.names[0]}: {game.result}."] if game.result else []
    summary = Summary(
        f"Game {number} of {name}", f"Seed {game.seed}.", [*finding, *game.failures], table
    )
    files, path = _kept_files(game), f"{games_path(name)}/{number}"
    links = [run_link(name), Link("Its games", games_path(name))]
    if PAGE in files:
        links.insert(0, Link("Watch the replay", f"{path}/{PAGE}"))
    ended: list[Element] = [
        Links("", links),
        with_links(table, "Player", parts.version_addresses(view)),
    ]
    if game.tags:
        ended.append(
            Table(["Tag", "Value"], [[key, hide(text)] for key, text in game.tags.items()])
        )
    stats = [
        [figure, str(seat + 1), game.seats[seat], f"{value:,.8g}"]
        for seat, figures in enumerate(game.stats)
        for figure, value in figures.items()
    ]
    if stats:
        ended.append(Table(["Own figure", ">Seat", "Player", ">Value"], sorted(stats)))
    logs: list[Element] = [
        Snippet(hide(failure.reason), hide(f"{failure.command}\n\n{failure.detail}".strip()))
        for failure in failures
    ]
    if game.record:
        logs.append(Snippet("The game's record", hide(game.record)))
    if files:
        logs.append(Links("Files", [Link(file, f"{path}/{segment(file)}") for file in files]))
    for file, kept in files.items():
        if kept.suffix != ".html" and (text := _end_of(kept, hide)):
            logs.append(Snippet(file, text))
    again: list[Element] = [
        "This plays it again with the run's frozen code, and keeps its logs or its replay. "
        "`tuner match --keep-lost N` keeps them as it plays, and they then appear here.",
        Snippet("", run_command("replay", name, view.database.label, str(number))),
    ]
    return Page(
        summary, [Section("", ended), Section("Logs", logs), Section("Play it again", again)]
    )


def kept_file(view: View, name: str, number: int, file: str) -> bytes:
    """Return a file that `--keep-lost` kept of a game, without any value of `env`."""
    with stored_run(view.database, name) as run:
        files = _kept_files(game_reader(run, GameFilter()).find(number)[0])
    if file not in files:
        raise InputError(f"Game {number} of {name!r} has no kept file {file!r}.")
    text = files[file].read_bytes().decode(errors="surrogateescape")
    return parts.hide_env(view)(text).encode(errors="surrogateescape")


def _kept_files(game: StoredGame) -> dict[str, Path]:
    """Return the plain files in a game's folder, if tuner made that. No link is followed."""
    if game.kept is None:
        return {}
    folder = Path(game.kept)
    if folder.is_symlink() or not os.path.isfile(folder.parent / LOGS_MARK):
        return {}
    paths = (Path(top, name) for top, _, names in os.walk(folder) for name in names)
    plain = sorted(path for path in paths if not path.is_symlink() and path.is_file())
    small = [path for path in plain if path.stat().st_size <= MAX_FILE_BYTES]
    return {str(path.relative_to(folder)): path for path in small[:MAX_FILES]}


def _end_of(path: Path, hide: Callable[[str], str]) -> str:
    """Return the end of a text file, and nothing of another."""
    content = path.read_bytes()
    if b"\0" in content:
        return ""
    text = hide(content.decode(errors="replace"))
    return text if len(text) <= SHOWN_LETTERS else f"[...]\n{text[-SHOWN_LETTERS:]}"
