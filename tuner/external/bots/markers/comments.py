"""What a marker's comment says: `tune NEAR 0..1 step 0.1 How much distance counts`."""

import re
from dataclasses import dataclass

from tuner.core.errors import InputError
from tuner.external.bots.markers.literals import DIGITS, Literal

WORD = r"[\w.:+-]+"
"""One of a marker's choices."""
HOW_TO_WRITE = (
    "Write the range as in `tune 0..1`, `tune 0.01..10 log`, `tune 8..64 step 8`, `tune +-20`, "
    "`tune +-50%` or `tune 1|2|4`."
)

_NUMBER = rf"[-+]?(?:{DIGITS})"
_AROUND = r"(?:\+/?-|±)"
_OPENING = r"\s*(?://+[!<]?|#+|/\*+[!<]?|--+)\s*"
_MARKER = re.compile(rf"{_OPENING}tune(?::|(?!\S)|(?=\*/))(?P<text>.*)", re.DOTALL)
_RANGE = re.compile(
    rf"(?:(?P<low>{_NUMBER})\s*\.\.(?!\.)=?\s*(?P<high>{_NUMBER})"
    rf"|{_AROUND}\s*(?P<reach>{DIGITS})(?P<percent>\s*%)?)"
    r"(?:,?\s+\(?(?:(?P<log>(?i:log(?:arithmic|[-_]?scale|[-_]?uniform|2|10)?))"
    rf"|(?i:steps?(?: of)?)[\s=:]*(?P<step>{_NUMBER}))\)?)*"
    r"(?:[:,]?\s+(?P<help>.*))?"
)
_CHOICES = re.compile(rf"(?P<choices>{WORD}(?:\s*\|\s*{WORD})+)(?:\s+(?P<help>.*))?")
_LIKE_RANGE = rf"(?:[-+.(\[]*\d[\w.']*\s*(?:\.\.|…|\|)|{_AROUND}\s*[.\d])"
_LIKE_NUMBERS = r"[-+.(\[]*\d[\d.]*\s*(?:[-,:\u2013]|to)\s*[-+.]*\d"
_NAMED = re.compile(rf"(?P<name>[^\W\d]\w*)[\s:=]+(?={_LIKE_RANGE}|{_LIKE_NUMBERS}[\d.)\]]*$)")
_NOT_NAMES = frozenset({"from", "in", "between", "within", "over", "range", "to", "log", "step"})
_MISSPELT = re.compile(rf"(?i)\btuner?[\s:=(\[]*(?:[^\W\d]\w*[\s:=]+)?{_LIKE_RANGE}")
_MISSPELT_START = re.compile(rf"(?i){_OPENING}\W?{_MISSPELT.pattern.removeprefix('(?i)')}")
_TUNE_AND_NUMBER = re.compile(r"(?i)\btune\b[\s:=(\[]*(?:from\s+)?[-+.]*\d")


@dataclass(frozen=True)
class Request:
    """The values that a marker asks for: a range, a reach round the value, or choices."""

    name: str | None = None
    ends: tuple[str, ...] = ()
    reach: str | None = None
    is_percent: bool = False
    choices: tuple[str, ...] = ()
    log: bool = False
    step: str | None = None
    help: str = ""

    def numbers(self) -> list[int | float]:
        """Return the marker's numbers that tell whether whole values are meant."""
        reach = None if self.is_percent else self.reach
        texts = (*self.ends, *self.choices, reach, self.step)
        return [to_number(text) for text in texts if text is not None]


def to_number(text: str) -> int | float:
    """Read a number in a marker. It is an integer only if it is written as one."""
    if not re.fullmatch(_NUMBER, text):
        raise InputError(HOW_TO_WRITE)
    size = Literal(text.lstrip("+-")).value
    return -size if text.startswith("-") else size


def marker_text(comment: str) -> str | None:
    """Return what follows `tune` in a comment that starts with it, or else None."""
    found = _MARKER.match(comment)
    return found and " ".join(found["text"].strip().removesuffix("*/").splitlines()).strip()


def is_prose(text: str) -> bool:
    """Return whether the words after `tune` are a remark, such as "this later"."""
    is_range = re.match(rf"(?:(?:min|low)\s*[=:]\s*)?[-+.(\[]*\d|{_AROUND}|$", text)
    return not (is_range or _CHOICES.fullmatch(text) or _NAMED.match(text))


def is_near_miss(comment: str, *, after_code: bool, after_constant: bool) -> bool:
    """Return whether a comment is a misspelt marker. Code that is commented out never is."""
    if after_constant and _TUNE_AND_NUMBER.search(comment):
        return True
    return bool(_MISSPELT.search(comment) if after_code else _MISSPELT_START.match(comment))


def parse_request(text: str) -> Request:
    """Parse the words after `tune`. Raises InputError."""
    named = _NAMED.match(text)
    name, text = (named["name"], text[named.end() :]) if named else (None, text)
    if name in _NOT_NAMES:
        raise InputError(f"To tune this, start its comment with the range. {HOW_TO_WRITE}")
    if found := _RANGE.fullmatch(text):
        about = found["help"] or ""
        if re.match(r"(?i)steps?\W*(?:\d|$)|\.\.|%|000\b", about):
            raise InputError(HOW_TO_WRITE)
        if name and re.search(_LIKE_RANGE, about):
            raise InputError("Give each number its own marker: f(/* tune A 0..1 */ 0.3, ...).")
        return Request(
            name,
            ends=() if found["reach"] else (found["low"], found["high"]),
            reach=found["reach"],
            is_percent=bool(found["percent"]),
            log=bool(found["log"]),
            step=found["step"],
            help=about,
        )
    if listed := _CHOICES.fullmatch(text):
        choices = tuple(dict.fromkeys(re.findall(WORD, listed["choices"])))
        return Request(name, choices=choices, help=listed["help"] or "")
    raise InputError(HOW_TO_WRITE)
