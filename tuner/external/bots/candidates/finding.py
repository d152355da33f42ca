"""Judge every number of a bot's sources, and rank those that seem worth tuning."""

import math
import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from tuner.external.bots.candidates import objections, twins
from tuner.external.bots.candidates import vocabulary as words
from tuner.external.bots.candidates.evidence import for_literal, for_name, role_of, too_little
from tuner.external.bots.candidates.naming import in_capitals, label_of
from tuner.external.bots.candidates.outline import Function, Outline, Use
from tuner.external.bots.candidates.vocabulary import split_name, words_of
from tuner.external.bots.markers.declarations import paired_declaration
from tuner.external.bots.markers.members import member_names
from tuner.project.rules import language_of

MAX_MEMBERS = 10
"""A table with more numbers gets one scale, in place of a parameter for each."""
MAX_USES_READ = 20
_CALLED_FROM_OUTSIDE = re.compile(
    r"(?i)main|run|call|act|.*agent|.*bot|compare(To)?|(partial_)?cmp|less|default|init|"
    r"constructor|operator|__.*"
)


@dataclass(frozen=True, eq=False)
class Candidate:
    """A number that may be tuned, with its twins, or a table that may be scaled."""

    name: str
    value: int | float
    file: Outline
    places: tuple[int, ...]
    """The tokens of the number and its twins, or those of a table's numbers."""
    evidence: float
    meaning: frozenset[str] = frozenset()
    """The words of its name, or else of what it acts on, on which its range depends."""
    role: str | None = None
    """DIVISOR if any of its uses divides by it, and WEIGHT if all multiply by it."""
    is_declared: bool = False
    """Whether `name` is that of its own declaration, so that its marker needs none."""
    table: int | None = None
    """The opening bracket of the table to scale."""
    formulas: frozenset[tuple[str, int]] = frozenset()
    """The files and lines in which it acts."""
    largest_beside: float = 0
    """For a weight of 0, the size of the largest other weight in its formulas."""

    @property
    def line(self) -> int:
        return self.file.code[self.places[0]].line

    def rejected(self, why: str) -> "Rejected":
        return Rejected(self.file.value(self.places[0]) or 0, self.file.path, self.line, why)


@dataclass(frozen=True)
class Rejected:
    """A number that is not proposed. A table or a set of twins is known by its first number."""

    value: int | float
    file: str
    line: int
    why: str


class Found(NamedTuple):
    """The candidates, best first, and the other numbers except a 0 or 1 within a function."""

    candidates: list[Candidate]
    rejected: list[Rejected]


def find_candidates(files: Mapping[str, bytes]) -> Found:
    """Judge the numbers in these files. Markers that are there make no difference."""
    texts = {path: text for path, text in files.items() if b"\0" not in text[:100]}
    outlines = [Outline(path, text) for path, text in texts.items() if language_of(path) != "other"]
    judge = _Judge(outlines)
    found = Found([], [])
    for file in outlines:
        for verdict in judge.numbers_of(file):
            if isinstance(verdict, Candidate):
                found.candidates.append(verdict)
            else:
                found.rejected.append(verdict)
    candidates = _with_distinct_names(_with_sizes_for_zeros(found.candidates))
    return Found(sorted(candidates, key=_promise, reverse=True), found.rejected)


class _Judge:
    """Judges numbers by what all the files do with them."""

    def __init__(self, files: Sequence[Outline]) -> None:
        aside = {
            file
            for file in files
            if words_of(file.stem) & words.NOT_PLAYING or words_of(file.folder) & words.ASIDE
        }
        self.aside = aside if len(aside) < len(files) else set()
        """The tests and tools. If all files seem to be, the names mislead."""
        self.uses: dict[str, list[Use]] = defaultdict(list)
        for file in files:
            for name, places in file.places.items():
                self.uses[name] += [(file, at) for at in places if at not in file.switched_off]

    def numbers_of(self, file: Outline) -> Iterator[Candidate | Rejected]:
        tables: dict[int, list[int]] = defaultdict(list)
        literals = []
        for at, token in enumerate(file.code.tokens):
            if token.kind != "number" or file.value(at) is None:
                continue
            name, table = file.name_of(at), file.table_round(at)
            if name and (len(name) > 1 if table is not None else self._is_new(name, file, at)):
                is_local = file.function_at[at] and table is None and not name.isupper()
                if not (is_local and token.text in ("0", "1")):
                    yield self._constant(file, at, name, table)
            elif table is not None and not file.code.is_index(at):
                tables[table].append(at)
            elif token.text not in ("0", "1"):
                literals.append(at)
        for table, members in tables.items():
            yield from self._table(file, table, members)
        for group in twins.groups(file, literals):
            verdicts = [self._literal(file, at) for at in group]
            yield from _tied(file, group, verdicts)

    def _constant(
        self, file: Outline, at: int, name: str, table: int | None
    ) -> Candidate | Rejected:
        """Judge a number that has a name, by that name and by its uses."""
        value, code = _value(file, at), file.code
        owner = (table is not None and file.table_name(table)) or ""
        uses = self._uses_of(name, file, at)
        if owner and not uses and not self._is_read_by_key(file, table):
            uses = self._uses_of(owner, file, table or 0)
        found = words_of(name) | words_of(owner)
        evidence = 2 + for_name(found, uses, file, at) + isinstance(value, float)
        if value == 0 or (value in (1, -1) and isinstance(value, int)):
            evidence -= 1
        if owner and not self._uses_of(owner, file, table or 0):
            uses = []
        why = (
            self._dead(file, at)
            or objections.to_name(name)
            or objections.to_value(code[at].text, value, found)
            or (objections.CODE if objections.is_enumerated(file, at) else None)
            or self._misuse(uses)
            or too_little(evidence, file, at)
        )
        if why:
            return Rejected(value, file.path, code[at].line, why)
        is_declared = code[file.first(at) - 1].text != ":" and not any(file.brackets_round(at))
        is_declared = is_declared and table is None and not paired_declaration(code, at)
        role = _role(uses)
        if owner and len(split_name(name)) == 1:
            name = f"{owner}_{name}"
        name = name if is_declared else in_capitals(name)
        lines = _lines(uses)
        return Candidate(name, value, file, (at,), evidence, found, role, is_declared, None, lines)

    def _table(
        self, file: Outline, table: int, members: list[int]
    ) -> Iterator[Candidate | Rejected]:
        """Judge a table: a small one member by member, and a large one as a whole."""
        code, values = file.code, [_value(file, at) for at in members]
        name = file.table_name(table)
        uses = self._uses_of(name, file, table) if name else [(file, table)]
        label = name or label_of(file, table)
        evidence = (2 if name else 0) + for_name(words_of(label), uses, file, table)
        is_large = len(members) > MAX_MEMBERS
        why = (
            self._dead(file, table)
            or objections.to_name(label)
            or self._misuse(uses)
            or objections.to_table(values, words_of(label))
            or (objections.NO_SIGN if not (name or is_large) else None)
            or too_little(evidence - 1, file, table)
        )
        if is_large:
            extremes = (objections.to_value(code[at].text, _value(file, at)) for at in members)
            why = why or next(filter(None, extremes), None)
        if why:
            yield Rejected(values[0], file.path, code[members[0]].line, why)
            return
        label = in_capitals(label)
        if is_large:
            yield Candidate(label, 1.0, file, tuple(members), evidence, table=table)
            return
        role = _role(uses)
        names = member_names(code, label, members, range(table, code.partner[table] + 1))
        for at, value in zip(members, values, strict=True):
            if why := objections.to_value(code[at].text, value):
                yield Rejected(value, file.path, code[at].line, why)
            elif value:
                member = in_capitals(names[at])
                share = evidence - math.log10(len(members))
                yield Candidate(member, value, file, (at,), share, words_of(label), role)

    def _literal(self, file: Outline, at: int) -> Candidate | Rejected:
        """Judge a number in a formula, by its line and its function."""
        code, value = file.code, _value(file, at)
        role, evidence = role_of(file, file.first(at), at), for_literal(file, at, value)
        operand = words_of(twins.operand(file, at))
        is_place = operand & words.PLACE and isinstance(value, int) and role != "WEIGHT"
        why = (
            self._dead(file, at)
            or objections.to_literal(file, at)
            or objections.to_value(code[at].text, value)
            or self._purpose(file, at)
            or (objections.RULES if is_place else None)
            or too_little(evidence, file, at)
        )
        if why:
            return Rejected(value, file.path, code[at].line, why)
        name = f"{in_capitals(label_of(file, at))}_{role}"
        return Candidate(
            name, value, file, (at,), evidence, operand, role, formulas=_lines([(file, at)])
        )

    def _purpose(self, file: Outline, at: int) -> str | None:
        """Return the objection that holds for every use of the variable that a number goes into."""
        if (target := file.target(at)) is None:
            return None
        name = file.code[target].text
        uses = self._uses_of(name, file, at)
        found = {objections.to_use(user, place, place) for user, place in uses[:MAX_USES_READ]}
        return found.pop() if found in ({objections.TIME}, {objections.SIZE}) else None

    def _uses_of(self, name: str, file: Outline, at: int) -> list[Use]:
        """Return the uses of the name that is declared just before a token."""
        places, function = file.places.get(name, []), file.function_at[at]
        before = bisect_left(places, at)
        declared = places[before - 1] if before else -1
        is_shared = file.code[declared - 1].text in (".", "->", "define")
        if function and not is_shared and file.code[declared].kind == "word":
            inside = places[
                bisect_left(places, function.start) : bisect_left(places, function.stop)
            ]
            return [(file, place) for place in inside if place != declared]
        return [use for use in self.uses.get(name, ()) if use != (file, declared)]

    def _is_new(self, name: str, file: Outline, at: int) -> bool:
        """Return whether a name gets its first value here, unlike a variable that is set again."""
        function, places = file.function_at[at], file.places[name]
        return not function or bisect_left(places, at) - bisect_left(places, function.start) <= 1

    def _is_read_by_key(self, file: Outline, table: int | None) -> bool:
        """Return whether most keys of a table are named elsewhere, so that the others are dead."""
        code = file.code
        inside = range(table or 0, code.partner[table or 0])
        keys = [code[at - 1].text.strip("\"'") for at in inside if code[at].text in (":", "=")]
        return 2 * sum(len(self.uses.get(key, ())) > 1 for key in keys) > len(keys)

    def _misuse(self, uses: Sequence[Use]) -> str | None:
        """Return what the uses of a constant have against tuning it."""
        if not uses:
            return objections.UNUSED
        live = [(file, at) for file, at in uses if not self._dead(file, at)]
        for file, at in live:
            span = file.use_at(at)
            if span[-1] == at and objections.is_changed(file, at):
                return objections.VARIABLE
            why = objections.to_use(file, span[0], span[-1])
            if why and not objections.is_message(file, at):
                return why
        return None if live else objections.DEAD

    def _dead(self, file: Outline, at: int) -> str | None:
        function = file.function_at[at]
        is_dead = file in self.aside or at in file.switched_off
        is_dead = is_dead or (function is not None and self._is_dead(file, function))
        return objections.DEAD if is_dead else None

    def _is_dead(self, file: Outline, function: Function) -> bool:
        """Return whether a function is a test, or nothing names it. Kaggle calls a file's last."""
        if words_of(function.name) & words.NOT_PLAYING:
            return True
        if len(self.uses[function.name]) > 1 or _CALLED_FROM_OUTSIDE.fullmatch(function.name):
            return False
        above = file.code.line(file.code[function.start].line - 1)
        is_decorated = bool(above) and file.code[above.start].text == "@"
        is_last = all(other.start < function.stop for other in file.functions[-1:])
        return not (is_decorated or (is_last and file.code.language == "python"))


def _promise(candidate: Candidate) -> float:
    """Return a candidate's rank. Among whole numbers, a larger one tends to weigh more."""
    if isinstance(candidate.value, float):
        return candidate.evidence + (candidate.table is not None)
    return candidate.evidence + min(2, math.log10(1 + abs(candidate.value))) - 1


def _value(file: Outline, at: int) -> int | float:
    value = file.value(at)
    assert value is not None
    return value


def _role(uses: Sequence[Use]) -> str | None:
    spans = ((file, file.use_at(at)) for file, at in uses)
    return _common_role(role_of(file, span[0], span[-1]) for file, span in spans)


def _lines(uses: Sequence[Use]) -> frozenset[tuple[str, int]]:
    return frozenset((file.path, file.code[at].line) for file, at in uses)


def _common_role(roles: Iterable[str | None]) -> str | None:
    found = set(roles)
    return "DIVISOR" if "DIVISOR" in found else "WEIGHT" if found == {"WEIGHT"} else None


def _tied(
    file: Outline, group: Sequence[int], verdicts: Sequence[Candidate | Rejected]
) -> Iterator[Candidate | Rejected]:
    """Make one candidate of twins. A firm objection to one of them holds for all."""
    accepted = [verdict for verdict in verdicts if isinstance(verdict, Candidate)]
    rejected = [verdict for verdict in verdicts if isinstance(verdict, Rejected)]
    firm = [verdict.why for verdict in rejected if verdict.why != objections.NO_SIGN]
    if accepted and not firm:
        best = max(accepted, key=lambda candidate: candidate.evidence)
        yield replace(best, places=tuple(group), role=_common_role(one.role for one in accepted))
    else:
        yield from rejected
        yield from (candidate.rejected(f"it has a twin, and {firm[0]}") for candidate in accepted)


def _with_sizes_for_zeros(candidates: Sequence[Candidate]) -> list[Candidate]:
    """Tell each weight of 0 how large the others in its formulas are, which it must rival."""
    largest: dict[tuple[str, int], float] = defaultdict(float)
    for one in candidates:
        if one.role == "WEIGHT":
            largest |= {line: max(largest[line], abs(one.value)) for line in one.formulas}
    return [
        replace(one, largest_beside=max(largest[line] for line in one.formulas))
        if one.role == "WEIGHT" and one.formulas and not one.value
        else one
        for one in candidates
    ]


def _with_distinct_names(candidates: Sequence[Candidate]) -> Iterator[Candidate]:
    """Number the later ones of a name, since a shared name would tie them."""
    seen: Counter[str] = Counter()
    taken = {candidate.name for candidate in candidates}
    for candidate in candidates:
        seen[candidate.name] += 1
        if seen[candidate.name] == 1:
            yield candidate
            continue
        while (name := f"{in_capitals(candidate.name)}_{seen[candidate.name]}") in taken:
            seen[candidate.name] += 1
        taken.add(name)
        yield replace(candidate, name=name, is_declared=False)
