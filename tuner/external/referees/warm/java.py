"""Split a referee's `java` command into what starts the JVM and what belongs to one game."""

import os
import re
import zipfile
from pathlib import Path
from typing import NamedTuple

from tuner.external.process.templates import Words, placeholders
from tuner.external.referees.command import RefereeCommand
from tuner.external.referees.rule_files import CLASS_PATH_OPTIONS

QUICK_START_FLAGS = {
    "-XX:TieredStopAtLevel=1": r"TieredStopAtLevel|-Xint|-XX:-TieredCompilation",
    "-XX:+UseSerialGC": r"-XX:\+Use\w+GC",
    "-Xshare:auto": r"-Xshare",
}
"""Flags that start Java sooner. Each is left out where the command has one that matches."""
OPTION_VARIABLES = ("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS")

_TAKES_VALUE = re.compile(r"--(?:add-(?:opens|exports|reads|modules)|enable-native-access)")
_PLAIN_OPTION = re.compile(
    rf"-[DX].*|{_TAKES_VALUE.pattern}=.*|-(?:ea|da|enableassertions|disableassertions)(?::.*)?"
    r"|-server|--(?:enable-preview|(?:illegal-access|sun-misc-unsafe-memory-access)=.*)",
    re.DOTALL,
)
"""Matches the options that mean the same for a host. Agents and modules do not."""


class CannotHost(Exception):
    """No host can play this referee's games. The message is a clause that says why."""


class JavaCommand(NamedTuple):
    """A plain `java -jar` or `java -cp` command, up to the arguments of a game."""

    options: Words
    class_path: str
    main_class: str
    length: int
    """The number of the command's words that it stands for."""


def is_java(command: RefereeCommand) -> bool:
    return Path(command.words[0]).name == "java"


def missing_flags(text: str) -> list[str]:
    """Return the quick-start flags on which the text, a command or its options, is silent."""
    return [flag for flag, pattern in QUICK_START_FLAGS.items() if not re.search(pattern, text)]


def parse_java(command: RefereeCommand, folder: Path) -> JavaCommand:
    """Read the command as Java's launcher does, and add quick-start flags. Raises CannotHost."""
    env = {**os.environ, **command.env}
    class_path, is_jar, options = env.get("CLASSPATH", "."), False, []
    rest = list(command.words[1:])
    while rest and rest[0].startswith(("-", "@")):
        word = rest.pop(0)
        if word == "-jar":
            is_jar = True
        elif word in CLASS_PATH_OPTIONS and rest:
            class_path = rest.pop(0)
        elif word.startswith("--class-path="):
            class_path = word.partition("=")[2]
        elif _TAKES_VALUE.fullmatch(word) and rest:
            options += [word, rest.pop(0)]
        elif _PLAIN_OPTION.fullmatch(word):
            options.append(word)
        else:
            raise CannotHost(f"its command has the option {word}")
    if not rest or rest[0].endswith(".java"):
        raise CannotHost("its command names no jar or class")
    main_class = rest.pop(0)
    length = len(command.words) - len(rest)
    if names := placeholders([*command.words[:length], *command.env.values()]):
        raise CannotHost(f"its command gives {{{names[0]}}} to Java itself")
    if is_jar:
        class_path = main_class
        main_class, more_options = _read_manifest(folder / class_path)
        options += more_options
    given = " ".join([*options, *(env.get(name, "") for name in OPTION_VARIABLES)])
    return JavaCommand((*missing_flags(given), *options), class_path, main_class, length)


def _read_manifest(jar: Path) -> tuple[str, list[str]]:
    """Return a jar's main class, and as options what else `java -jar` takes from its manifest."""
    try:
        with zipfile.ZipFile(jar) as archive:
            text = archive.read("META-INF/MANIFEST.MF").decode(errors="replace")
    except (OSError, KeyError, zipfile.BadZipFile) as error:
        raise CannotHost(f"the manifest of {jar.name} cannot be read ({error})") from None
    text = re.sub(r"\r?\n ", "", text)  # A long line goes on after a space.
    entries = {name.lower(): value for name, value in re.findall(r"([\w-]+): *(.*\S)", text)}
    if "main-class" not in entries or "launcher-agent" in entries:
        raise CannotHost(f"{jar.name} does not start with a main class")
    return entries["main-class"], [
        f"--{name}={package}=ALL-UNNAMED"
        for name in ("add-opens", "add-exports")
        for package in entries.get(name, "").split()
    ]
