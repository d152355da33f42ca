"""Put a study's verdict and advice where users of Optuna and its dashboard will see them."""

import json
import textwrap

from tuner.store.runs import Run
from tuner.store.trials import OptunaTrials
from tuner.study.runs.stored_players import recommended_values

CAUTION = (
    "The best trial is only the luckiest one, and the importance shown here treats noisy trial "
    "values as exact. Use neither."
)
ADVICE = {
    None: "Unfinished: nothing is confirmed yet. Keep the defaults for now.",
    "improved": "Improved: the recommended values beat the defaults on fresh games.",
    "not_shown": "No gain was shown on fresh games. Keep the defaults.",
    "worse": "The values found were worse on fresh games. Keep the defaults.",
}


def publish(run: Run) -> None:
    """Write the study's user attributes, and the note that the dashboard shows."""
    conclusion = run.conclusion()
    verdict, values = conclusion.get("verdict"), recommended_values(run)
    if verdict != "improved":
        values = {name: run.description["defaults"][name] for name in values}
    advice = ADVICE[verdict]
    if (gain := conclusion.get("confirmation")) and gain["games"]:
        low, high = (
            "unbounded" if gain[end] is None else f"{gain[end]:+z.1f}"
            for end in ("elo_low", "elo_high")
        )
        advice += (
            f" The {100 * gain['confidence']:g}% interval of the gain is {low} to {high} Elo, "
            f"from {gain['games']:,} games."
        )
    # Indented, so that Markdown takes the user's names for code and nothing else.
    listed = textwrap.indent(json.dumps(values, indent=2, ensure_ascii=False), "    ")
    note = f"## The result from tuner\n\n{advice}\n\n{CAUTION}\n\nThe values to use:\n\n{listed}\n"
    attributes = {"advice": advice, "caution": CAUTION, "recommended": values}
    OptunaTrials(run).describe(attributes | {"verdict": verdict or "unfinished"}, note)
