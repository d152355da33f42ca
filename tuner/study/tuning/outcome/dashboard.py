"""Put a study's verdict and advice where users of Optuna and its dashboard will see them."""

import json
import textwrap
from typing import TYPE_CHECKING

from tuner.core.params import Values
from tuner.store.runs import Run
from tuner.store.trials import OptunaTrials
from tuner.study.runs.study_records import StudyConclusion, StudyRequest, recommended_values

if TYPE_CHECKING:
    from optuna.trial import FrozenTrial

CAUTION = (
    "The best trial holds the values to use and their confirmed gain. The others are noisy probes, "
    "marked infeasible so that none counts as the best. The importance shown here treats their "
    "values as exact: use `tuner importance`."
)
ADVICE = {
    None: "Unfinished: nothing is confirmed yet. Keep the defaults for now.",
    "improved": "Improved: the recommended values beat the defaults on fresh games.",
    "not_shown": "No gain was shown on fresh games. Keep the defaults.",
    "worse": "The values found were worse on fresh games. Keep the defaults.",
}


def publish(run: Run) -> None:
    """Write the study's user attributes, its best trial, and the dashboard's note."""
    request, conclusion = StudyRequest.of(run), StudyConclusion.of(run)
    verdict, values = conclusion.verdict if conclusion else None, recommended_values(run)
    if verdict != "improved":
        values = {name: request.defaults[name] for name in values}
    advice = ADVICE[verdict]
    if conclusion and (gain := conclusion.confirmation).games:
        low, high = (
            "unbounded" if end is None else f"{end:+z.1f}" for end in (gain.elo_low, gain.elo_high)
        )
        advice += (
            f" The {100 * gain.confidence:g}% interval of the gain is {low} to {high} Elo, "
            f"from {gain.games:,} games."
        )
    # Indented, so that Markdown takes the user's names for code and nothing else.
    listed = textwrap.indent(json.dumps(values, indent=2, ensure_ascii=False), "    ")
    note = f"## The result from tuner\n\n{advice}\n\n{CAUTION}\n\nThe values to use:\n\n{listed}\n"
    attributes = {"advice": advice, "caution": CAUTION, "recommended": values}
    OptunaTrials(run).describe(attributes | {"verdict": verdict or "unfinished"}, note)
    elo = conclusion.confirmation.elo if conclusion and verdict == "improved" else 0.0
    OptunaTrials(run).recommend(_result_trial(run, values, elo) if verdict else None)


def _result_trial(run: Run, values: Values, elo: float) -> "FrozenTrial":
    """Return the trial that holds the values to use, and their gain over the defaults."""
    from tuner.search.trials import distributions_of, finished_trial

    shapes = distributions_of(StudyRequest.of(run).space)
    trial = finished_trial({}, {}, elo, {"recommended": True})
    # Set afterwards, since Optuna would refuse a default that lies outside its range.
    trial.distributions, trial.params = shapes, {name: values[name] for name in shapes}
    return trial
