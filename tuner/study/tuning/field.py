"""A study's field: the players that `opponents` names, and those of its three groups."""

from dataclasses import dataclass, replace

from tuner.core.errors import InputError
from tuner.core.players import Player
from tuner.store.database import Database
from tuner.store.runs import Run
from tuner.study.config.setup import Setup
from tuner.study.runs.frozen import load_player, record_player
from tuner.study.runs.setup_records import SetupRecord
from tuner.study.runs.stored_players import LADDER, POOL, SELF, is_group, resolve_players
from tuner.study.runs.study_records import StudyRequest
from tuner.study.tournaments.ladder_play import strongest_players

LADDER_PLAYERS = 3
"""How many of the ladder's strongest players "ladder" stands for."""


@dataclass(frozen=True)
class Field:
    """A study's opponents, each of equal weight. In self-play there are none."""

    players: tuple[Player, ...] = ()
    has_self: bool = False
    """Whether the defaults are one of several players, so that probes may also duel."""
    ladder: tuple[str, ...] | None = None
    """The names of the players that came from the ladder, if it is listed."""


def resolve_field(setup: Setup, database: Database, stored: Run | None) -> Field:
    """Return the study's opponents. A stored study keeps the ladder's players that it began with.

    A group leaves out the players that are in the field already.
    """
    texts, folder = setup.search.opponents, setup.registry.folder
    found = {
        text: resolve_players(setup, [text], database, folder)
        for text in texts
        if not is_group(setup, text)
    }
    groups = [name for name in (SELF, POOL, LADDER) if name in texts and is_group(setup, name)]
    for group in groups:
        present = [player for players in found.values() for player in players]
        if group == SELF:
            found[group] = (setup.bot.with_values({}, SELF),)
        elif group == POOL:
            found[group] = _not_among(present, required_pool(setup))
        else:
            found[group] = _ladder(setup, database, stored, present)
    listed = [text for at, text in enumerate(texts) if text not in groups or text not in texts[:at]]
    players = tuple(player for text in listed for player in found[text])
    ladder = tuple(player.name for player in found[LADDER]) if LADDER in groups else None
    if SELF in groups and len(players) == 1:
        return Field(ladder=ladder)
    return Field(players, SELF in groups, ladder)


def checked_pool(setup: Setup, field: Field) -> tuple[Player, ...]:
    """Return the strategies outside the field, to check a study that plays its own defaults."""
    if not setup.game.strategies or (field.players and not field.has_self):
        return ()
    return _not_among(list(field.players), _other_strategies(setup))


def _other_strategies(setup: Setup) -> tuple[Player, ...]:
    names = [name for name in setup.game.pool if name != setup.bot.bot.name]
    return tuple(setup.registry.built_in[name] for name in names)


def required_pool(setup: Setup) -> tuple[Player, ...]:
    """Return the players that "pool" stands for. Raises an `InputError` if there are none."""
    if pool := _other_strategies(setup):
        return pool
    raise InputError(
        f'opponents lists "pool", but {setup.game.name} has no strategies of its own. '
        "Declare rivals as [players.NAME], and list their names."
    )


def _ladder(
    setup: Setup, database: Database, stored: Run | None, present: list[Player]
) -> tuple[Player, ...]:
    if stored is not None and (names := StudyRequest.of(stored).ladder) is not None:
        records = SetupRecord.of(stored).players
        return tuple(load_player(records[name], setup, database) for name in names)
    taken = {"default", "probe", "recommended", "bot", *(player.name for player in present)}
    return tuple(
        replace(player, name=f"{player.name} (ladder)") if player.name in taken else player
        for player in _not_among(present, tuple(strongest_players(setup, database, LADDER_PLAYERS)))
    )


def _not_among(present: list[Player], players: tuple[Player, ...]) -> tuple[Player, ...]:
    def state(player: Player) -> tuple[str, str]:
        return player.id, record_player(player).used_files

    known = set(map(state, present))
    return tuple(player for player in players if state(player) not in known)
