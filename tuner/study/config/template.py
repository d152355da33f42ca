"""What `tuner init` writes: a commented study file, and the programs that it needs to run."""

from pathlib import Path

from tuner.core.errors import InputError, unknown

TEMPLATES = {
    "referee": "a referee that starts the bots",
    "brutaltester-old": "a CodinGame referee that speaks in ### lines",
}
"""What each kind of `tuner init` is for. Its files are in templates/KIND/, with a study.toml."""
DEFAULT_KIND = "referee"


def write_template(folder: Path, kind: str = DEFAULT_KIND) -> list[Path]:
    """Write all of a kind's files, the study file first in the list, or none if one exists."""
    if kind not in TEMPLATES:
        raise unknown("kind", kind, TEMPLATES)
    files = filter(Path.is_file, (Path(__file__).parent / "templates" / kind).iterdir())
    sources = sorted(files, key=lambda path: (path.name != "study.toml", path.name))
    written: list[Path] = []
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for source in sources:
            with (folder / source.name).open("xb") as file:
                written.append(folder / source.name)
                file.write(source.read_bytes())
    except OSError as error:
        for path in written:
            path.unlink()
        if isinstance(error, FileExistsError):
            raise InputError(
                f"{error.filename} exists, and is left as it is. Move it, or use another folder."
            ) from None
        raise InputError(f"Cannot write {error.filename or folder}: {error.strerror}.") from None
    return written
