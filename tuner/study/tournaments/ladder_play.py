"""Open a ladder: bring its list of entrants up to date, and start or resume a stage of games."""

import logging
import shlex
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from tuner.core.errors import InputError, unknown
from tuner.core.players import Player
from tuner.core.wording import counted
from tuner.store.database import Database
from tuner.store.log import Log, LoggedContest
from tuner.store.runs import Run, all_runs, find_run
from tuner.store.snapshots import keep_snapshots
from tuner.study.config.setup import Setup
from tuner.study.runs import fingerprint
from tuner.study.runs.budget import whole_blocks
from tuner.study.runs.context import RunContext
from tuner.study.runs.driver import Driver
from tuner.study.runs.frozen import (
    load_player,
    record_player,
    store_code,
    under_stored_rules,
    warn_of_unused_edits,
)
from tuner.study.runs.lifecycle import choose_name, choose_seed, create, open_run
from tuner.study.runs.records import Conclusion
from tuner.study.runs.saved_versions import KIND as VERSION
from tuner.study.runs.saved_versions import versions_for
from tuner.study.runs.stored_players import resolve_players
from tuner.study.tournaments.ladder_pool import Pool, ladder_duels, match_duels
from tuner.study.tournaments.ladder_records import (
    Entrant,
    EntrantList,
    LadderRequest,
    LadderStage,
    pair_of,
)
from tuner.study.tournaments.ladder_rounds import FollowingRounds, LadderRounds
from tuner.study.tournaments.ladders import read_ladder

log = logging.getLogger(__name__)

KIND = LadderRequest.kind
DEFAULT_GAMES = 1000
NO_ANCHOR = "mean"
MAX_PLAYING = 200


@dataclass(frozen=True)
class LadderOptions:
    """The arguments of `tuner.ladder` that say what to play."""

    name: str | None = None
    games: int | None = None
    anchor: str | None = None
    retire: Sequence[str] = ()
    reinstate: Sequence[str] = ()
    seed: int | None = None
    follow: bool = False


@dataclass(frozen=True)
class _Entrants:
    """A list of entrants, with all that it takes to make their players."""

    listed: EntrantList
    setup: Setup
    database: Database
    unstored: Mapping[str, Player]
    """By id, the players whose code the database may still lack."""

    def players(self, places: Sequence[int]) -> list[Player]:
        """Make the players at these places, under their names on the ladder."""
        names, players = self.listed.names(), []
        for place in places:
            entrant = self.listed.entrants[place]
            player = self.unstored.get(entrant.id)
            player = player or load_player(entrant.record, self.setup, self.database)
            players.append(replace(player, name=names[place]))
        return players

    def admit(self, place: int, driver: Driver) -> Player:
        """Make the player at a place, and prepare it for the driver's workers."""
        (player,) = self.players([place])
        driver.admit([player])
        return player


def play_ladder(setup: Setup, options: LadderOptions, context: RunContext) -> str:
    """Create or update the set-up's ladder, play its games, and return its name."""
    database = context.database
    name, stored = choose_name(database, KIND, options.name, KIND, setup.name, setup.name)
    setup = under_stored_rules(setup, stored)
    seed = choose_seed(options.seed, setup, stored)
    # With --name, a study file of another name may go on with it.
    request = _request(setup, LadderRequest.of(stored).study if stored else setup.name, seed)
    size = len(request.seatings)
    if options.follow and options.games is not None:
        raise InputError("--follow plays until it is stopped. Leave out --games.")
    if options.follow and context.worker_options.cluster:
        raise InputError("--follow cannot send new versions to a cluster. Leave out --cluster.")
    games = 0 if options.follow else DEFAULT_GAMES if options.games is None else options.games
    games = size * whole_blocks(games, size, min_blocks=0 if games == 0 else 1)
    with database.reading():
        before = EntrantList.of(stored)
    entrants = _todays_entrants(before, setup, options, database)
    listed = entrants.listed
    if games or options.follow or stored is None:
        _check_size(listed, setup, may_wait=options.follow)
    stage = LadderStage(source=setup.source, budget=0, games=games, playing=listed.playing())

    def store_entrants(run: Run) -> None:
        if EntrantList.of(run) not in (before, listed):
            raise _just_changed(name)
        store_code(run, list(entrants.unstored.values()))
        keep_snapshots(run, (entrant.record.snapshot for entrant in listed.entrants))
        listed.replace_stored(run)

    if options.follow:
        _follow(name, request, stage, entrants, context, store_entrants)
    elif games:
        _play_stage(name, request, stage, entrants, context, store_entrants)
    elif listed != before:
        # A lock of its own, so that this works while the ladder plays in another terminal.
        with database.writing(f"{name}\nentrants"), database.transaction():
            if (run := find_run(database, name)) is None:
                run = create(database, name, request, setup, ())
                stage.store(run, 0)
                Conclusion().conclude(run)
            store_entrants(run)
    return name


def resume_ladder(run: Run, setup: Setup, context: RunContext) -> None:
    """Play what is left of a ladder's last stage, with the players that it started with."""
    with context.database.reading():
        stored, stage = LadderRequest.of(run), LadderStage.latest(run)
        entrants = _Entrants(EntrantList.of(run), setup, run.database, {})
    _play_stage(run.name, _request(setup, stored.study, stored.seed), stage, entrants, context)


def ladder_players(run: Run, setup: Setup, contest: LoggedContest) -> Sequence[Player]:
    """Return the players of one of a ladder's contests, as they were when it was played."""
    return _Entrants(EntrantList.of(run), setup, run.database, {}).players(pair_of(contest))


def strongest_players(setup: Setup, database: Database, count: int) -> list[Player]:
    """Return the best `count` rated players that still play on the set-up's ladder, best first.

    A version is named `@NAME`.
    """
    with database.reading():
        ladders = [(run, LadderRequest.of(run)) for run in all_runs(database, KIND)]
        runs = [run for run, request in ladders if request.study == setup.name]
        rules = fingerprint.of_game(setup.game)
        runs = runs or [run for run, request in ladders if request.has_rules(rules)]
        rows = read_ladder(runs[0]).players if runs else ()
        rows = tuple(row for row in rows if row.games and not row.retired)[:count]
        if not rows:
            raise InputError(
                f"{database.label} has no ladder with games for {setup.source}. "
                f"Play one first: tuner ladder {shlex.quote(setup.source)}"
            )
        entrants = _Entrants(EntrantList.of(runs[0]), setup, database, {})
        players = entrants.players([row.number for row in rows])
    return [
        replace(player, name=f"@{player.name.lstrip('@')}") if row.kind == "version" else player
        for row, player in zip(rows, players, strict=True)
    ]


def _request(setup: Setup, study: str, seed: int) -> LadderRequest:
    return LadderRequest(
        source=setup.source,
        game=setup.game.name,
        seed=seed,
        fingerprint={"question": study, "game": fingerprint.of_game(setup.game), "seed": seed},
        study=study,
        seats=tuple(setup.game.seats),
    )


def _play_stage(
    name: str,
    request: LadderRequest,
    stage: LadderStage,
    entrants: _Entrants,
    context: RunContext,
    store_entrants: Callable[[Run], None] | None = None,
) -> None:
    """Play a new stage, or the rest of the last one if that is unfinished and asked for the same.

    Without `store_entrants`, no stage is added. A player is unpacked and built only when a round
    needs it, unless a cluster must be sent them all.
    """
    database, seatings = context.database, request.seatings
    with database.reading():
        stored = find_run(database, name)
        stages = LadderStage.all(stored) if stored else []
        is_new = store_entrants is not None
        if is_new and stored and not stored.is_finished() and stages[-1].asks_the_same_as(stage):
            log.warning(f"{name!r} was interrupted, so this plays the rest of those games.")
            is_new, stage = False, stages[-1]
        number = len(stages) if is_new else len(stages) - 1
        contests = Log(stored).entries() if stored else []
        earlier = [contest for contest in contests if contest.stage < number]
        pool = _pool(database, request, entrants.listed if stage.is_live else None, earlier)

    def admit(place: int) -> Player:
        return entrants.admit(place, driver)

    def add_stage(run: Run) -> None:
        if run.count_notes(LadderStage.topic) != len(stages):
            raise _just_changed(name)
        if store_entrants:
            store_entrants(run)
        if is_new:
            _begin_stage(run, stage)

    rounds = LadderRounds(number, stage, entrants.listed, seatings, pool, admit)
    begun = [contest for contest in contests if contest.stage == number]
    next_round = [c for c in begun if c.round == begun[-1].round] or rounds.ask(())
    places = sorted({place for contest in next_round for place in contest.subject})
    places = list(stage.playing) if context.worker_options.cluster else places
    players = entrants.players(places)
    rounds.admitted.update(zip(places, players, strict=True))
    with open_run(name, request, entrants.setup, players, context, add_stage) as driver:
        if driver.run.is_finished():
            return
        done = sum(len(driver.log.done(contest)) for contest in begun)
        driver.monitor.begin(stage.games, done * len(seatings))
        driver.monitor.phase("Playing")
        driver.play(rounds)
        Conclusion().conclude(driver.run)
    if rounds.blocks_left > 0:
        left = counted(rounds.blocks_left * len(seatings), "game")
        log.warning(f"The ladder has left {left} unplayed, as no pair has more to show.")


def _follow(
    name: str,
    request: LadderRequest,
    stage: LadderStage,
    entrants: _Entrants,
    context: RunContext,
    store_entrants: Callable[[Run], None],
) -> None:
    """Play a stage that has no budget and takes in new versions, until Ctrl+C concludes it."""
    database, setup, run = context.database, entrants.setup, None
    seen: object = None

    def add_stage(run: Run) -> None:
        store_entrants(run)
        _begin_stage(run, stage)

    def news() -> tuple[EntrantList, Pool] | None:
        nonlocal entrants, seen
        with database.transaction():  # Another command may retire a player at any time.
            stored = EntrantList.of(run)
            versions = [version.id for version in all_runs(database, VERSION)]
            if (versions, stored) == seen:
                return None
            declared = [e for e in stored.entrants if e.kind == "declared" and not e.is_gone]
            saved = _saved_entrants(setup, database, [entrant.name for entrant in declared])
            listed = stored.with_present([*saved, *declared])
            keep_snapshots(driver.run, (entrant.record.snapshot for entrant in listed.entrants))
            listed.replace_stored(driver.run)
        _check_size(listed, setup, may_wait=True)
        for entrant in listed.entrants[len(entrants.listed.entrants) :]:
            log.warning(f"{entrant.name} joins the ladder.")
        entrants, seen = replace(entrants, listed=listed), (versions, listed)
        return listed, _pool(database, request, listed, Log(driver.run).entries())

    def admit(place: int) -> Player:
        return entrants.admit(place, driver)

    try:
        with open_run(name, request, setup, (), context, add_stage) as driver:
            run, pool = driver.run, Pool(database, request.seatings)
            number = run.count_notes(LadderStage.topic) - 1
            rounds = FollowingRounds(number, stage, entrants.listed, request.seatings, pool, admit)
            rounds.follow(news, driver.runner.workers.count)
            driver.monitor.begin(None, 0)
            driver.monitor.phase("Following")
            driver.play(rounds)
    except KeyboardInterrupt:
        if run is None:
            raise
        with database.writing(name), database.transaction():
            stage.changed(games=driver.games, budget=Log(run).games()).store(run, number)
            Conclusion().conclude(run)


def _begin_stage(run: Run, stage: LadderStage) -> None:
    """Conclude a ladder's stages, and store this one after them."""
    number = run.count_notes(LadderStage.topic)
    Conclusion().conclude(run)
    if number:
        LadderStage.latest(run).changed(playing=()).store(run, number - 1)
    stage.changed(budget=Log(run).games() + stage.games).store(run, number)


def _pool(
    database: Database,
    request: LadderRequest,
    listed: EntrantList | None,
    contests: Sequence[LoggedContest],
) -> Pool:
    """Return the games of these contests of the ladder, and of any matches among the listed."""
    pool = Pool(database, request.seatings)
    if listed:
        pool.add(match_duels(database, request, listed.entrants))
    pool.add(ladder_duels(contests))
    return pool


def _just_changed(name: str) -> InputError:
    return InputError(f"Another command has just changed {name!r}. Run this one again.")


def _todays_entrants(
    listed: EntrantList, setup: Setup, options: LadderOptions, database: Database
) -> _Entrants:
    """Bring a list up to date with the saved versions, the study file and the options."""
    unstored: dict[str, Player] = {}

    def entrant_of(player: Player, kind: Literal["declared", "guest"]) -> Entrant:
        key, record = player.id, record_player(player)
        if any(e.id == key and e.record.uses_other_files_than(record) for e in listed.entrants):
            key = record.used_files[:8] + key[:8]
        unstored[key] = player
        return Entrant(key, player.name.removeprefix("@"), kind, record)

    declared = {name: player for name, player in setup.registry.declared.items() if name != "bot"}
    present = _saved_entrants(setup, database, declared)
    present += [entrant_of(player, "declared") for player in declared.values()]
    listed = listed.with_present(present)
    for entrant in listed.entrants:
        today = unstored.get(entrant.id) if entrant.plays else None
        if today and entrant.record.snapshot != record_player(today).snapshot:
            warn_of_unused_edits(entrant.record, unstored.pop(entrant.id), setup, database)
    if len(listed.entrants) < 2:
        for player in setup.registry.built_in.values():
            if listed.find(player.name) is None:
                listed = listed.with_guest(entrant_of(player, "guest"))
    if options.anchor is not None:
        if listed.find(options.anchor) is None and options.anchor != NO_ANCHOR:
            guest = _outsider(options.anchor, listed, setup, database)
            listed = listed.with_guest(entrant_of(guest, "guest"))
        listed = listed.changed(anchor=listed.find(options.anchor))
    for names, is_retired in ((options.retire, True), (options.reinstate, False)):
        for name in names:
            listed = listed.with_retired(name, is_retired)
    return _Entrants(listed, setup, database, unstored)


def _saved_entrants(setup: Setup, database: Database, declared: Collection[str]) -> list[Entrant]:
    """Return an entrant for each version. One keeps its @ if a declared player has its name."""
    return [
        Entrant(v.id, f"@{v.name}" if v.name in declared else v.name, "version", v.record, v.note)
        for v in versions_for(setup, database)
    ]


def _outsider(text: str, listed: EntrantList, setup: Setup, database: Database) -> Player:
    """Return the player that an anchor names, which is not on the ladder yet."""
    if text == "bot":
        raise InputError("An anchor must not change, as bot does. `tuner save` it, and name that.")
    if ":" not in text and not text.startswith("@") and text not in setup.registry.built_in:
        raise unknown("player", text, [*listed.names(), *setup.registry.built_in], "on the ladder")
    return resolve_players(setup, [text], database)[0]


def _check_size(listed: EntrantList, setup: Setup, may_wait: bool) -> None:
    count = len(listed.playing())
    if count < 2 and not (may_wait and listed.entrants):
        raise InputError(
            f"A ladder needs two players, and has {count}. Save a version with `tuner save "
            f"{shlex.quote(setup.source)} NAME`, or add [players.NAME] to the study file."
        )
    if count > MAX_PLAYING:
        raise InputError(
            f"A ladder plays at most {MAX_PLAYING} players, not {count}: --retire some."
        )
