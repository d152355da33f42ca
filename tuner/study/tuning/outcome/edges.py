"""Which ranges can be widened where a study's values end at their edge, and how far."""

import math
from dataclasses import replace

from tuner.core.params import Param, as_written
from tuner.store.runs import Run
from tuner.study.runs.study_records import StudyConclusion, StudyRequest

NATURAL_ENDS = (0, 1)
"""A wider range stops at these, unless it begins there: shares and decays end at them."""
DIGITS = 3
"""How many digits of a range's width its new end keeps."""


def has_hard_limits(run: Run) -> bool:
    """Return whether the study tuned a compiled strategy, whose limits no study file can move."""
    return StudyRequest.of(run).bot != "bot"


def wider_ranges(run: Run) -> list[Param]:
    """Return each parameter whose value is at an edge, widened there, unless that is a limit."""
    conclusion, widened = StudyConclusion.of(run), []
    for param in StudyRequest.of(run).space:
        if conclusion and param.name in conclusion.at_edge:
            limits = param.legal if has_hard_limits(run) else (-math.inf, math.inf)
            wider = _widened(param, float(conclusion.params[param.name]), limits)
            if (wider.low, wider.high) != (param.low, param.high):
                widened.append(wider)
    return widened


def _widened(param: Param, value: float, limits: tuple[float, float]) -> Param:
    """Move the end nearer to `value` out by half the range, on the parameter's own scale."""
    low, high = param.low, param.high
    is_up = high - value < value - low
    edge, sign = (high, 1) if is_up else (low, -1)
    end = edge * (high / low) ** (sign / 2) if param.log else edge + sign * (high - low) / 2
    for stop in (*limits, *NATURAL_ENDS):
        is_behind = stop == edge and stop not in limits
        if sign * edge <= sign * stop < sign * end and not is_behind:
            end = stop
    reach = abs(end - edge)
    if step := param.spacing:
        steps = math.floor(reach / step + 1e-9) or int(limits[0] <= edge + sign * step <= limits[1])
        end = float(as_written(edge) + sign * steps * as_written(step))
    elif reach and end not in (*limits, *NATURAL_ENDS):
        size = min(reach, end) if param.log else reach
        end = round(end, DIGITS - 1 - math.floor(math.log10(size)))
    end = min(max(end, limits[0]), limits[1])
    end = round(end) if param.kind == "int" else float(end)
    low, high = (low, end) if is_up else (end, high)
    legal = (min(low, param.legal[0]), max(high, param.legal[1]))
    return replace(param, low=low, high=high, limits=legal)
