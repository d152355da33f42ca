"""Find the programs that have no build file, by the source in which each starts."""

import re
import shlex
from collections.abc import Iterator
from pathlib import PurePath

from tuner.project.rules import language_of
from tuner.study.config.layouts.folder import FoundBot, ProjectFolder, as_source, folder_of, joined

_COMPILERS = {
    "c": "gcc -O2 {source}%s -o {program} -lm",
    "cpp": "g++ -O2 -std=c++20 -pthread {source}%s -o {program}",
    "rust": "rustc -O --edition 2021 {source}%s -o {program}",
    "go": "go build -o {program} {source}%s",
}
"""Each language's command. `%s` is the place for further files."""
_UNITS = {"c": (".c",), "cpp": (".cc", ".cpp", ".cxx"), "rust": (), "go": (".go",)}
"""The endings of the files that the compiler must be given."""
_MAIN = re.compile(r"(?m)^[ \t]*(?:(?:pub fn|fn|func|int|void|auto|signed|int32_t)\s+)?main\s*\(")
_INTERPRETERS = {"python": "python3", "javascript": "node"}
_STARTS_SCRIPT = re.compile(
    r"__name__\s*==\s*.__main__|\binput\(|\bstdin\b|\breadline\b|\bdef agent\(|(?m:^while True:)"
)


def java_bots(project: ProjectFolder) -> Iterator[FoundBot]:
    for file in project.code("java"):
        text = project.text(file)
        if not (main := re.search(r"\bstatic\s+(?:public\s+)?void\s+main\s*\(", text)):
            continue
        classes = re.findall(r"(?m)^(?:\w+ )*class\s+(\w+)", text[: main.start()])
        name = classes[-1] if classes else PurePath(file).stem
        package = re.search(r"(?m)^\s*package\s+([\w.]+)", text)
        parts = package[1].split(".") if package else []
        root = folder_of(file)
        if parts and PurePath(root).match("/".join(parts)):
            root = joined(root, *[".."] * len(parts))
        build = f"javac -encoding UTF-8 -d {{program}} {shlex.join(['-sourcepath', root, file])}"
        source = as_source(project.code("java", under=root), root)
        yield FoundBot(
            name, file, source, build, f"java -cp {{program}} {'.'.join([*parts, name])}"
        )


def compiled_bots(project: ProjectFolder) -> Iterator[FoundBot]:
    for language, command in _COMPILERS.items():
        files = project.code(language)
        mains = [path for path in files if _MAIN.search(project.text(path))]
        units = [path for path in files if path.endswith(_UNITS[language]) and path not in mains]
        for file in mains:
            folder = folder_of(file)
            near = [path for path in units if folder_of(path) == folder]
            if language != "go" and len(mains) == 1:
                near = [path for path in units if PurePath(path).is_relative_to(folder)]
            text = "\n".join(map(project.text, (file, *near)))
            included = {PurePath(name).name for name in re.findall(r'#\s*include\s*"(.*)"', text)}
            others = [
                f" {shlex.quote(path)}" for path in near if PurePath(path).name not in included
            ]
            yield FoundBot(PurePath(file).stem, file, file, command % "".join(others), "{program}")


def script_bots(project: ProjectFolder) -> Iterator[FoundBot]:
    scripts = project.code(*_INTERPRETERS)
    for file in scripts:
        path = PurePath(file)
        is_named_main = path.stem.lower() in ("main", "__main__", "mybot", "bot")
        if not (is_named_main or len(scripts) == 1 or _STARTS_SCRIPT.search(project.text(file))):
            continue
        package = path.parent if path.name == "__main__.py" else path
        while package.parent.name and joined(str(package.parent), "__init__.py") in project.files:
            package = package.parent
        if package == path or not package.name:
            yield FoundBot(
                path.stem, file, file, None, f"{_INTERPRETERS[language_of(file)]} {{source}}"
            )
            continue
        parts = path.relative_to(package.parent).with_suffix("").parts
        run = f"python3 -m {shlex.quote('.'.join(parts).removesuffix('.__main__'))}"
        if package.parent.name:
            run = f"PYTHONPATH={shlex.quote(str(package.parent))} {run}"
        if path.name == "__main__.py":
            yield FoundBot("main", str(package), str(package), None, run)
        else:
            yield FoundBot(path.stem, file, str(package), None, run)
