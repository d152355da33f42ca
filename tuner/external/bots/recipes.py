"""What a bot's build command and build files say, read as plain text."""

import re

from tuner.external.process.templates import Words
from tuner.project import rules
from tuner.project.checkout import Checkout

_RECIPE = re.compile(r"GNUmakefile|meson\.build|build\.\w+(?:\.kts)?|.*\.(?:mk|cmake|\w\wproj)")


def recipe_text(copy: Checkout, build: Words) -> str:
    """Return the build command, the project's build files and the scripts that they name."""
    files = [path for path, file in copy.manifest.files.items() if file.role != "far"]
    text = " ".join(build)
    for path in files:
        if (name := rules.name_of(path)) in rules.BUILD_FILES or _RECIPE.fullmatch(name):
            text += "\n" + copy.place(path).read_text(errors="replace")
    for path in files:
        if rules.suffix_of(path) in ("", ".sh", ".bash", ".py") and rules.name_of(path) in text:
            with copy.place(path).open(errors="replace") as file:
                if (start := file.read(2)) == "#!" or rules.suffix_of(path):
                    text += f"\n{start}{file.read()}"
    return text


def names_path(text: str, path: str) -> bool:
    """Return whether a text holds this path, or one within it."""
    return bool(re.search(rf"(?:(?<![\w.-])|(?<=-[A-Z])){re.escape(path)}(?![\w.-])", text))
