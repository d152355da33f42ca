"""The types that a C or C++ project declares, whose compilers wrap a large number in silence."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import NamedTuple, TypeVar

from tuner.external.bots.markers.code import SourceCode
from tuner.project.rules import language_of

C_FAMILY = ("c", "cpp")
Meaning = TypeVar("Meaning")

_COMMENT = re.compile(r"//.*|/\*(?s:.*?)\*/")
_TYPEDEF = re.compile(r"\btypedef\s+([\w\s:]+)\s(\w+)\s*;")
_USING = re.compile(r"\busing\s+(\w+)\s*=([\w\s:]+);")
_STRUCT = re.compile(r"\b(?:struct|class)\b\s*(\w*)\s*\{([^{}()]*)(?:\}\s*(\w*))?")
"""A struct's name, its body up to the first method, and the name after it."""
_FUNCTION = re.compile(r"\b(\w+)\s*\(((?:\s*\w+[\s*&:<]+\w)[^(){};]*)\)")
"""A name, and the parameters after it. The first has a type and a name, unlike an argument."""
_BIT_WIDTH = re.compile(r"(?<!:):\s*(\d+)\s*$")
_ACCESS = re.compile(r"\b(?:public|protected|private)\s*:")


class Field(NamedTuple):
    """A variable, a member of a struct or a function's parameter, with the words of its type."""

    name: str
    words: tuple[str, ...]
    dimensions: int = 0
    bits: int | None = None
    """The width of a bit field."""


@dataclass(frozen=True)
class DeclaredTypes:
    """What the files of a project declare. A name that has two meanings is left out."""

    aliases: tuple[tuple[str, tuple[str, ...]], ...] = ()
    structs: tuple[tuple[str, tuple[Field, ...]], ...] = ()
    functions: tuple[tuple[str, tuple[Field, ...]], ...] = ()
    """Each function's or constructor's parameters, without their names."""

    @classmethod
    def of(cls, files: Mapping[str, bytes]) -> "DeclaredTypes":
        found = [_declared(text) for path, text in files.items() if language_of(path) in C_FAMILY]
        return cls(
            _unambiguous([alias for one in found for alias in one.aliases]),
            _unambiguous([struct for one in found for struct in one.structs]),
            _unambiguous([function for one in found for function in one.functions]),
        )

    def stores_of(self, code: SourceCode, at: int, name: str | None) -> list[Field]:
        """Return what a number is known to be stored in, itself or by the name of its constant."""
        places = [at, *code.places_of(name)] if name else [at]
        found = (self._store_at(code, place) for place in places)
        return [one._replace(words=tuple(self._expanded(one.words))) for one in found if one]

    def _store_at(self, code: SourceCode, at: int) -> Field | None:
        """Return the variable, field or parameter whose whole value a token is."""
        first = at - (code[at - 1].text in ("+", "-"))
        before, after = code[first - 1].text, code[at + 1].text
        if after not in (",", ";", "}", ")") or before not in ("=", "{", ",", "("):
            return None
        way = [first]  # The braces round the number, outermost first, and then the number.
        while (opener := code.parent[way[0]]) is not None and code[opener].text == "{":
            if code.is_block(opener):
                break
            way.insert(0, opener)
        if opener is not None and code[opener].text != "{":
            target = self._argument(code, opener, way[0])
        else:
            head = range(code.statement(at).start, way[0])
            target = self._assigned([code[place].text for place in head])
        for opener, item in pairwise(way):
            target = target and self._inside(target, code, opener, item)
        return target

    def _argument(self, code: SourceCode, opener: int, item: int) -> Field | None:
        """Return the parameter that an item fills in `f(...)`, or in `Type name(...)`."""
        called, kind = code[opener - 1].text, code[opener - 2].text
        parameters = self._parameters.get(called) or self._parameters.get(kind, ())
        return _in_turn(parameters, code, opener, item) if code[opener].text == "(" else None

    def _assigned(self, head: list[str]) -> Field | None:
        """Return the variable or the field that these tokens, before a value, stand for."""
        if head[-3:-2] in (["."], ["->"]):
            named = {one for _, fields in self.structs for one in fields if one.name == head[-2]}
            return named.pop() if len(named) == 1 else None
        if not {"<", "*", ",", "(", "{"}.isdisjoint(head):
            return None
        declared = _fields_in(" ".join([*(word for word in head if word != "static"), ";"]))
        return declared[0] if declared else None

    def _inside(self, outer: Field, code: SourceCode, opener: int, item: int) -> Field | None:
        """Return the member of an array or a struct that one item in its braces fills."""
        if outer.dimensions:
            return outer._replace(dimensions=outer.dimensions - 1)
        known = [word for word in self._expanded(outer.words) if word in self._fields]
        if not known:
            return None
        fields = self._fields[known[0]]
        if code[item - 1].text == "=":
            return next((one for one in fields if one.name == code[item - 2].text), None)
        return _in_turn(self._parameters.get(known[0], fields), code, opener, item)

    def _expanded(self, words: Sequence[str]) -> list[str]:
        for _ in range(3):  # An alias may stand for another.
            words = [part for word in words for part in self._meanings.get(word, [word])]
        return list(words)

    @cached_property
    def _meanings(self) -> dict[str, tuple[str, ...]]:
        return dict(self.aliases)

    @cached_property
    def _parameters(self) -> dict[str, tuple[Field, ...]]:
        return dict(self.functions)

    @cached_property
    def _fields(self) -> dict[str, tuple[Field, ...]]:
        return dict(self.structs)


NO_TYPES = DeclaredTypes()


@lru_cache(maxsize=1024)
def _declared(content: bytes) -> DeclaredTypes:
    text = _COMMENT.sub(" ", content.decode(errors="replace"))
    aliases = [(name, _words(meaning)) for meaning, name in _TYPEDEF.findall(text)]
    aliases += [(name, _words(meaning)) for name, meaning in _USING.findall(text)]
    structs = [
        (name, _fields_in(body))
        for before, body, after in _STRUCT.findall(text)
        for name in filter(None, (before, after))
    ]
    functions = [(name, _parameters_in(listed)) for name, listed in _FUNCTION.findall(text)]
    return DeclaredTypes(tuple(aliases), tuple(structs), tuple(one for one in functions if one[1]))


def _parameters_in(listed: str) -> tuple[Field, ...]:
    """Return the types of a list of parameters, or none if it may be a list of arguments."""
    parts = re.sub(r"<[^;]*?>+", "*", listed).split(",")
    fields = [field for part in parts for field in _fields_in(f"{part};")]
    if len(fields) != len(parts) or not any(field.words for field in fields):
        return ()
    return tuple(field._replace(name="") for field in fields)


def _in_turn(fields: Sequence[Field], code: SourceCode, opener: int, item: int) -> Field | None:
    """Return the field that an item between brackets fills, by the commas before it."""
    place = sum(code[at].text == "," for at in code.outermost(range(opener + 1, item)))
    return fields[place] if place < len(fields) else None


def _fields_in(body: str) -> tuple[Field, ...]:
    fields = []
    for statement in re.sub(r"<[^;]*>", "*", _ACCESS.sub("", body)).split(";")[:-1]:
        if {"static", "using", "typedef"} & set(_words(statement)):
            continue
        parts = [part.partition("=")[0] for part in statement.split(",")]
        words = () if "*" in statement else _words(parts[0].partition("[")[0])[:-1]
        for part in parts:
            if names := _words(part.partition("[")[0]):
                width = _BIT_WIDTH.search(part)
                bits = int(width[1]) if width else None
                fields.append(Field(names[-1], words, part.count("["), bits))
    return tuple(fields)


def _words(text: str) -> tuple[str, ...]:
    return tuple(re.findall(r"\b[^\W\d]\w*", text))


def _unambiguous(pairs: list[tuple[str, Meaning]]) -> tuple[tuple[str, Meaning], ...]:
    counts = Counter(name for name, _ in set(pairs))
    return tuple(pair for pair in pairs if counts[pair[0]] == 1)
