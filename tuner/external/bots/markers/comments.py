"""What a marker's comment says: `tune NEAR 0..1 step 0.1 How much distance counts`."""

import re
import unicodedata
from dataclasses import dataclass, replace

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
_BARE = re.compile(r"(?P<name>[A-Z_][A-Z\d_]*)?(?:(?:^|\s+)(?P<log>log))?(?::\s+(?P<help>\D.*))?")
"""A marker without a range. Its name is in capitals, unlike the words of a remark."""
_SCALE = re.compile(r"(?:(?P<name>[^\W\d]\w*)\s+)?scale(?:[\s:=]+(?=[\W\d])|$)")
_MISSPELT = re.compile(rf"(?i)\btuner?[^\w.]*(?:[^\W\d]\w*[^\w.]+){{0,2}}{_LIKE_RANGE}")
_MISSPELT_START = re.compile(
    rf"(?i){_OPENING}\W?tuner?[\s:=(\[]*(?:[^\W\d]\w*[\s:=]+)?{_LIKE_RANGE}"
)
_MISSPELT_NAMED = re.compile(
    rf"{_OPENING}\W?(?:(?i:tune)\W+(?:[A-Z_][A-Z\d_]*|step)(?:\W+\d|\s*[;,]\s*[A-Z_]+\b)"
    r"|(?i:tune)\W+(?:\w+\W+)?\d+(?:\W+|\W+to\W+)\d"
    r"|(?:Tune|TUNE)(?:\s+[A-Z_][A-Z\d_]*)?\s*(?:\*/)?\s*$)"
)
_TUNE_AND_NUMBER = re.compile(r"(?i)\btune\b[^\w,]*(?:from\s+)?[-+.]*\d")


@dataclass(frozen=True)
class Request:
    """The values that a marker asks for: a range, a reach round the value, or choices.

    With none of these, it asks for a range that suits the value.
    """

    name: str | None = None
    ends: tuple[str, ...] = ()
    reach: str | None = None
    is_percent: bool = False
    choices: tuple[str, ...] = ()
    log: bool = False
    step: str | None = None
    help: str = ""
    is_scale: bool = False
    """Whether the values multiply a whole table."""

    @property
    def has_range(self) -> bool:
        return bool(self.ends or self.reach or self.choices)

    @property
    def range(self) -> tuple[object, ...]:
        """Return what it says about the values, in a form that ignores how they are spelt."""
        percent = self.is_percent and to_number(self.reach or "0")
        try:
            return (*self.numbers(), bool(self.choices), percent, self.log)
        except InputError:  # The choices are words.
            return self.choices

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


def plain_typing(comment: str) -> str:
    """Return a comment with ASCII in place of typographic dashes, dots, spaces and wide signs."""
    return re.sub(r"[^\0-~]", lambda found: _plain_character(found[0]), comment)


def _plain_character(character: str) -> str:
    if character in "\u2025\u2026\u22ef":
        return ".."
    if "\uff01" <= character <= "\uff5e":
        return unicodedata.normalize("NFKC", character)
    category = "Pd" if character == "\u2212" else unicodedata.category(character)
    return {"Pd": "-", "Zs": " ", "Cf": ""}.get(category, character)


def marker_text(comment: str) -> str | None:
    """Return what follows `tune` in a comment that starts with it, or else None."""
    found = _MARKER.match(comment)
    return found and " ".join(found["text"].strip().removesuffix("*/").splitlines()).strip()


def starts_with_range(text: str) -> bool:
    """Return whether the words after `tune` are none, or start with a range or a named one."""
    is_range = re.match(rf"(?:(?:min|low)\s*[=:]\s*)?[-+.(\[]*\d|{_AROUND}|$", text)
    return bool(is_range or _CHOICES.fullmatch(text) or _NAMED.match(text))


def is_marker(text: str) -> bool:
    """Return whether the words after `tune` ask for values, unlike a remark: "this later"."""
    first = text.partition(";")[0].strip()
    return starts_with_range(first) or bool(_BARE.fullmatch(first) or _SCALE.match(first))


def starts_with_name(text: str) -> bool:
    """Return whether the words after `tune` are a marker that starts with a name or with `_`."""
    first = text.partition(";")[0].strip()
    found = _NAMED.match(first) or _BARE.fullmatch(first)
    return bool(found and found["name"])


def leading_name(text: str) -> str | None:
    """Return the name in capitals that the words after `tune` start with, if they do."""
    found = re.match(r"[A-Z][A-Z\d_]+\b", text)
    return found and found[0]


def is_near_miss(comment: str, *, after_code: bool, after_constant: bool) -> bool:
    """Return whether a comment is a misspelt marker. Code that is commented out never is."""
    if after_constant and _TUNE_AND_NUMBER.search(comment):
        return True
    if after_code:
        return bool(_MISSPELT.search(comment) or _MISSPELT_NAMED.match(comment))
    return bool(_MISSPELT_START.match(comment))


def parse_requests(text: str) -> list[Request]:
    """Parse the words after `tune`: one marker, or several with `;` between. Raises InputError."""
    requests: list[Request] = []
    for part in filter(None, map(str.strip, text.split(";"))):
        is_named = _BARE.fullmatch(part) or _NAMED.match(part)
        if requests and requests[-1].help and not is_named:
            requests[-1] = replace(requests[-1], help=f"{requests[-1].help}; {part}")
        elif scale := _SCALE.match(part):
            request = parse_request(part[scale.end() :]) if part[scale.end() :] else Request()
            requests.append(replace(request, name=scale["name"], is_scale=True))
        elif bare := _BARE.fullmatch(part):
            requests.append(Request(bare["name"], log=bool(bare["log"]), help=bare["help"] or ""))
        else:
            requests.append(parse_request(part))
    if any(re.match(r"\d{3}\b|[.,]\d", request.help) for request in requests):
        raise InputError(f"A number of this range has a space in it. {HOW_TO_WRITE}")
    return requests or [Request()]


def parse_request(text: str) -> Request:
    """Parse one marker that has a range. Raises InputError."""
    named = _NAMED.match(text)
    name, text = (named["name"], text[named.end() :]) if named else (None, text)
    if name in _NOT_NAMES:
        raise InputError(f"To tune this, start its comment with the range. {HOW_TO_WRITE}")
    if found := _RANGE.fullmatch(text):
        about = found["help"] or ""
        if re.match(r"(?i)steps?\W*(?:\d|$)|\.\.|%|000\b", about):
            raise InputError(HOW_TO_WRITE)
        if name and re.search(_LIKE_RANGE, about):
            raise InputError("Give each number its own marker, with ; between: `tune A 0..1; B`.")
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
    hint = " Write decimals with a point, as in 2.5." if re.search(r"\d,\d", text) else ""
    raise InputError(HOW_TO_WRITE + hint)
