"""Time `tuner save` on a project of 2,000 files and 50 MB, and weigh fifty more versions of it."""

import argparse
import os
import random
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import tuner

FILES, FILE_BYTES = 2000, 25_000
STUDY = """\
[game]
referee = "true {p1} {p2} {seed}"

[bot]
run = "sh bot.sh"
"""


def write_project(folder: Path) -> None:
    """Half the files are source code, and half are data that does not compress."""
    luck = random.Random(1)
    (folder / "study.toml").write_text(STUDY)
    (folder / "bot.sh").write_text("cat src/*/*.h data/*/*.bin\n")
    for number in range(FILES):
        if number % 2:
            path, content = f"data/{number % 40}/{number}.bin", luck.randbytes(FILE_BYTES)
        else:
            lines = (f"const int w{n} = {luck.randrange(10**6)};\n" for n in range(1200))
            path, content = f"src/{number % 40}/{number}.h", "".join(lines).encode()[:FILE_BYTES]
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--versions", type=int, default=50)
    versions = parser.parse_args().versions
    with tempfile.TemporaryDirectory() as temporary:
        folder, db = Path(temporary, "bot"), Path(temporary, "tuner.db")
        folder.mkdir()
        os.environ["TUNER_CACHE_DIR"] = str(Path(temporary, "cache"))
        write_project(folder)
        started = time.perf_counter()
        command = [sys.executable, "-m", "tuner", "save", "study.toml", "v0", "--db", str(db)]
        command.append("--no-check")
        subprocess.run(command, cwd=folder, check=True)
        seconds, used = time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN)
        print(f"The whole command: {seconds:.2f} s, {used.ru_utime + used.ru_stime:.2f} s of CPU")
        before = db.stat().st_size
        for number in range(1, versions + 1):
            (folder / "bot.sh").write_text(f"cat src/*/*.h data/*/*.bin; echo {number}\n")
            tuner.save(folder / "study.toml", f"v{number}", check=False, db=db)
        added = db.stat().st_size - before
        print(f"The database: {before / 1e6:.1f} MB. {versions} versions add {added / 1e6:.2f} MB")


if __name__ == "__main__":
    main()
