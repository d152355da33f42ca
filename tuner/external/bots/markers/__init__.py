"""Values marked for tuning in a bot's source: `const double GREED = 0.35; // tune 0..1`."""

from tuner.external.bots.markers.marker import Marker
from tuner.external.bots.markers.project import MarkedProject
from tuner.external.bots.markers.writing import SourceChange, write_values

__all__ = ["MarkedProject", "Marker", "SourceChange", "write_values"]
