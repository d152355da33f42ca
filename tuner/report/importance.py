"""The table, summary and report section of importance: shares of the gain, and what is at stake."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from tuner.report.document import Element, Section, Summary, Table
from tuner.report.figures.importance import (
    MAX_ROWS,
    SHARE_MEANING,
    STAKE_SOURCE,
    importance_plot,
    importance_rows,
)
from tuner.report.figures.studies import headline
from tuner.report.wording import ESTIMATES, interval, run_command, signed
from tuner.study.tuning.outcome.studies import Study

if TYPE_CHECKING:
    from tuner.study.analysis.importance import Effect
    from tuner.study.analysis.shares import GainShares

STAKE_COLUMNS = (">Elo at stake", ">95% interval")
MAX_NAMED = 40
"""The longest list of changes that a sentence spells out."""


def table(
    study: Study, effects: "Sequence[Effect]", shares: "GainShares | None", group: bool = False
) -> Table:
    rows = []
    for row in importance_rows(study, effects, shares, group):
        cells = [row.label]
        if shares is not None:
            cells += (
                [signed(row.share.elo), interval(row.share)] if row.share else ["0", "unchanged"]
            )
        if (e := row.effect) is not None:
            found = "detected" if e.detected else "not detected"
            cells += [f"{e.elo:.1f}", f"{e.elo_low:.1f} to {e.elo_high:.1f}", found]
        else:
            cells += ["", "", "not tuned"]
        rows.append(cells)
    gain = (">Share of gain", ">95% interval") if shares else ()
    return Table(["Parameter", *gain, *STAKE_COLUMNS, "Stake" if shares else "Effect"], rows)


def summary(
    study: Study,
    effects: "Sequence[Effect]",
    shares: "GainShares | None",
    group: bool,
    warnings: Sequence[str],
) -> Summary:
    from tuner.study.analysis.importance import MEANING

    title, rows = f"Importance in {study.name}", table(study, effects, shares, group)
    if shares is None:
        found = f"An effect is detected for {sum(e.detected for e in effects)} of {len(effects)}."
        finding = [found, MEANING, *_cheap_stakes(study), _how_to_measure(study)]
        return Summary(title, ESTIMATES, finding, rows, warnings)
    finding = [*_finding(study, shares), SHARE_MEANING, f"{MEANING} {STAKE_SOURCE}"]
    finding += _cheap_stakes(study)
    return Summary(title, headline(study), finding, rows, warnings)


def section(study: Study, effects: "Sequence[Effect]") -> Section:
    """Return the report's section. It shows the shares that are stored, and plays no game."""
    from tuner.study.analysis.shares import read_shares

    shares = read_shares(study)
    elements: list[Element] = [_how_to_measure(study)]
    if shares is not None:
        elements = [*_finding(study, shares), *(f"Warning: {line}" for line in shares.warnings)]
    each = replace(importance_plot(study, effects, shares), subtitle="")
    if len(effects) > max(MAX_ROWS, len(importance_rows(study, effects, shares, True))):
        grouped = importance_plot(study, effects, shares, True)
        key = "Here an array is one row: its members' shares added up, and their largest stake."
        elements.append(replace(grouped, subtitle=key, footnote=""))
    label = "As a table" if len(effects) <= MAX_ROWS else "Every parameter, as a table"
    folded = replace(table(study, effects, shares), folded=label)
    return Section("Importance", [*elements, *_cheap_stakes(study), each, folded])


def _cheap_stakes(study: Study) -> list[str]:
    """Say that the stakes are not those of the real game, if the search played a cheap one."""
    if not study.search_limit:
        return []
    return [f"The stakes hold for the search's games, with {study.search_limit}."]


def _finding(study: Study, shares: "GainShares") -> list[str]:
    """Say how many changes clearly gain or lose, and which are enough."""
    ranked = shares.totals(shares.changes)
    if len(ranked) < 2:
        return ["There is one change, so its share is the gain." if ranked else "No value changed."]
    gains = sum(share.detected and share.elo > 0 for share in ranked)
    losses = sum(share.detected and share.elo < 0 for share in ranked)
    lines = [
        f"On {shares.games:,} more fresh games, a gain is detected for {gains} of {len(ranked)} "
        f"changes, and a loss for {losses or 'none'}."
    ]
    if len(ranked) > MAX_ROWS:
        lines[0] += " That allows for chance, by which 1 interval in 20 misses its share."
    lines += [
        f"A constraint ties {', '.join(change)} together, so they have one share."
        for change in shares.changes
        if 1 < len(change) <= MAX_NAMED
    ]
    if not gains and study.verdict == "improved":
        lines.append("It takes more --games to say which changes can be left out.")
    if fewest := shares.fewest():
        count, changed = len(fewest.params), sum(map(len, shares.changes))
        command = run_command(
            "export", study.name, study._database.label, "--only", ",".join(fewest.params)
        )
        how = "`tuner importance --json` lists them, for `tuner export --only`."
        lines.append(
            f"Changing only {count} of the {changed} values keeps most of the gain: about "
            f"{fewest.estimated_gain:+.0f} Elo, an estimate that no match has confirmed. "
            + (f"To take just those: `{command}`" if count <= MAX_NAMED else how)
        )
    return lines


def _how_to_measure(study: Study) -> str:
    command = run_command("importance", study.name, study._database.label)
    when = "" if study.verdict else " once the study is finished"
    return (
        "Elo at stake does not say which changes brought a gain: a value that moved on to a "
        f"plateau has little at stake. `{command}` measures that{when}, on fresh games."
    )
