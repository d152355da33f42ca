"""What a ladder stores beside its games: its request, its stages and its list of entrants."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, Self

from tuner.core.errors import InputError, unknown
from tuner.engine.seatings import Seatings, duels
from tuner.store.log import Log, LoggedContest
from tuner.store.runs import Run
from tuner.study.runs.fingerprint import changes
from tuner.study.runs.records import Note, Request
from tuner.study.runs.setup_records import PlayerRecord
from tuner.study.tournaments.tournament import TournamentStage


class LadderRequest(Request):
    """The study file and the tables for which a ladder was made."""

    kind = "ladder"

    study: str
    """The name of the study file, or of the built-in game."""
    seats: tuple[int, ...]

    @property
    def seatings(self) -> Seatings:
        """Who sits where in each block of two players."""
        return duels([0], [1], self.seats)

    def has_rules(self, game: Mapping[str, Any]) -> bool:
        """Return whether a game's fingerprint is the ladder's. Both must pin the same files."""
        rules = self.fingerprint["game"]
        return rules == game or not (changes(rules, game) or changes(game, rules))


class LadderStage(TournamentStage):
    """The further games that one command asked for."""

    playing: tuple[int, ...]
    """The places of the entrants that may play. Only the last stage keeps them."""
    is_live: bool = True
    """Whether the ladder takes in the database's matches and newer versions as it is read."""

    def asks_the_same_as(self, other: Self) -> bool:
        return (self.games, self.playing) == (other.games, other.playing)


@dataclass(frozen=True)
class Entrant:
    """One player of a ladder. Its place in the list never changes, and names it in the log."""

    id: str
    """A hash of its code and values. With another id, a name is another player."""
    name: str
    kind: Literal["version", "declared", "guest"]
    """A declared player is under [players]. A guest stays until it is retired."""
    record: PlayerRecord
    note: str = ""
    is_retired: bool = False
    is_gone: bool = False
    """Whether it has been deleted, or edited into another player."""

    @property
    def plays(self) -> bool:
        return not (self.is_retired or self.is_gone)


class EntrantList(Note):
    """Everyone who has ever entered a ladder, in that order, and the place of its anchor."""

    topic = "entrants"

    entrants: tuple[Entrant, ...] = ()
    anchor: int | None = None

    @classmethod
    def of(cls, run: Run | None) -> Self:
        """Read a stored ladder's list. Without a ladder, it is empty."""
        return (cls.last(run) if run else None) or cls()

    def replace_stored(self, run: Run) -> None:
        """Store this as the ladder's only list."""
        self.delete(run)
        self.store(run, 0)

    def playing(self) -> tuple[int, ...]:
        """Return the places of the entrants that still play."""
        return tuple(place for place, entrant in enumerate(self.entrants) if entrant.plays)

    def names(self) -> list[str]:
        """Return a distinct name for each entrant. Former bearers of `old` are `old~1`, `old~2`."""
        names = [entrant.name for entrant in self.entrants]
        bearers, earlier = Counter(names), Counter[str]()
        for place, entrant in enumerate(self.entrants):
            if entrant.is_gone and bearers[entrant.name] > 1:
                earlier[entrant.name] += 1
                names[place] += f"~{earlier[entrant.name]}"
        return names

    def find(self, name: str) -> int | None:
        """Return the place of the entrant of this name, which may start with a version's @."""
        names = self.names()
        return next((names.index(text) for text in (name, name.lstrip("@")) if text in names), None)

    def with_present(self, present: Sequence[Entrant]) -> Self:
        """Return the list for today's versions and [players].

        Each takes the place that has its id, and so its games, even under a new name. Two that
        have one id keep a place each. A place keeps its files, so all its games are of one code.
        """
        old = self.entrants
        taken = {entrant.name for entrant in present}
        entrants = [replace(e, is_gone=e.kind != "guest" or e.name in taken) for e in old]
        named = {(entrant.id, entrant.name): place for place, entrant in enumerate(old)}
        places = [named.get((entrant.id, entrant.name)) for entrant in present]
        free = sorted({place for place, e in enumerate(old) if e.kind != "guest"} - {*places})
        for entrant, place in zip(present, places, strict=True):
            if place is None:
                place = next((other for other in free if old[other].id == entrant.id), None)
                free = [other for other in free if other != place]
            if place is None:
                entrants.append(entrant)
            else:
                kept = old[place]
                used = kept.record.used_files or entrant.record.used_files
                record = entrant.record.changed(snapshot=kept.record.snapshot, used_files=used)
                entrants[place] = replace(entrant, record=record, is_retired=kept.is_retired)
        return self.changed(entrants=tuple(entrants))

    def with_guest(self, guest: Entrant) -> Self:
        return self.changed(entrants=(*self.entrants, guest))

    def with_retired(self, name: str, is_retired: bool) -> Self:
        """Return the list with this player retired, or playing again."""
        place = self.find(name)
        if place is None:
            raise unknown("player", name, self.names(), "on the ladder")
        entrants = list(self.entrants)
        if entrants[place].is_gone and not is_retired:
            raise InputError(f"{name} was deleted or edited, so it cannot play again.")
        entrants[place] = replace(entrants[place], is_retired=is_retired)
        return self.changed(entrants=tuple(entrants))


def pair_of(contest: LoggedContest) -> tuple[int, int]:
    """Return the places of the two players of a ladder's contest."""
    first, second = contest.subject
    return first, second


def renamed_contests(run: Run) -> list[LoggedContest]:
    """Return a ladder's contests, with the names that their players have today."""
    names = EntrantList.of(run).names()
    return [c._replace(names=tuple(names[p] for p in pair_of(c))) for c in Log(run).entries()]
