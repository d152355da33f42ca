"""The public function that writes a first study file."""

import os
from pathlib import Path

from tuner.study.config.template import write_template


def init(
    folder: str | os.PathLike[str] = ".",
    *,
    kind: str | None = None,
    referee: str | None = None,
    spsa: str | os.PathLike[str] | None = None,
) -> list[Path]:
    """Write a `study.toml` for the bot in a folder, or an example if the folder holds none.

    Args:
        folder: Where to write. No file in it is replaced.
        kind: "referee" (the default), "brutaltester-old", "chess" or "kaggle".
        referee: The command that plays one game.
        spsa: An OpenBench or fishtest list, which becomes the parameters of a chess study.

    Returns:
        The files that were written, the study file first.

    Raises:
        InputError: An argument is wrong, or a file exists or cannot be written.
    """
    return write_template(Path(folder).expanduser(), kind, Path(spsa) if spsa else None, referee)
