"""What the search benchmarks share: finished runs kept in a file, and means with their errors."""

import json
import statistics
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any


class ResultCache:
    """Keeps finished runs' results in a file, so that a long benchmark can be interrupted.

    Delete the file after changing a search.
    """

    def __init__(self, path: Path | None) -> None:
        self._path = path
        lines = path.read_text().splitlines() if path and path.exists() else []
        self._known: dict[str, Any] = dict(map(json.loads, lines))

    def result(self, key: str, run: Callable[[], Any]) -> Any:
        """Return the result kept under `key`, or else call `run` and keep its result."""
        if key not in self._known:
            self._known[key] = run()
            if self._path:
                with self._path.open("a") as file:
                    print(json.dumps([key, self._known[key]]), file=file)
        return self._known[key]


def mean_and_error(numbers: Sequence[float]) -> tuple[float, float]:
    """Return the mean and its standard error."""
    return statistics.mean(numbers), statistics.stdev(numbers) / len(numbers) ** 0.5
