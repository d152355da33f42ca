"""Run a benchmark with the tuner of another git revision or checkout.

    python -m experiments.revisions REVISION MODULE [ARGUMENT...]

Benchmarks that compare two revisions in one run use `checkout` and `run_python`.
"""

import argparse
import io
import os
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[1]
REVISION_HELP = "a branch, tag or commit of this repository, or the folder of a checkout"


class Checkout(NamedTuple):
    """A folder that holds the package `tuner`, and what to call it in a benchmark's output."""

    folder: Path
    label: str

    def environment(self) -> dict[str, str]:
        """Return the variables under which Python imports this tuner, and keeps its bytecode."""
        path = os.pathsep.join([str(self.folder), str(ROOT)])
        variables = os.environ | {"PYTHONPATH": path, "OPENBLAS_NUM_THREADS": "1"}
        variables.pop("PYTHONDONTWRITEBYTECODE", None)
        return variables


HERE = Checkout(ROOT, "this checkout")


@contextmanager
def checkout(revision: str) -> Iterator[Checkout]:
    """Yield the checkout in this folder, or else a temporary one of this git revision."""
    folder = Path(revision).resolve()
    if (folder / "tuner" / "__init__.py").is_file():
        yield Checkout(folder, str(folder))
        return
    found = subprocess.run(
        ["git", "rev-parse", "--short", "--verify", "--quiet", f"{revision}^{{commit}}"],
        cwd=ROOT,
        capture_output=True,
        text=True,
    )
    if found.returncode:
        raise SystemExit(f"{revision} is neither a checkout of tuner nor a revision of {ROOT}.")
    commit = found.stdout.strip()
    archive = subprocess.check_output(["git", "archive", "--format=zip", commit, "tuner"], cwd=ROOT)
    with tempfile.TemporaryDirectory() as scratch:
        zipfile.ZipFile(io.BytesIO(archive)).extractall(scratch)
        yield Checkout(Path(scratch), commit if revision == commit else f"{revision} ({commit})")


def run_python(tuner: Checkout, *arguments: str) -> str:
    """Run Python with this checkout's tuner, in an empty folder, and return what it prints."""
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, *arguments]
        return subprocess.check_output(command, cwd=folder, env=tuner.environment(), text=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("revision", help=REVISION_HELP)
    parser.add_argument("module", help="such as experiments.search.ridges")
    parser.add_argument("arguments", nargs=argparse.REMAINDER)
    options = parser.parse_args()
    with checkout(options.revision) as other:
        print(f"With the tuner of {other.label}:", flush=True)
        # -P keeps the working directory, which holds today's tuner, off the import path.
        command = [sys.executable, "-P", "-m", options.module, *options.arguments]
        sys.exit(subprocess.run(command, env=other.environment()).returncode)


if __name__ == "__main__":
    main()
