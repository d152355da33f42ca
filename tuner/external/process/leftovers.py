"""Find and kill the processes that our programs leave behind, also after we were killed."""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

import psutil

TREE_ID_VARIABLE = "TUNER_PROCESS_TREE"
"""The environment variable that identifies a tree's processes, even outside its group."""
FOLDER_PREFIX = "tuner-game-"
MAX_SWEEPS = 10
"""A process can start another just before it is killed, so the watcher searches again."""
DISMISS_SECONDS = 5.0

_WATCH = 'groups=$(tail -n 1); [ "$groups" = done ] || exec "$PYTHON" -P -m "$MODULE" $1 $groups'


class Watcher:
    """A shell that kills our programs if we end without dismissing it, as after kill -9.

    It reads a pipe, which the system closes however we end. The last line lists the process groups
    to kill. Python starts only then, and until then `pkill -f tuner` does not match it.
    """

    def __init__(self, id_prefix: str) -> None:
        """It also kills each process whose tree's id starts with `id_prefix`.

        Then it removes the temporary folders that are named with FOLDER_PREFIX and `id_prefix`.
        """
        env = os.environ | {"PYTHON": sys.executable, "MODULE": __name__}
        env["PYTHONPATH"] = os.pathsep.join(map(os.path.abspath, sys.path))
        env["PATH"] = os.pathsep.join([os.defpath, *os.get_exec_path()])
        env.pop(TREE_ID_VARIABLE, None)
        self._process = subprocess.Popen(
            ["/bin/sh", "-c", _WATCH, "watcher", id_prefix],
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            cwd="/",
            env=env,
            start_new_session=True,
        )
        assert self._process.stdin is not None
        self.pipe = self._process.stdin

    def watch(self, groups: Iterable[int]) -> None:
        """Replace the list of process groups."""
        self._tell(" ".join(map(str, groups)))

    def dismiss(self) -> None:
        """End it, and have it kill nothing."""
        self._tell("done")
        self.pipe.close()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(DISMISS_SECONDS)

    def _tell(self, line: str) -> None:
        with suppress(BrokenPipeError):
            self.pipe.write(f"{line}\n".encode())


def kill_group(leader: int, *, is_running: bool = True) -> None:
    """Kill a process group and, if its leader still runs, all of the leader's descendants."""
    descendants = []
    if is_running:
        with suppress(psutil.Error, OSError):
            descendants = psutil.Process(leader).children(recursive=True)
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(leader, signal.SIGKILL)
    for descendant in descendants:
        with suppress(psutil.Error, OSError):
            descendant.kill()


def kill_session(leader: int) -> None:
    """Kill every process in a session but its leader, also those whose parents have ended."""
    for pid in psutil.pids():
        with suppress(ProcessLookupError, PermissionError):
            if pid != leader and os.getsid(pid) == leader:
                os.kill(pid, signal.SIGKILL)


def kill_by_tree_id(
    is_leftover: Callable[[str], bool], started_since: float = 0, spared: int | None = None
) -> int:
    """Kill each process whose tree's id passes the test, and return how many there were."""
    killed = 0
    for process in psutil.process_iter():
        with suppress(psutil.Error, OSError):
            is_new = process.create_time() >= started_since and process.pid != spared
            if is_new and is_leftover(process.environ().get(TREE_ID_VARIABLE, "")):
                process.kill()
                killed += 1
    return killed


def _kill_all(id_prefix: str, *groups: str) -> None:
    for group in groups:
        kill_group(int(group))
    for _ in range(MAX_SWEEPS):
        if not kill_by_tree_id(lambda tree_id: tree_id.startswith(id_prefix)):
            break
    for folder in Path(tempfile.gettempdir()).glob(f"{FOLDER_PREFIX}{id_prefix}*"):
        shutil.rmtree(folder, ignore_errors=True)


if __name__ == "__main__":
    _kill_all(*sys.argv[1:])
