"""Open a ladder: bring its list of entrants up to date, and start or resume a stage of games."""

import logging
import shlex
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from tuner.core.errors import InputError, RunError, unknown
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
from tuner.study.runs.frozen import (
    load_player,
    record_player,
    store_code,
    under_stored_rules,
    warn_of_unused_edits,
)
from tuner.study.runs.lifecycle import choose_name, choose_seed, create, open_run
from tuner.study.runs.records import Conclusion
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
from tuner.study.tournaments.ladder_rounds import LadderRounds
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


def play_ladder(setup: Setup, options: LadderOptions, context: RunContext) -> str:
    """Create or update the set-up's ladder, play its games, and return its name."""
    database = context.database
    name, stored = choose_name(database, KIND, options.name, KIND, setup.name, setup.name)
    setup = under_stored_rules(setup, stored)
    seed = choose_seed(options.seed, setup, stored)
    # With --name, a study file of another name may go on with it.
    request = _request(setup, LadderRequest.of(stored).study if stored else setup.name, seed)
    size = len(request.seatings)
    games = DEFAULT_GAMES if options.games is None else options.games
    games = size * whole_blocks(games, size, min_blocks=0 if games == 0 else 1)
    with database.reading():
        before = EntrantList.of(stored)
    entrants = _todays_entrants(before, setup, options, database)
    listed = entrants.listed
    if games or stored is None:
        _check_size(listed, setup)
    stage = LadderStage(source=setup.source, budget=0, games=games, playing=listed.playing())

    def store_entrants(run: Run) -> None:
        if EntrantList.of(run) not in (before, listed):
            raise _just_changed(name)
        store_code(run, list(entrants.unstored.values()))
        keep_snapshots(run, (entrant.record.snapshot for entrant in listed.entrants))
        listed.replace_stored(run)

    if games:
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
        pool = Pool(database, seatings)
        if stage.is_live:
            pool.add(match_duels(database, request, entrants.listed.entrants))
        pool.add(ladder_duels(contest for contest in contests if contest.stage < number))

    def admit(place: int) -> Player:
        try:
            (player,) = entrants.players([place])
            driver.admit([player])
        except (InputError, RunError) as error:
            raise RunError(f"{error}\nThe games so far are kept. To go on, --retire it.") from None
        return player

    def add_stage(run: Run) -> None:
        if run.count_notes(LadderStage.topic) != len(stages):
            raise _just_changed(name)
        if store_entrants:
            store_entrants(run)
        if is_new:
            Conclusion().conclude(run)
            if stages:
                stages[-1].changed(playing=()).store(run, number - 1)
            stage.changed(budget=Log(run).games() + stage.games).store(run, number)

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
    if rounds.blocks_left:
        left = counted(rounds.blocks_left * len(seatings), "game")
        log.warning(f"The ladder has left {left} unplayed, as no pair has more to show.")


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
    present = []
    for version in versions_for(setup, database):
        name = f"@{version.name}" if version.name in declared else version.name
        present.append(Entrant(version.id, name, "version", version.record, version.note))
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


def _outsider(text: str, listed: EntrantList, setup: Setup, database: Database) -> Player:
    """Return the player that an anchor names, which is not on the ladder yet."""
    if text == "bot":
        raise InputError("An anchor must not change, as bot does. `tuner save` it, and name that.")
    if ":" not in text and not text.startswith("@") and text not in setup.registry.built_in:
        raise unknown("player", text, [*listed.names(), *setup.registry.built_in], "on the ladder")
    return resolve_players(setup, [text], database)[0]


def _check_size(listed: EntrantList, setup: Setup) -> None:
    count = len(listed.playing())
    if count < 2:
        raise InputError(
            f"A ladder needs two players, and has {count}. Save a version with `tuner save "
            f"{shlex.quote(setup.source)} NAME`, or add [players.NAME] to the study file."
        )
    if count > MAX_PLAYING:
        raise InputError(
            f"A ladder plays at most {MAX_PLAYING} players, not {count}: --retire some."
        )
