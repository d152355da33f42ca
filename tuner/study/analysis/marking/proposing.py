"""Choose the markers to propose for a study's bot, and write them if asked."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from tuner.core.errors import InputError
from tuner.core.players import Player
from tuner.core.wording import counted, name_list
from tuner.engine.worker_options import WorkerOptions, open_workers
from tuner.external.bots.candidates.commenting import Ranges, markable, with_markers
from tuner.external.bots.candidates.finding import Candidate, Rejected, find_candidates
from tuner.external.bots.candidates.ranges import last_turn
from tuner.external.bots.commands import Command
from tuner.external.bots.markers import MarkedProject
from tuner.external.bots.markers.project import read_source
from tuner.external.bots.markers.writing import file_diff, write_all
from tuner.external.bots.one_build.planning import one_build
from tuner.external.process.tree import Interrupted
from tuner.project.rules import BUILD_FILES, is_code, language_of, name_of
from tuner.study.analysis.check.clock import CheckClock
from tuner.study.analysis.check.games import CheckGames
from tuner.study.analysis.marking.weeding import Weeding, hanging_seconds
from tuner.study.config.game_kinds import make_game
from tuner.study.config.setup import Setup
from tuner.study.runs.budget import usable_parameters
from tuner.study.tuning.stages import DEFAULT_GAMES

SPARES = 3
"""So many candidates go into the trial build for each that may be proposed."""
OUTRANKED = "others rank higher, and the budget or --limit allows no more"
LINE_IS_MARKED = "its line has a marker already"
NO_COMMENT = "no comment can mark it where it stands"


@dataclass(frozen=True)
class Proposed:
    """A parameter that a new marker makes. Twins are known by their first line."""

    name: str
    value: int | float
    """As it stands in the source, or 1 for the scale of a table."""
    range: tuple[float, float]
    file: str
    line: int
    kind: str
    """`number`, `twins` or `scale`."""


@dataclass(frozen=True)
class SpinOption:
    """A whole number that a UCI engine takes as an option."""

    name: str
    value: int
    range: tuple[int, int]


@dataclass(frozen=True)
class Proposal:
    """The markers to add, and the numbers left out."""

    proposed: tuple[Proposed, ...]
    rejected: tuple[Rejected, ...]
    games: int
    diff: str
    is_writable: bool
    written: bool
    limit: int
    """The most parameters in all, those included that the bot has."""
    options: tuple[SpinOption, ...]
    warnings: tuple[str, ...]


def propose_markers(
    setup: Setup,
    *,
    write: bool,
    limit: int | None,
    seconds: float,
    jobs: int | None,
    progress: Callable[[str], object],
) -> Proposal:
    """Rank the numbers of the bot's sources, weed the best with games, and mark those left."""
    bot, options = setup.bot.bot, WorkerOptions(jobs)
    if not isinstance(bot, Command) or bot.spec.sources is None:
        raise InputError('To find constants, name their files under [bot], as in source = "src".')
    if limit is None:
        limit = usable_parameters(setup.search.games or DEFAULT_GAMES)
    elif isinstance(limit, bool) or not isinstance(limit, int) or limit < 1:
        raise InputError(f"--limit takes a whole number from 1, not {limit}.")
    project, room = bot.spec.sources.project, max(0, limit - len(bot.params))
    home = Path(bot.spec.base.original(str(bot.spec.sources.home)))
    weeding, spins = Weeding(), []
    with CheckClock(setup.game, seconds, progress) as clock:
        referee = {os.path.realpath(path) for path in setup.game.files()}
        shared = {path for path in project.files if os.path.realpath(home / path) in referee}
        ranges, rejected = _shortlist(project, shared, SPARES * limit if room else 0)
        try:
            if ranges or setup.game.takes_options:
                with open_workers(setup.game, (setup.bot,), options) as workers:
                    spins = _spin_options(setup)
                    if ranges:
                        clock.step("Building the bot with the candidates", 1)
                        player = _trial_player(setup.bot, with_markers(project, ranges), weeding)
                        workers.prepare([player])
                        games = CheckGames(player, workers, clock)
                        with _timing_out(setup, games, hanging_seconds(games)):
                            weeding.play(games, [one.name for one in ranges], room)
        except Interrupted:
            if not clock.is_over:
                raise
    standing = [one for one in ranges if one.name not in weeding.dropped]
    chosen = sorted(standing[:room], key=lambda one: (one.file.path, one.places))
    # A bot's markers may come from an earlier run, whose games weeded out the numbers now left.
    proven = weeding.passed if project.markers else weeding.tried
    is_writable = all(one.name in proven for one in chosen)
    rejected += [
        one.rejected(weeding.dropped.get(one.name, OUTRANKED))
        for one in ranges
        if one not in chosen
    ]
    marked = with_markers(project, {one: ranges[one] for one in chosen}).files
    changes = {p: (old, marked[p]) for p, old in project.files.items() if marked[p] != old}
    if write and is_writable:
        _write({home / path: change for path, change in changes.items()})
    return Proposal(
        tuple(_proposed(one, ranges) for one in chosen),
        tuple(sorted(rejected, key=lambda one: (one.file, one.line))),
        clock.games,
        "".join(file_diff(path, *change) for path, change in changes.items()),
        is_writable,
        write and is_writable and bool(changes),
        limit,
        tuple(spins),
        tuple(_warnings(setup, project, chosen, weeding, clock, is_writable)),
    )


def _shortlist(
    project: MarkedProject, shared: set[str], size: int
) -> tuple[Ranges, list[Rejected]]:
    """Return the best candidates that have no marker, and all other numbers that have none.

    Marked candidates keep their places among the best, so a second run tries no others.
    """
    found = find_candidates({p: text for p, text in project.files.items() if p not in shared})
    lines = {(marker.file, marker.line) for marker in project.markers}
    numbers = {(m.file, m.line, m.value_for(m.param.default)) for m in project.markers}

    def is_free(one: Candidate) -> bool:
        return lines.isdisjoint((one.file.path, one.file.code[at].line) for at in one.places)

    best = [one for one in found.candidates[:size] if is_free(one)]
    ranges = markable(project, best, last_turn(found.candidates))
    rejected = found.rejected + [
        one.rejected(NO_COMMENT if one in best else OUTRANKED if is_free(one) else LINE_IS_MARKED)
        for one in found.candidates
        if one not in ranges
    ]
    return ranges, [one for one in rejected if (one.file, one.line, one.value) not in numbers]


def _trial_player(player: Player, marked: MarkedProject, weeding: Weeding) -> Player:
    """Return the bot with all trial markers, in one build. Drop those that it cannot read."""
    bot = player.bot
    assert isinstance(bot, Command) and bot.spec.sources
    new = tuple(param for param in marked.params if param.name not in player.values)
    names = tuple(param.name for param in new)
    spec = replace(
        bot.spec,
        sources=replace(bot.spec.sources, project=marked),
        build_params=(*bot.spec.build_params, *names),
    )
    built = one_build(replace(bot, params=(*bot.params, *new), spec=spec).player(), names)
    if built.read_at_start:  # Else the one build does not suit this bot, whatever is marked.
        groups = {marker.param.name: marker.group for marker in marked.markers}
        weeding.dropped |= {
            name: f"the compiler needs it to be constant: {built.compiled_in[groups[name]]}"
            for name in names
            if groups[name] in built.compiled_in
        }
    return built.player


@contextmanager
def _timing_out(setup: Setup, games: CheckGames, seconds: float) -> Iterator[None]:
    """Let the games time out after so many seconds, if the study would wait longer."""
    table, workers = setup.file.game, games.workers
    if seconds >= table.timeout or table.name is not None or games.clock.cut_short:
        yield
        return
    setup.game.close()
    workers.game = make_game(table.model_copy(update={"timeout": seconds}), setup.freezer)
    with closing(workers.game):
        workers.prepare([games.defaults])
        yield


def _spin_options(setup: Setup) -> list[SpinOption]:
    if not setup.game.takes_options:
        return []
    from tuner.external.chess.players import spin_options

    return [
        SpinOption(param.name, int(param.default), (int(param.low), int(param.high)))
        for param in spin_options(setup.bot)
        if param.name not in setup.bot.values
    ]


def _write(changes: dict[Path, tuple[bytes, bytes]]) -> None:
    """Write all files or none. An edit that was made during the games is never lost."""
    for path, (old, _) in changes.items():
        if read_source(path) != old:
            raise InputError(f"{path} was edited meanwhile, so no file was changed. Try again.")
    write_all(changes)


def _proposed(one: Candidate, ranges: Ranges) -> Proposed:
    kind = "scale" if one.table is not None else "twins" if len(one.places) > 1 else "number"
    return Proposed(one.name, one.value, ranges[one], one.file.path, one.line, kind)


def _warnings(
    setup: Setup,
    project: MarkedProject,
    chosen: Sequence[Candidate],
    weeding: Weeding,
    clock: CheckClock,
    is_writable: bool,
) -> Iterator[str]:
    code = [path for path in project.files if is_code(path) and name_of(path) not in BUILD_FILES]
    if unread := [path for path in code if language_of(path) == "other"]:
        yield f"The language of {name_list(unread)} is not known, so mark those constants by hand."
    if undecided := [one.name for one in chosen if one.name not in weeding.passed]:
        outcome = "The bot plays with them." if is_writable else "So they cannot be written."
        yield (
            f"Games had not shown within {clock.limit} whether to keep {name_list(undecided)}. "
            f"{outcome} Give more with --time."
        )
    if chosen and weeding.repeats is False:
        yield (
            f"Games do not repeat, so {counted(clock.games, 'game')} could only show which numbers "
            "break the bot, and not which do nothing."
        )
    if chosen and setup.file.params:
        yield "The study file has [params], so it tunes only the markers that are listed there."
