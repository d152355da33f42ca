"""Values marked for tuning in a bot's source: `const double GREED = 0.35; // tune 0..1`."""

from pathlib import Path

from tuner.core.params import Param, Values
from tuner.external.bots.markers.includes import read_marked
from tuner.external.bots.markers.marker import Marker, Statement
from tuner.external.bots.markers.project import MarkedProject
from tuner.external.bots.markers.writing import SourceChange, write_values

__all__ = ["MarkedProject", "Marker", "SourceChange", "Statement", "read_marked", "write_values"]


def marked_params(source: Path) -> tuple[Param, ...]:
    return read_marked(source).params


def write_back(source: Path, values: Values) -> list[str]:
    return list(write_values(source.parent, read_marked(source), values).changed)
