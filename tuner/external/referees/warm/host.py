"""Compile and start the JVM that hosts a referee, and let each of its games pass for a program."""

import os
import subprocess
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Self

from tuner.external.process.pipes import POLL_SECONDS, STDERR_TAIL, Capture, wait_for
from tuner.external.process.run import run_program
from tuner.external.process.tree import Interrupted, Launch, ProcessTree
from tuner.external.referees.command import RefereeCommand
from tuner.external.referees.warm.java import CannotHost, parse_java
from tuner.project import cache

SOURCES = sorted(Path(__file__).parent.glob("*.java"))
COMPILER = ("-m", "jdk.compiler/com.sun.tools.javac.Main", "-source", "11", "-target", "11")
"""The options with which `java` runs its own compiler, for classes that later versions run too."""
HOST_FLAGS = (
    "-Xmn128m",  # The same room for young objects on any machine, so few collections in a game.
    "-XX:MetaspaceSize=256m",  # New classes start no full collection in a game.
    "-XX:SoftRefLRUPolicyMSPerMB=0",  # Libraries' caches let go of earlier games.
    "-XX:-UsePerfData",  # A killed host leaves no file behind.
    # Log4j, which CodinGame's engine uses, would set itself up for each game, and keep them all.
    "-DLog4jContextSelector=org.apache.logging.log4j.core.selector.BasicContextSelector",
)
"""The referee's own options come later, and so overrule these."""
START_SECONDS = 60.0


class HostCommand:
    """The command that starts hosts for one referee."""

    def __init__(self, referee: RefereeCommand, folder: Path) -> None:
        """Compile the host, unless the cache has it. Raises CannotHost."""
        java = parse_java(referee, folder)
        program = Launch(referee.words[:1], referee.env, folder)
        key = [source.read_bytes() for source in SOURCES]
        self._classes = cache.Lease(cache.get_or_create(key, lambda out: _compile(program, out)))
        class_path = f"{self._classes.folder}:{java.class_path}"
        options = (*HOST_FLAGS, *java.options, "-cp", class_path, "tuner.Host", java.main_class)
        self.launch = program._replace(argv=(*program.argv, *options))
        self.replaced_words = java.length
        """How many words at the start of the referee's command it stands for."""


def _compile(java: Launch, output: Path) -> None:
    argv = (*java.argv, *COMPILER, "-nowarn", "-d", str(output), *map(str, SOURCES))
    finished = run_program(java._replace(argv=argv), START_SECONDS)
    if finished.status != 0:
        printed = _last_words(finished.stdout.decode(errors="replace") + finished.stderr_tail)
        raise CannotHost(f"its host needs a JDK, 11 or later, and did not compile ({printed})")


def _last_words(printed: str) -> str:
    return " ".join(printed.split())[-300:] or "it printed nothing"


class Host:
    """A JVM that plays one game after another. Host.java says what it is asked, and replies.

    From `start` to `close` it is a `Running` program, whose exit is the end of that game.
    """

    def __init__(self, command: HostCommand, stdin: int) -> None:
        """Start the JVM, with the kind of input that its games need."""
        self.games = 0
        self.has_paused = False
        """Whether the latest game stood still for so long that a bot may have lost its turn."""
        self._is_ended = False
        self._command = command
        self._status: int | None = None
        with ExitStack() as theirs, ExitStack() as ours:
            their_requests, requests = os.pipe()
            theirs.callback(os.close, their_requests)
            self._requests = ours.enter_context(os.fdopen(requests, "wb", 0))
            replies, their_replies = os.pipe()
            theirs.callback(os.close, their_replies)
            self._replies = Capture(ours.enter_context(os.fdopen(replies, "rb", 0)), 0, STDERR_TAIL)
            fds = (their_requests, their_replies)
            argv = (*command.launch.argv, *(f"/dev/fd/{fd}" for fd in fds))
            self._tree = ProcessTree(command.launch._replace(argv=argv), stdin=stdin, pass_fds=fds)
            self._pipes = ours.pop_all()
        jvm = self._tree.process
        self.stdin, self.stdout, self.stderr = jvm.stdin, jvm.stdout, jvm.stderr

    def start(self, launch: Launch, *, stdin: int) -> Self:
        """Start the game that this command would play. Raises CannotHost, and Interrupted."""
        arguments = launch.argv[self._command.replaced_words :]
        self.games += 1
        self.has_paused, self._status = False, None
        self._replies.kept.clear()
        Capture(self.stdout, 0, STDERR_TAIL).drain()  # What the last game left unread.
        stderr = Capture(self.stderr, 0, STDERR_TAIL)
        stderr.drain()
        with suppress(BrokenPipeError):
            words = (str(len(arguments)), *arguments)
            self._requests.write(b"".join(os.fsencode(word) + b"\0" for word in words))
        deadline = time.monotonic() + START_SECONDS
        while not self._replies.kept and self._replies.open and time.monotonic() < deadline:
            wait_for([self._replies.fd], [], POLL_SECONDS)
            self._replies.read()
        if self.interrupted:
            raise Interrupted
        if not self._replies.kept:
            stderr.drain()
            raise CannotHost(f"its host did not start ({_last_words(stderr.tail_text())})")
        return self

    @property
    def is_ready(self) -> bool:
        """Return whether it can play another game."""
        return not self.interrupted and self._tree.process.poll() is None

    @property
    def process(self) -> Self:
        return self

    @property
    def interrupted(self) -> bool:
        return self._tree.interrupted

    def exit_fds(self) -> list[int]:
        return [os.dup(self._replies.fd)]

    def poll(self) -> int | None:
        """Return the game's exit status, which is the JVM's if the game has ended that."""
        if self._status is None:
            self._replies.drain()
            replies = self._replies.kept
            self.has_paused |= b"paused" in replies
            if b"ended" in replies and replies.endswith(b"\n"):
                self._status = int(replies.split()[-1])
            else:
                self._status = self._tree.process.poll()
        return self._status

    def wait(self, timeout: float) -> int:
        deadline = time.monotonic() + timeout
        while (status := self.poll()) is None:
            if (left := deadline - time.monotonic()) <= 0:
                raise subprocess.TimeoutExpired("java", timeout)
            wait_for([self._replies.fd], [], left)
        return status

    def close(self, *, sweep: bool) -> None:
        """Kill what the game has left running: its bots, and the JVM unless the game is over."""
        if self.poll() is None or not self.is_ready:
            self.end()
        else:
            self._tree.kill_offspring()

    def end(self) -> None:
        """Kill the JVM and all that it started."""
        if not self._is_ended:
            self._is_ended = True
            self._tree.close(sweep=True)
            self._pipes.close()
