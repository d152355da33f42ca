"""Parse a referee's standard output in each result format. Unclear output is refused."""

import re
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeVar

from tuner.core.errors import InputError
from tuner.core.matchups import Tags, int_if_whole, ranks_from_scores
from tuner.core.params import Value, to_number
from tuner.external.referees.json_values import json_values
from tuner.external.self_reports import SelfReport
from tuner.external.tags import to_tags

RELAYED = "brutaltester-old"
"""The format of referees that speak in ### lines, for which tuner starts the bots."""

Parsed = TypeVar("Parsed")

_NOISE = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)|\x1b\(B|\ufeff")
"""Matches terminal escape codes and byte-order marks."""
_SCORE_LINE = re.compile(
    r"^[ \t\ufffd]*+([-+]?(?:(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:e[-+]?[0-9]++)?|nan|inf(?:inity)?)"
    r"|null|none)[ \t]*+$",
    re.MULTILINE | re.IGNORECASE,
)
_SETTING_LINE = re.compile(r"^([\w.-]++) *+= *+(.*)$", re.MULTILINE)


class Unreadable(Exception):
    """The output holds no result. The message completes "The referee ..."."""


class ParsedGame(NamedTuple):
    """One game's result, as the referee printed it."""

    ranks: tuple[int, ...]
    scores: tuple[float, ...]
    failed: dict[int, str]
    """The reason, by seat."""
    tags: Tags
    reports: Sequence[SelfReport] = ()


class ScoreRules(NamedTuple):
    """What the numbers of the `scores` format mean."""

    negative_is_failure: bool = True
    lower_is_better: bool = False


FORMATS: dict[str, Callable[[str, int, ScoreRules], list[ParsedGame]]] = {
    "scores": lambda text, seats, rules: [_read_scores(text, seats, rules)],
    "ranks": lambda text, seats, _: _last_json(
        text, "ranks", lambda games: [_read_ranks(game, seats) for game in games]
    ),
    "halite": lambda text, seats, _: _last_json(
        text, "stats", lambda games: [_read_halite(games[-1], seats)]
    ),
    RELAYED: lambda text, seats, _: [_read_end(text, seats)],
}
"""The reader of each value of `result`. It takes the output, the number of seats and the rules."""


def read_output(output: bytes, result: str, seats: int, **rules: bool) -> list[ParsedGame]:
    """Return the games that the output reports: one, except for psyleague's lists."""
    text = _NOISE.sub("", output.decode(errors="replace")).replace("\r\n", "\n").replace("\r", "\n")
    if not text.strip():
        raise Unreadable("printed nothing")
    return FORMATS[result](text, seats, ScoreRules(**rules))


def _read_scores(text: str, seats: int, rules: ScoreRules) -> ParsedGame:
    """Parse the `scores` format: a line with one number for each seat."""
    lines = []
    for line in _SCORE_LINE.finditer(text):
        lines.append(line)
        if len(lines) > seats:
            raise Unreadable(
                f"printed more than {seats} lines that look like scores, "
                "so it is unclear which are. Only scores may fill a line with a number"
            )
    if len(lines) < seats:
        raise Unreadable(
            f"printed {len(lines)} of {seats} scores. Each must fill a line of its own, "
            "with a point for decimals"
        )
    scores = tuple(_score(line[1]) for line in lines)
    failed = {
        seat: f"the referee gave it the score {score:g}"
        for seat, score in enumerate(scores)
        if score < 0 and rules.negative_is_failure
    }
    settings = _SETTING_LINE.findall(text, lines[-1].end())
    ranks = ranks_from_scores(scores, lower_is_better=rules.lower_is_better)
    return ParsedGame(ranks, scores, failed, to_tags(settings))


def _score(word: str) -> float:
    score = _number(word)
    if score is None:
        raise Unreadable(f"printed {word[:40]} in place of a score")
    return score


def _number(raw: object) -> float | None:
    """Return a finite number from a number or its text, as an int if whole.

    None for anything else.
    """
    try:
        return int_if_whole(to_number(raw, "A score")) if isinstance(raw, Value) else None
    except InputError:
        return None


def _numbers(raw: object, seats: int) -> tuple[float, ...] | None:
    """Return the list's numbers, if it holds exactly one for each seat, or else None."""
    if not isinstance(raw, list) or len(raw) != seats:
        return None
    numbers = tuple(number for number in map(_number, raw) if number is not None)
    return numbers if len(numbers) == seats else None


def _last_json(text: str, key: str, read: Callable[[list[dict[str, Any]]], Parsed]) -> Parsed:
    """Return the last top-level object with this key, or list of them, of the expected shape."""
    found: list[Parsed] = []
    problem = Unreadable(f'printed no complete JSON object with "{key}"')
    if f'"{key}"' not in text:
        raise problem
    for value in json_values(text):
        games = value if isinstance(value, list) else [value]
        if all(isinstance(game, dict) and key in game for game in games):
            try:
                found = [read(games)]
            except Unreadable as error:
                problem = error
    if not found:
        raise problem
    return found[0]


def _read_ranks(game: dict[str, Any], seats: int) -> ParsedGame:
    """Parse the `ranks` format: the JSON of psyleague and cgarena."""
    places = _numbers(game["ranks"], seats)
    if places is None:
        raise Unreadable(f'printed "ranks" that are not a list of {seats} numbers')
    errors = game.get("errors") or [0] * seats
    if isinstance(errors, list):
        errors = [int(bool(e)) if e is None or isinstance(e, bool) else e for e in errors]
    flags = _numbers(errors, seats)
    if flags is None:
        raise Unreadable(f'printed "errors" that are not a list of {seats} numbers')
    failed = {seat: "the referee reported an error" for seat, flag in enumerate(flags) if flag}
    facts, reports = _read_data(game, seats)
    ranked = _ranked(places, _numbers(game.get("scores"), seats), failed, to_tags(facts.items()))
    return ranked._replace(reports=reports)


def _read_data(game: dict[str, Any], seats: int) -> tuple[dict[str, Any], list[SelfReport]]:
    """Return the facts of a game, and each seat's figures. An attribute's first value counts."""
    facts, reports = dict(_as_dict(game.get("test_data"))), [SelfReport() for _ in range(seats)]
    for report, figures in zip(reports, _as_list(game.get("player_data")), strict=False):
        for figure in _as_dict(figures).items():
            report.add(*figure)
    for attribute in map(_as_dict, _as_list(game.get("attributes"))):
        name, value, seat, turn = map(attribute.get, ("name", "value", "player", "turn"))
        if seat is turn is None and isinstance(name, str):
            facts.setdefault(name, value)
        elif isinstance(seat, int) and 0 <= seat < seats:
            reports[seat].add(name, value, None if turn is None else str(turn))
    return facts, reports


def _read_halite(game: dict[str, Any], seats: int) -> ParsedGame:
    """Parse the `halite` format: the JSON of the Halite II and III engines."""
    keys = [str(seat) for seat in range(seats)]
    stats = _as_dict(game["stats"])
    entries = [_as_dict(stats.get(key)) for key in keys]
    places = _numbers([entry.get("rank") for entry in entries], seats)
    if places is None or len(stats) != seats:
        raise Unreadable(f'printed "stats" without a "rank" for each of exactly {seats} seats')
    scores = _numbers([entry.get("score") for entry in entries], seats)
    logs = _as_dict(game.get("error_logs"))
    if scores is not None or "terminated" in game:  # Halite III also keeps healthy bots' logs.
        dead = [key for key in keys if _as_dict(game.get("terminated")).get(key)]
    elif all(key in logs for key in keys):
        # Halite II lists every seat when logging is forced. Only failure ends a bot at the start.
        dead = [key for key in keys if stats[key].get("last_frame_alive") in (0, 1)]
    else:
        dead = [key for key in keys if key in logs]
    failed = {
        int(key): "the referee ended it" + (f": see {str(logs[key])[:200]}" if key in logs else "")
        for key in dead
    }
    width, height = _number(game.get("map_width")), _number(game.get("map_height"))
    facts = [("map_size", f"{width}x{height}")] if width and height else []
    return _ranked(places, scores, failed, to_tags(facts))


def _read_end(text: str, seats: int) -> ParsedGame:
    """Parse a line such as `###End 2 01`: places from best to worst, with a digit for each seat."""
    line = re.search(r"^###End\b(.*)", text, re.MULTILINE)
    if line is None:
        raise Unreadable("printed no ###End")
    groups, digits = line[1].split(), [str(seat) for seat in range(seats)]
    if sorted("".join(groups)) != digits:
        raise Unreadable(f"printed {line[0][:80]!r}, which must name each of {seats} seats once")
    places = {digit: place for place, group in enumerate(groups) for digit in group}
    return _ranked(tuple(places[digit] for digit in digits), None, {}, ())


def _as_dict(raw: object) -> dict[str, Any]:
    return raw if isinstance(raw, dict) else {}


def _as_list(raw: object) -> list[Any]:
    return raw if isinstance(raw, list) else []


def _ranked(
    places: tuple[float, ...], scores: tuple[float, ...] | None, failed: dict[int, str], tags: Tags
) -> ParsedGame:
    """Build a result from places. Without scores, a seat scores the seats that it outranked."""
    outranked = tuple(sum(other > place for other in places) for place in places)
    return ParsedGame(ranks_from_scores(outranked), scores or outranked, failed, tags)
