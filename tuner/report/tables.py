"""Build each table of a result, as rows of text.

The terminal, reports and notebooks only render these, so they cannot disagree. A figure that no
game supports is left blank.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Protocol

from tuner.report.document import Table
from tuner.report.wording import (
    HasElo,
    confidence_level,
    interval,
    match_title,
    signed,
    study_value,
    sweep_labels,
    values_text,
    values_word,
    verdict_text,
)
from tuner.study.runs.gains import OpponentGain, TagGain
from tuner.study.runs.player_stats import PlayerStats, Stat, Stats
from tuner.study.runs.splits import Split
from tuner.study.tournaments.leagues import League
from tuner.study.tournaments.matches import MatchRecord
from tuner.study.tournaments.sweeps import Sweep, SweepRow
from tuner.study.tuning.outcome.studies import Study

if TYPE_CHECKING:
    from tuner.study.runs.confirmation import Confirmation

ELO_COLUMNS = (">Elo", ">95% interval")
SCORE_COLUMNS = (">Games", ">Score", *ELO_COLUMNS)
VALUE_COLUMNS: dict[str | None, tuple[str, str]] = {
    None: (">Default", ">So far"),
    "improved": (">Default", ">Recommended"),
    "not_shown": (">Default (keep)", ">Found (no gain shown)"),
    "worse": (">Default (keep)", ">Found (worse)"),
}
GAME_KEYS = {
    "referee": "Referee",
    "function": "Python function",
    "kaggle": "Kaggle environment",
    "name": "Built-in game",
    "chess": "Chess settings",
    "rules": "Changed rules",
    "players": "Players in a game",
}
BOT_KEYS = {"name": "strategy", "source": "source", "build": "build", "run": "command"}
"""What a report shows of a fingerprint. A bot's `env` is left out, as it may hold secrets."""
STUDY_PLAYERS = {
    "probe": "values that the search tried",
    "recommended": "the values found",
    "default": "the defaults",
}
"""The names under which a study's log knows the bot, and what each means."""


def study_values(study: Study) -> Table:
    """Return each parameter's default and found value.

    Only a confirmed gain recommends the latter.
    """
    ranges = {param.name: param.describe_range() for param in study.space}
    rows = [
        [
            name,
            study_value(study, name, study.defaults[name]),
            study_value(study, name, value),
            ranges.get(name, "fixed"),
        ]
        for name, value in study.params.items()
    ]
    return Table(["Parameter", *VALUE_COLUMNS[study.verdict], "Range"], rows)


def set_up(fingerprint: Mapping[str, Any]) -> Table:
    """Return what a run played: its game or referee, and the commands of its bots."""
    game, opponents = fingerprint["game"], fingerprint.get("opponents", {})
    rows = [[label, _setting_text(game[key])] for key, label in GAME_KEYS.items() if game.get(key)]
    players = {"bot": fingerprint["bot"]} if "bot" in fingerprint else {**fingerprint["players"]}
    players |= {name: opponents.get(f"[{name}]", {}) for name in opponents.get("names", ())}
    shown = []
    for name, player in players.items():
        keys = ["name"] if "name" in player else [key for key in BOT_KEYS if key in player]
        settings = [(key, str(player[key])) for key in keys if player[key] not in (name, "bot")]
        if settings not in shown:  # Players that differ only in their values.
            shown.append(settings)
            rows += [[f"{name}: {BOT_KEYS[key]}", text] for key, text in settings]
    if sampler := fingerprint.get("sampler"):
        rows.append(["Search method", f"the {sampler} sampler"])
    return Table(["Part", "As played"], rows)


def pool_checks(study: Study) -> Table:
    """Return how the default and the new values score against each opponent or strategy."""
    return _gains(
        study, "Against", [(gain.opponent, gain) for gain in (*study.against, *study.pool)]
    )


def tag_gains(study: Study) -> Table:
    """Return the gain on each tag's maps.

    It is empty in self-play, where `split_scores` gives that.
    """
    gains = study.by_tag if study.opponents else ()
    return _gains(study, "On maps with", [(f"{gain.tag} = {gain.value}", gain) for gain in gains])


def _gains(study: Study, title: str, gains: Sequence[tuple[str, OpponentGain | TagGain]]) -> Table:
    rows = [
        [name, f"{c.games:,}", f"{c.default_score:.1%}", f"{c.score:.1%}", *_elo_cells(c)]
        for name, c in gains
    ]
    scores = (">Defaults' score", f">Score of the {values_word(study)} values")
    return Table([title, ">Games", *scores, ">Elo gained", ELO_COLUMNS[1]], rows)


def study_stages(study: Study) -> Table:
    rows = [
        [str(n), f"{s.budget:,}", verdict_text(s.verdict), *_gain_cells(s.confirmation)]
        for n, s in enumerate(study.stages, 1)
    ]
    return Table([">Stage", ">Games in all", "Verdict", ">Elo", ">Interval", ">Level"], rows)


def split_scores(splits: Sequence[Split]) -> Table:
    """Return the score against each opponent, in each seat and for each value of a tag."""
    rows = [[s.label, s.value, *_score_cells(s)] for s in splits]
    return Table(["By", "Group", *SCORE_COLUMNS], rows)


def match_players(match: MatchRecord) -> Table:
    rows = [[p.name, f"{p.score:.1%}", f"{p.failures:,}"] for p in match.players]
    return Table(["Player", ">Score", ">Failures"], rows)


class HasStats(Protocol):
    """A player, with the figures that its bot reports of itself."""

    @property
    def name(self) -> str: ...
    @property
    def stats(self) -> Stats: ...


def player_stats(players: Sequence[HasStats]) -> Table:
    """Return the figures that the players' bots report of themselves, each for all in turn."""
    rows = [
        [figure, player.name, f"{stat.games:,}", *_stat_cells(stat)]
        for figure in sorted({figure for player in players for figure in player.stats})
        for player in players
        if (stat := player.stats.get(figure))
    ]
    return Table(["Own figure", "Player", ">Games", ">Mean", ELO_COLUMNS[1]], rows)


def study_stats(study: Study) -> Table:
    """Return the bots' own figures in a study's confirmation."""
    return player_stats(
        [PlayerStats(STUDY_PLAYERS.get(p.name, p.name), p.stats) for p in study.players]
    )


def sweep_stats(sweep: Sweep) -> Table:
    """Return the bot's own figures with each row's values, and with the defaults."""
    labels = sweep_labels(sweep)
    rows = [PlayerStats(values_text(row.params, labels), row.stats) for row in sweep.rows]
    return player_stats([*rows, PlayerStats("the defaults", sweep.default_stats)])


def _stat_cells(stat: Stat) -> list[str]:
    """Return a mean and its interval, with decimals enough to show two digits of its margin."""
    if stat.low is None or stat.high is None or math.isclose(stat.low, stat.high):
        return [f"{stat.mean:,.10g}" if stat.mean.is_integer() else f"{stat.mean:,.6g}", ""]
    decimals = max(0, 1 - math.floor(math.log10(stat.high - stat.mean)))
    mean, low, high = (f"{value:,.{decimals}f}" for value in (stat.mean, stat.low, stat.high))
    return [mean, f"{low} to {high}"]


def sweep_cells(sweep: Sweep) -> Table:
    labels = sweep_labels(sweep)
    rows = [
        [
            *(labels[name][value] for name, value in row.params.items()),
            *_score_cells(row),
            "yes" if row.near_best else "",
        ]
        for row in sweep.rows
    ]
    return Table([*(f">{name}" for name in sweep.axes), *SCORE_COLUMNS, "Near best"], rows)


def league_ratings(league: League) -> Table:
    rows = [
        [str(rank), p.name, f"{p.games:,}", *_elo_cells(p, p.games > 0), f"{p.failures:,}"]
        for rank, p in enumerate(league.players, 1)
    ]
    return Table([">#", "Player", ">Games", *ELO_COLUMNS, ">Failures"], rows)


def cross_table(league: League, decimals: int) -> Table:
    """Return each row's score against each column."""

    def cell(name: str, rival: str) -> str:
        score = league.cross_table[name].get(rival)
        return "" if score is None else f"{100 * score:.{decimals}f}"

    ranks = {player.name: rank for rank, player in enumerate(league.players, 1)}
    return by_rival("Score in % against", ranks, cell)


def by_rival(title: str, ranks: Mapping[str, int], cell: Callable[[str, str], str]) -> Table:
    """Return a row and a column for each player. Columns go by rank, as names would be too wide."""
    rows = [[str(ranks[name]), name, *(cell(name, rival) for rival in ranks)] for name in ranks]
    return Table([">#", title, *(f">{rank}" for rank in ranks.values())], rows)


def compared_studies(studies: Sequence[Study]) -> Table:
    """Return a column for each study: its confirmation, then its values."""
    elos, intervals, levels = zip(*(_gain_cells(s.confirmation) for s in studies), strict=True)
    rows = [
        ["Verdict", "", *(verdict_text(study.verdict) for study in studies)],
        ["Elo, on fresh games", "", *elos],
        ["Its interval", "", *intervals],
        ["Its level", "", *levels],
        ["Games", "", *(f"{study.games:,}" for study in studies)],
    ]
    for name in dict.fromkeys(name for study in studies for name in study.params):
        defaults = [study_value(s, name, s.defaults[name]) for s in studies if name in s.defaults]
        values = [study_value(s, name, s.params[name]) if name in s.params else "" for s in studies]
        rows.append([name, " / ".join(dict.fromkeys(defaults)), *values])
    return Table(["", ">Default", *(f">{study.name}" for study in studies)], rows)


def compared_matches(matches: Sequence[MatchRecord]) -> Table:
    rows = [
        [m.name or "", match_title(m), *_score_cells(m), m.sprt.decision if m.sprt else ""]
        for m in matches
    ]
    return Table(["Match", "Players", *SCORE_COLUMNS, "SPRT"], rows)


def compared_sweeps(sweeps: Sequence[Sweep]) -> Table:
    rows = [
        [
            sweep.name,
            values_text(row.params, labels),
            *_score_cells(row),
            "yes" if row.near_best else "",
        ]
        for sweep, labels in zip(sweeps, map(sweep_labels, sweeps), strict=True)
        for row in sweep.rows
        if row.games
    ]
    return Table(["Sweep", "Values", *SCORE_COLUMNS, "Near best"], rows)


def _setting_text(setting: object) -> str:
    if isinstance(setting, dict):
        return ", ".join(f"{key} = {value}" for key, value in setting.items() if value is not None)
    return " or ".join(map(str, setting)) if isinstance(setting, list | tuple) else str(setting)


def _elo_cells(found: HasElo, has_games: bool = True) -> list[str]:
    return [signed(found.elo), interval(found)] if has_games else ["", ""]


def _score_cells(found: Split | SweepRow | MatchRecord) -> list[str]:
    score = f"{found.score:.1%}" if found.games else ""
    return [f"{found.games:,}", score, *_elo_cells(found, found.games > 0)]


def _gain_cells(gain: "Confirmation | None") -> list[str]:
    """Return a confirmation's Elo, its interval and the interval's level."""
    if gain is None or not gain.games:
        return ["", "", ""]
    return [*_elo_cells(gain), confidence_level(gain.confidence)]
