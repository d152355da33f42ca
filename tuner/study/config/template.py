"""What `tuner init` writes: a commented study file, and the programs that it needs to run."""

from pathlib import Path

from tuner.core.errors import InputError, unknown

TEMPLATES = {
    "referee": "a referee that starts the bots",
    "brutaltester-old": "a CodinGame referee that speaks in ### lines",
    "chess": "a UCI chess engine",
    "kaggle": "an agent for a kaggle-environments game",
}
"""What each kind of `tuner init` is for. Its files are in templates/KIND/, with a study.toml."""
DEFAULT_KIND = "referee"
SPSA_TABLES = """\
[bot]
run = "./engine"  # Put in your engine, built so that it offers these parameters as UCI options.
# options = {{ Hash = 16 }}  # UCI options that stay fixed.

[params]  # tuner needs no c_end or r_end. It keeps them for `export --format openbench|fishtest`.
{params}
[search]
games = 20000  # The whole budget.
"""
"""What replaces the chess study's tables from [bot] on, when it is made from an SPSA list."""


def write_template(folder: Path, kind: str | None = None, spsa: Path | None = None) -> list[Path]:
    """Write all of a kind's files, the study file first in the list, or none if one exists.

    `spsa` is an OpenBench or fishtest list, which becomes the [params] of a chess study.
    """
    if spsa and kind not in (None, "chess"):
        raise InputError(f"--spsa writes a chess study, so it does not go with --kind {kind}.")
    if kind is None:
        kind = "chess" if spsa else DEFAULT_KIND
    if kind not in TEMPLATES:
        raise unknown("kind", kind, TEMPLATES)
    files = filter(Path.is_file, (Path(__file__).parent / "templates" / kind).iterdir())
    sources = sorted(files, key=lambda path: (path.name != "study.toml", path.name))
    contents = {source.name: source.read_bytes() for source in sources}
    if spsa:
        from tuner.study.config.spsa_lists import params_from_list

        head = contents["study.toml"].partition(b"\n[bot]\n")[0]
        tables = SPSA_TABLES.format(params=params_from_list(spsa))
        contents["study.toml"] = head + b"\n" + tables.encode()
    written: list[Path] = []
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for name, content in contents.items():
            with (folder / name).open("xb") as file:
                written.append(folder / name)
                file.write(content)
    except OSError as error:
        for path in written:
            path.unlink()
        if isinstance(error, FileExistsError):
            raise InputError(
                f"{error.filename} exists, and is left as it is. Move it, or use another folder."
            ) from None
        raise InputError(f"Cannot write {error.filename or folder}: {error.strerror}.") from None
    return written
