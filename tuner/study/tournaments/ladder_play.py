"""Open a ladder: bring its entrant list up to date, and start or resume a stage of more games."""

import logging
import shlex
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from tuner.core.errors import InputError, unknown
from tuner.core.players import Player
from tuner.engine.seatings import duels
from tuner.store.database import Database
from tuner.store.log import Log, LoggedContest
from tuner.store.runs import Run, all_runs, create_run, find_run
from tuner.store.snapshots import keep_snapshots
from tuner.study.config.setup import Setup
from tuner.study.runs import fingerprint
from tuner.study.runs.budget import whole_blocks
from tuner.study.runs.context import RunContext
from tuner.study.runs.frozen import (
    describe,
    load_player,
    record_player,
    store_code,
    warn_of_unused_edits,
)
from tuner.study.runs.lifecycle import (
    RunRequest,
    choose_name,
    choose_seed,
    open_old_run,
)
from tuner.study.runs.records import package_versions
from tuner.study.runs.saved_versions import SavedVersion, versions_for
from tuner.study.runs.stored_players import resolve_players
from tuner.study.tournaments.ladder_players import Entrant, EntrantList
from tuner.study.tournaments.ladder_rounds import pair_of, play_stage
from tuner.study.tournaments.ladders import read_ladder

log = logging.getLogger(__name__)

KIND = "ladder"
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


def play_ladder(setup: Setup, options: LadderOptions, context: RunContext) -> str:
    """Create or update the set-up's ladder, and play its games. Returns its name."""
    database = context.database
    name, stored = choose_name(database, KIND, options.name, KIND, setup.name, setup.name)
    size = len(duels([0], [1], setup.game.seats))
    games = DEFAULT_GAMES if options.games is None else options.games
    blocks = whole_blocks(games, size, min_blocks=0 if games == 0 else 1)
    seed = choose_seed(setup.search.seed if options.seed is None else options.seed, stored)
    saved = versions_for(setup, database)
    with database.reading():
        before = EntrantList.of(stored)
    entrant_list, fresh = _updated(before, setup, saved, options, database)
    if blocks or stored is None:
        _check_size(entrant_list, setup)
    players = _players(entrant_list, entrant_list.playing if blocks else (), setup, database, fresh)

    identity = {"question": setup.name, "game": fingerprint.of_game(setup.game), "seed": seed}
    if stored:  # With --name, a study file of another name may go on with it.
        identity["question"] = stored.fingerprint["question"]
    about = {"source": setup.source, "game": setup.game.name, **describe(setup, ())}
    words = ["tuner", KIND, setup.source, "--name", name, "--games", str(blocks * size)]
    stage = {
        "blocks": blocks,
        "playing": entrant_list.playing,
        "entrants": len(entrant_list.entrants),
        "command": shlex.join([*words, "--seed", str(seed)]),
        "versions": package_versions(),
    }

    def store(run: Run, _: None = None) -> None:
        if EntrantList.of(run) not in (before, entrant_list):
            raise InputError(f"Another command has just changed {name!r}. Run this one again.")
        store_code(run, list(fresh.values()), None if stored else setup)
        keep_snapshots(run, (entrant.record["snapshot"] for entrant in entrant_list.entrants))
        entrant_list.store(run)
        if blocks or not run.notes("stage"):
            _add_stage(run, stage, size)

    if blocks:
        request = RunRequest(
            name, KIND, identity, about, setup.game, list(players.values()), f"{KIND} {seed}"
        )
        with open_old_run(request, context, lambda _: None, store) as logged_play:
            play_stage(logged_play, players)
    elif entrant_list != before:
        # A lock of its own, so that this works while the ladder plays in another terminal.
        with database.writing(f"{name}\nentrants"), database.transaction():
            store(find_run(database, name) or create_run(database, name, KIND, identity, about))
    return name


def resume_ladder(run: Run, setup: Setup, context: RunContext) -> None:
    """Play what is left of a ladder's last stage, with the players that it started with."""
    with context.database.reading():
        entrant_list, stage = EntrantList.of(run), run.notes("stage")[-1]
    players = _players(entrant_list, stage["playing"], setup, context.database, {})
    identity = run.fingerprint | {"game": fingerprint.of_game(setup.game)}
    seed_key = f"{KIND} {identity['seed']}"
    request = RunRequest(
        run.name, KIND, identity, run.description, setup.game, list(players.values()), seed_key
    )
    with open_old_run(request, context, lambda _: None, lambda *_: None) as logged_play:
        if not logged_play.log.run.is_finished():
            play_stage(logged_play, players)


def contest_players(run: Run, setup: Setup, entry: LoggedContest) -> tuple[Player, ...]:
    """Return the players of one of a ladder's contests, as they were when it was played."""
    return tuple(_players(EntrantList.of(run), pair_of(entry), setup, run.database, {}).values())


def strongest_players(setup: Setup, database: Database, count: int) -> list[Player]:
    """Return the best `count` rated players that still play on the set-up's ladder, best first.

    A version is named `@NAME`.
    """
    with database.reading():
        ladders = all_runs(database, KIND)
        own = [run for run in ladders if run.fingerprint["question"] == setup.name]
        game = fingerprint.of_game(setup.game)
        own = own or [r for r in ladders if not fingerprint.changes(r.fingerprint["game"], game)]
        players = read_ladder(own[0]).players if own else ()
        rated = [player.number for player in players if player.games and not player.retired]
        if not rated:
            raise InputError(
                f"{database.label} has no ladder with games for {setup.source}. "
                f"Play one first: tuner ladder {shlex.quote(setup.source)}"
            )
        entrant_list = EntrantList.of(own[0])
        return [
            replace(player, name=f"@{player.name.lstrip('@')}")
            if entrant_list.entrants[place].kind == "version"
            else player
            for place, player in _players(entrant_list, rated[:count], setup, database, {}).items()
        ]


def _updated(
    entrant_list: EntrantList,
    setup: Setup,
    saved: Sequence[SavedVersion],
    options: LadderOptions,
    database: Database,
) -> tuple[EntrantList, dict[str, Player]]:
    """Return today's entrant list, and by id the players whose code may not be stored yet."""
    fresh: dict[str, Player] = {}

    def entrant(player: Player, kind: str) -> Entrant:
        fresh[player.id] = player
        return Entrant(player.id, player.name.removeprefix("@"), kind, record_player(player))

    declared = {name: own for name, own in setup.registry.declared.items() if name != "bot"}
    present = [
        Entrant(own.id, "@" * (own.name in declared) + own.name, "version", own.record, own.note)
        for own in saved
    ]
    entrant_list = entrant_list.with_present(
        [*present, *(entrant(p, "declared") for p in declared.values())]
    )
    for own in (entrant_list.entrants[place] for place in entrant_list.playing):
        if own.id in fresh and own.record["snapshot"] != record_player(fresh[own.id])["snapshot"]:
            warn_of_unused_edits(own.record, fresh.pop(own.id), setup, database)
    if len(entrant_list.entrants) < 2:
        for player in setup.registry.built_in.values():
            if entrant_list.find(player.name) is None:
                entrant_list = entrant_list.with_guest(entrant(player, "guest"))
    if options.anchor is not None:
        if entrant_list.find(options.anchor) is None and options.anchor != NO_ANCHOR:
            guest = _outsider(options.anchor, entrant_list, setup, database)
            entrant_list = entrant_list.with_guest(entrant(guest, "guest"))
        entrant_list = replace(entrant_list, anchor=entrant_list.find(options.anchor))
    for names, is_retired in ((options.retire, True), (options.reinstate, False)):
        for name in names:
            entrant_list = entrant_list.with_retired(name, is_retired)
    return entrant_list, fresh


def _outsider(text: str, entrant_list: EntrantList, setup: Setup, database: Database) -> Player:
    """Return the player that an anchor names, which is not on the ladder yet."""
    if text == "bot":
        raise InputError("An anchor must not change, as bot does. `tuner save` it, and name that.")
    if ":" not in text and not text.startswith("@") and text not in setup.registry.built_in:
        raise unknown(
            "player", text, [*entrant_list.names, *setup.registry.built_in], "on the ladder"
        )
    return resolve_players(setup, [text], database)[0]


def _check_size(entrant_list: EntrantList, setup: Setup) -> None:
    count = len(entrant_list.playing)
    if count < 2:
        raise InputError(
            f"A ladder needs two players, and has {count}. Save a version with `tuner save "
            f"{shlex.quote(setup.source)} NAME`, or add [players.NAME] to the study file."
        )
    if count > MAX_PLAYING:
        raise InputError(
            f"A ladder plays at most {MAX_PLAYING} players, not {count}: --retire some."
        )


def _players(
    entrant_list: EntrantList,
    places: Iterable[int],
    setup: Setup,
    database: Database,
    fresh: Mapping[str, Player],
) -> dict[int, Player]:
    """Make the players at these places of the entrant list, under their names on the ladder."""
    names, players = entrant_list.names, {}
    for place in places:
        own = entrant_list.entrants[place]
        player = fresh.get(own.id) or load_player(own.record, setup, database)
        players[place] = replace(player, name=names[place])
    return players


def _add_stage(run: Run, stage: dict[str, Any], games_per_block: int) -> None:
    """Start a stage, unless the last one is unfinished and was asked for the same games."""
    stages = run.notes("stage")
    if not run.is_finished():
        if all(stages[-1][key] == stage[key] for key in ("blocks", "playing")):
            log.warning(f"{run.name!r} was interrupted, so this plays the rest of those games.")
            return
        run.conclude({})
    budget = Log(run).games() + stage["blocks"] * games_per_block
    run.add_note("stage", len(stages), stage | {"budget": budget})
    if not stage["blocks"]:
        run.conclude({})
