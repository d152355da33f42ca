"""Measure `tuner serve`: on a large contest, and beside a running Greed study.

    python -m experiments.speed.live_page [--only contest|study] [--keep FOLDER] [--seconds N]

The contest is that of `ladder_scale`. The study needs Chromium, and an idle machine.
"""

import argparse
import logging
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from http.client import HTTPConnection, HTTPResponse
from pathlib import Path
from urllib.parse import urlsplit

import psutil

from experiments.search.results import mean_and_error
from experiments.speed.ladder_scale import DB, build_contest
from tuner.store.database import Database
from tuner.study.analysis.run_list import summaries

VERSIONS, POLLS = 200, 10_000
SPAN_SECONDS = 4


@contextmanager
def running(folder: Path, *words: str) -> Iterator[psutil.Popen]:
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "text": True}
    with psutil.Popen([sys.executable, "-m", "tuner", *words], cwd=folder, **streams) as process:
        try:
            yield process
        finally:
            process.terminate()


def measure_contest(folder: Path) -> None:
    """Time the first page and its polls, and watch the server's memory."""
    with running(folder, "serve", "--port", "0") as server:
        address = urlsplit(server.stdout.readline().strip())
        cookie = address.query.replace("token", f"tuner-{address.port}", 1)
        connection = HTTPConnection(address.netloc)

        def timed(path: str, headers: dict[str, str]) -> tuple[float, HTTPResponse]:
            start = time.perf_counter()
            connection.request("GET", path, headers={"Cookie": cookie, **headers})
            with connection.getresponse() as answer:
                answer.read()
            assert answer.status == (304 if headers else 200)
            return time.perf_counter() - start, answer

        seconds, first = timed("/", {})
        print(f"The first page, from a new server: {seconds:.2f} s")
        for path in ("/runs/ladder", f"/versions/v{VERSIONS}", "/runs"):
            print(f"{path}: {timed(path, {})[0]:.2f} s")
        poll, times, sizes = {"X-Poll": "1", "If-None-Match": first.headers["ETag"]}, [], []
        with closing(connection):
            for _ in range(10):
                times += [timed("/", poll)[0] for _ in range(POLLS // 10)]
                sizes.append(f"{server.memory_info().rss / 1e6:.1f}")
        print(f"A poll: {1000 * statistics.median(times):.1f} ms, the median of {POLLS:,}")
        print(f"The server's MB after each tenth of them: {', '.join(sizes)}")


def measure_study(folder: Path, seconds: float) -> None:
    """Count a study's games a second in short spans, with and without its page in Chromium.

    The machine's speed drifts by more than the page costs, so the two take turns. In every other
    span, the server and the browser are suspended.
    """
    from playwright.sync_api import sync_playwright

    def games() -> int:
        return sum(run.games for run in summaries(Database(folder / DB)))

    def rate() -> float:
        start, before = time.perf_counter(), games()
        time.sleep(SPAN_SECONDS)
        return (games() - before) / (time.perf_counter() - start)

    def rate_without(processes: list[psutil.Process]) -> float:
        with ExitStack() as stack:
            for process in processes:
                process.suspend()
                stack.callback(process.resume)
            return rate()

    with (
        running(folder, "serve", "--port", "0") as server,
        running(folder, "tune", "greed", "--games", "4000000") as study,
        sync_playwright() as driver,
    ):
        page = driver.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        address = server.stdout.readline().strip().replace("/?", "/runs/greed?")
        while games() < 5000 and study.poll() is None:
            time.sleep(1)
        page.goto(address, wait_until="networkidle", timeout=120_000)
        showing = list(set(psutil.Process().children(recursive=True)) - {study})
        used = -sum(sum(each.cpu_times()[:2]) for each in showing)
        closed, opened = [rate_without(showing)], []
        for _ in range(round(seconds / SPAN_SECONDS)):
            opened.append(rate())
            closed.append(rate_without(showing))
        used += sum(sum(each.cpu_times()[:2]) for each in showing)
    ratios = [speed / statistics.mean(closed[n : n + 2]) for n, speed in enumerate(opened)]
    print(f"Games a second without the page: {statistics.mean(closed):,.0f}")
    print("Open over closed: {:.3f} ± {:.3f}".format(*mean_and_error(ratios)))
    print(f"Cores used by the server and the browser: {used / seconds:.3f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=("contest", "study"))
    parser.add_argument("--keep", type=Path, help="a folder to build in, or that was built before")
    parser.add_argument("--seconds", type=float, default=120, help="how long the page is open")
    options = parser.parse_args()
    logging.disable(logging.WARNING)
    with tempfile.TemporaryDirectory() as scratch:
        contest = (options.keep or Path(scratch)).absolute() / str(VERSIONS)
        if options.only != "study":
            if not contest.exists():
                build_contest(contest, VERSIONS)
            measure_contest(contest)
        if options.only != "contest":
            measure_study(Path(scratch), options.seconds)


if __name__ == "__main__":
    main()
