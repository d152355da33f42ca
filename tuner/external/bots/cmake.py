"""Carry the settings that CMake remembers in the user's build folder over to a copy."""

import os
import re
from collections.abc import Iterator

from tuner.external.bots.recipes import names_path, recipe_text
from tuner.external.bots.spec import CommandSpec
from tuner.external.process.templates import Words
from tuner.project import rules
from tuner.project.checkout import Checkout

_FOLDER = re.compile(r"^CMAKE_(CACHEFILE_DIR|HOME_DIRECTORY):INTERNAL=(.*)$", re.MULTILINE)


def move_settings(copy: Checkout, spec: CommandSpec) -> Iterator[Words]:
    """Point each stored CMakeCache.txt at the copy, and yield the commands that must come first.

    The rest of a build folder is not stored. So one that the build only uses, as in
    `cmake --build build`, has to be generated from its settings.
    """
    for path in copy.manifest.files:
        if rules.name_of(path) != rules.CMAKE_SETTINGS:
            continue
        file = copy.place(path)
        text = file.read_text(errors="surrogateescape")
        if len(old := dict(_FOLDER.findall(text))) < 2:
            continue
        project = os.path.relpath(old["HOME_DIRECTORY"], old["CACHEFILE_DIR"])
        new = {
            old["CACHEFILE_DIR"]: str(file.parent),
            old["HOME_DIRECTORY"]: os.path.normpath(file.parent / project),
        }
        either = "|".join(map(re.escape, sorted(new, key=len, reverse=True)))
        text = re.sub(rf"(?:{either})(?![\w.-])", lambda found: new[found[0]], text)  # noqa: B023
        file.write_text(text, errors="surrogateescape")
        folder, recipe = os.path.dirname(path) or ".", recipe_text(spec.base, spec.build)  # noqa: PTH120
        is_used = folder == "." or names_path(recipe, folder)
        if is_used and not re.search(r"\bcmake\b[^&;\n]*\s(?:-B|\.\.)", " ".join(spec.build)):
            yield "cmake", folder
