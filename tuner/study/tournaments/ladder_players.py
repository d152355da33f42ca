"""A ladder's entrant list: everyone who has ever entered it, who still plays, and the anchor."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any

from tuner.core.errors import InputError, unknown
from tuner.store.log import LoggedContest
from tuner.store.runs import Run


@dataclass(frozen=True)
class Entrant:
    """One player of a ladder. Its place in the list never changes, and names it in the log."""

    id: str
    """`Player.id`: its code and values. With another id, a name is another player."""
    name: str
    kind: str
    """`version`; `declared` under [players]; or `guest`, which stays until it is retired."""
    record: Any
    """JSON from which the player can be made again."""
    note: str = ""
    is_retired: bool = False
    is_gone: bool = False
    """Whether it has been deleted, or edited into another player."""

    @property
    def plays(self) -> bool:
        return not (self.is_retired or self.is_gone)


@dataclass(frozen=True)
class EntrantList:
    """A ladder's entrants, in the order in which they entered, and its anchor's place."""

    entrants: tuple[Entrant, ...] = ()
    anchor: int | None = None

    @classmethod
    def of(cls, run: Run | None) -> "EntrantList":
        """Read a stored ladder's entrant list."""
        if run is None or not (notes := run.notes("entrants")):
            return cls()
        return cls(tuple(Entrant(**own) for own in notes[-1]["entrants"]), notes[-1]["anchor"])

    def store(self, run: Run) -> None:
        if self != EntrantList.of(run):
            run.add_note("entrants", len(run.notes("entrants")), asdict(self))

    @property
    def playing(self) -> list[int]:
        return [place for place, entrant in enumerate(self.entrants) if entrant.plays]

    @cached_property
    def names(self) -> list[str]:
        """A distinct name for each entrant. The former bearers of `old` are `old~1`, `old~2`."""
        names = [entrant.name for entrant in self.entrants]
        bearers, earlier = Counter(names), Counter[str]()
        for place, entrant in enumerate(self.entrants):
            if entrant.is_gone and bearers[entrant.name] > 1:
                earlier[entrant.name] += 1
                names[place] += f"~{earlier[entrant.name]}"
        return names

    def renamed(self, entry: LoggedContest) -> LoggedContest:
        """Return a contest with its players' names of today. Other runs have no entrants."""
        if not self.entrants:
            return entry
        return entry._replace(names=tuple(self.names[place] for place in entry.subject))

    def find(self, name: str) -> int | None:
        """Return the place of the entrant of this name, which may start with a version's @."""
        names = self.names
        return next((names.index(own) for own in (name, name.lstrip("@")) if own in names), None)

    def with_present(self, present: Sequence[Entrant]) -> "EntrantList":
        """Return the entrant list for today's versions and [players].

        Each takes the place that has its id, and so its games, even under a new name. Two that
        have one id keep a place each. A place keeps its files, so all its games are of one code.
        """
        old = dict(enumerate(self.entrants))
        entrants = [replace(own, is_gone=own.kind != "guest") for own in self.entrants]
        named = {(own.id, own.name): place for place, own in old.items()}
        places = [named.get((own.id, own.name)) for own in present]
        free = [p for p, own in old.items() if p not in places and own.kind != "guest"]
        for own, place in zip(present, places, strict=True):
            if place is None:
                place = next((p for p in free if old[p].id == own.id), None)
                free = [p for p in free if p != place]
            if place is None:
                entrants.append(own)
            else:
                kept = old[place]
                record = own.record and own.record | {"snapshot": kept.record["snapshot"]}
                entrants[place] = replace(own, record=record, is_retired=kept.is_retired)
        taken = {(own.name, "guest") for own in present}
        entrants = [replace(e, is_gone=True) if (e.name, e.kind) in taken else e for e in entrants]
        return replace(self, entrants=tuple(entrants))

    def with_guest(self, guest: Entrant) -> "EntrantList":
        return replace(self, entrants=(*self.entrants, guest))

    def with_retired(self, name: str, is_retired: bool) -> "EntrantList":
        """Return the entrant list with this player retired, or playing again."""
        place = self.find(name)
        if place is None:
            raise unknown("player", name, self.names, "on the ladder")
        entrants = list(self.entrants)
        if entrants[place].is_gone and not is_retired:
            raise InputError(f"{name} was deleted or edited, so it cannot play again.")
        entrants[place] = replace(entrants[place], is_retired=is_retired)
        return replace(self, entrants=tuple(entrants))
