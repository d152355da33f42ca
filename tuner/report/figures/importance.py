"""Build the plot of importance: each change's share of the gain, beside what is at stake."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from tuner.core.param_names import array_of
from tuner.report.figures.plot_data import Forest, Plot, Row, Tone
from tuner.report.figures.studies import change_text, effect_tone, headline, response_panel
from tuner.study.tuning.outcome.studies import Study

if TYPE_CHECKING:
    from tuner.study.analysis.importance import Effect
    from tuner.study.analysis.shares import GainShares, Share

SHARE_QUESTION = "Which changes brought the gain?"
STAKE_QUESTION = "Which values must be just right?"
SHARE_MEANING = (
    "A share of the gain is the Elo that a parameter's move from its default to the value "
    "found brings, measured on fresh games. The shares add up to the study's gain."
)
STAKE_SOURCE = "It is an estimate from the search's games, not confirmed. All intervals are 95%."
MAX_ROWS = 20
STAKE_ROWS = 5
"""So many of a long plot's rows are kept for the parameters with the most at stake."""
CURVES_BESIDE = 6
BARS_TO_A_CURVE = 7
"""How many bars are as tall as one curve. Beside many bars, more curves fill the room."""
SHARE_KEY: dict[Tone, str] = {0: "effect detected", "bad": "loss detected", "muted": "not detected"}


class ImportanceRow(NamedTuple):
    """One parameter, or several that are shown as one."""

    label: str
    params: tuple[str, ...]
    share: "Share | None"
    """None if no value changed, or the shares are not measured."""
    effect: "Effect | None"
    """That of the parameter with the most at stake. None if none was tuned."""


def importance_rows(
    study: Study, effects: "Sequence[Effect]", shares: "GainShares | None", group: bool
) -> list[ImportanceRow]:
    """Return the rows of the table and the plot: by share, and then by what is at stake."""
    from tuner.study.analysis.shares import joined

    by_name = {effect.name: effect for effect in effects}
    changes = shares.changes if shares else ()
    changed = dict.fromkeys(name for change in changes for name in change)
    names, arrays = list(by_name | changed), dict[str, list[str]]()
    if group:
        for name in names:
            arrays.setdefault(array_of(name), []).append(name)
    sets = joined(names, [*changes, *arrays.values()])
    moved = [members for members in sets if not changed.keys().isdisjoint(members)]
    share_of = dict(zip(moved, shares.totals(moved), strict=True)) if shares else {}
    rows = [
        ImportanceRow(
            " + ".join(dict.fromkeys(map(array_of, members)) if group else members),
            members,
            share_of.get(members),
            by_name.get(members[0]),
        )
        for members in sets
    ]
    return sorted(rows, key=lambda row: -row.share.elo if row.share else math.inf)


def importance_plot(
    study: Study, effects: "Sequence[Effect]", shares: "GainShares | None", group: bool = False
) -> Plot:
    """Plot the shares and the stakes. Without shares, the stakes and the main response curves."""
    from tuner.study.analysis.importance import MEANING

    rows = importance_rows(study, effects, shares, group)
    shown = _largest(rows) if shares else rows[:MAX_ROWS]
    footnote = f"{MEANING} {STAKE_SOURCE}"
    if any(len(row.params) > 1 for row in shown):
        footnote += " A row of several parameters shows the one with the most at stake."
    stakes = [_stake_row(study, row) for row in shown]
    if shares is None:
        if len(rows) > len(shown):
            footnote += f" These are the {len(shown)} of {len(rows):,} with the most at stake."
        detected = min(sum(effect.detected for effect in effects), CURVES_BESIDE)
        pairs = max(1, math.ceil(detected / 2), len(shown) // BARS_TO_A_CURVE)
        curves = [response_panel(study, e) for e in effects[: 2 * pairs] if study.games]
        title = f"{study.name}: which parameters matter near the found values"
        return Plot(title, headline(study), [_stakes(stakes, False)], footnote, curves)
    gains = [_share_row(row.label, row.share) for row in shown]
    if rest := [name for row in rows if row not in shown for name in row.params]:
        label = f"the other {len(rest):,}"
        gains.append(_share_row(label, shares.totals([rest])[0])._replace(tone="muted"))
        stakes.append(Row(label))
    first = Forest(gains, "Share of gain, in Elo", True, _key(gains), title=SHARE_QUESTION)
    return Plot(
        f"{study.name}: where the gain came from",
        headline(study),
        [first, _stakes(stakes, True)],
        f"{'The shares are unreliable: the changes seem to interact. ' if shares.interact else ''}"
        f"{SHARE_MEANING} {footnote}",
    )


def _largest(rows: Sequence[ImportanceRow]) -> list[ImportanceRow]:
    """Choose the rows with the largest detected shares, and those with the most at stake.

    The largest of many undetected shares are mere luck, so they get no place by their size.
    """
    sizes = {row: abs(row.share.elo) for row in rows if row.share and row.share.detected}
    by_share = sorted(sizes, key=lambda row: -sizes[row])
    stakes = {row: row.effect.elo for row in rows if row.effect and row.effect.detected}
    by_stake = sorted(stakes, key=lambda row: -stakes[row])
    chosen = list(dict.fromkeys([*by_stake[:STAKE_ROWS], *by_share, *by_stake]))[:MAX_ROWS]
    if len(rows) <= MAX_ROWS or not chosen:
        return list(rows[:MAX_ROWS])
    return [row for row in rows if row in chosen]


def _share_row(label: str, share: "Share | None") -> Row:
    if share is None:
        return Row(label, 0, 0, 0, tone="muted")
    tone: Tone = "muted" if not share.detected else 0 if share.elo > 0 else "bad"
    return Row(label, share.elo, share.elo_low, share.elo_high, tone=tone)


def _stake_row(study: Study, row: ImportanceRow) -> Row:
    is_single = len(row.params) == 1
    note = change_text(study, row.params[0]) if is_single else f"{len(row.params):,} values"
    if (effect := row.effect) is None or not study.games:
        return Row(row.label, note=note, tone="muted")
    return Row(row.label, effect.elo, effect.elo_low, effect.elo_high, note, effect_tone(effect))


def _stakes(rows: Sequence[Row], same_rows: bool) -> Forest:
    notes, title = "default \u2192 found", STAKE_QUESTION if same_rows else ""
    return Forest(rows, "Elo at stake", True, _key(rows), notes, title, same_rows)


def _key(rows: Sequence[Row]) -> list[tuple[str, Tone]]:
    tones = {row.tone for row in rows if row.value is not None}
    return [(label, tone) for tone, label in SHARE_KEY.items() if tone in tones]
