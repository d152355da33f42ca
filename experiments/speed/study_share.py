"""Where the CPU time of `make study` goes: to its games, or to the sampler and the database.

Games are played on worker threads, and the rest is done on the calling one.
"""

import tempfile
import time
from pathlib import Path

import tuner

STUDY = Path(__file__).parents[2] / "studies" / "greed" / "greed_field.toml"


def main() -> None:
    tuner.league("greed", games=2, db=":memory:", progress=False)  # Loads the kernels.
    with tempfile.TemporaryDirectory() as scratch:
        whole, own = time.process_time(), time.thread_time()
        tuner.tune(STUDY, db=Path(scratch, "tuner.db"), jobs=2, progress=False)
        whole, own = time.process_time() - whole, time.thread_time() - own
    print(f"Sampler, storage and verdict: {own:.1f} of {whole:.1f} CPU-s, {own / whole:.1%}")


if __name__ == "__main__":
    main()
