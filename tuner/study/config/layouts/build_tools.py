"""Find the programs that Cargo, Go, make and CMake build, by reading their files."""

import re
import shlex
import tomllib
from collections.abc import Iterator, Mapping
from pathlib import PurePath

from tuner.external.bots.markers.tokens import TYPED
from tuner.project import rules
from tuner.study.config.layouts.folder import (
    FoundBot,
    ProjectFolder,
    as_source,
    folder_of,
    joined,
)

_VARIABLE = re.compile(r"\$[({]([\w.-]+)[)}]")
_MAKE_SETTING = re.compile(r"(?m)^[ \t]*(?:export |override )?(\w+)[ \t]*[:?]*=[ \t]*([^#\n]*)")
_MAKE_RULE = re.compile(
    r"(?m)^([^\s#:=][^#:=\n]*):(?!:?=)([^#\n]*)((?:\n(?:[\t#].*|if.*|else.*|endif.*|))*)"
)
_FOR_WINDOWS = re.compile(r"(?m)^ifeq.*Windows_NT.*\n(?:(?!else|endif).*\n)*")
_OUTPUT = re.compile(r"(?m)^(?!.*\s-c\s)[^#\n]*\s-o\s*([^\s;]+)")


def cargo_bots(project: ProjectFolder) -> Iterator[FoundBot]:
    for file in project.named("Cargo.toml"):
        try:
            manifest = tomllib.loads(project.text(file))
        except tomllib.TOMLDecodeError:
            continue
        crate = folder_of(file)
        names = [target.get("name") for target in manifest.get("bin", ())]
        if not names and joined(crate, "src/main.rs") in project.files:
            names.append(manifest.get("package", {}).get("name"))
        extra = project.code("rust", under=joined(crate, "src/bin"))
        names += [PurePath(path).stem for path in extra if folder_of(path).endswith("bin")]
        needs = [
            need for need in manifest.get("dependencies", {}).values() if isinstance(need, dict)
        ]
        crates = [crate, *(joined(crate, need["path"]) for need in needs if "path" in need)]
        sources = [path for one in crates for path in project.code("rust", under=one)]
        place = [] if crate == "." else ["--manifest-path", file]
        for name in dict.fromkeys(filter(None, names if sources else ())):
            build = ["cargo", "build", "--release", *place, "--target-dir", "target", "--bin", name]
            run = _in_copy(f"target/release/{name}")
            yield FoundBot(name, file, as_source(sources), shlex.join(build), run)


def go_bots(project: ProjectFolder) -> Iterator[FoundBot]:
    for file in project.named("go.mod"):
        module = folder_of(file)
        sources = project.code("go", under=module)
        mains = [path for path in sources if re.search(r"(?m)^func main\(", project.text(path))]
        for package in dict.fromkeys(map(folder_of, sorted(mains, key=lambda p: p.count("/")))):
            inside = PurePath(package).relative_to(module)
            place = "" if module == "." else f" -C {shlex.quote(module)}"
            build = (
                f"go build{place} -o {{program}} {shlex.quote(f'./{inside}'.removesuffix('/.'))}"
            )
            yield FoundBot(
                inside.name or "main", file, as_source(sources, module), build, "{program}"
            )


def make_bots(project: ProjectFolder) -> Iterator[FoundBot]:
    for file in project.named("Makefile", "makefile", "GNUmakefile"):
        folder, text = folder_of(file), project.text(file).replace("\\\n", " ")
        text = _FOR_WINDOWS.sub("", text)
        settings = {name: value.strip() for name, value in reversed(_MAKE_SETTING.findall(text))}
        targets: dict[str, tuple[str, str]] = {}
        for names, needs, recipe in _MAKE_RULE.findall(text):
            if "=" in needs:  # It sets a variable for these targets.
                continue
            for name in _expanded(names, settings).split():
                old_needs, old_recipe = targets.get(name, ("", ""))
                targets[name] = (f"{old_needs} {needs}", old_recipe + recipe)
        goals = [name for name in targets if not re.search(r"^\.[A-Za-z]|[%$]", name)]
        words = ["make"] if folder == "." else ["make", "-C", folder]
        program = _made_by(goals[0], targets, settings) if goals else None
        if not program and (goal := next((g for g in ("build", "all") if g in targets), None)):
            program = _made_by(goal, targets, settings)
            words.append(goal)
        if "EXE" in settings:  # As OpenBench asks. Its value often depends on the system.
            program = re.sub(r"\.exe$|\$.*", "", _expanded(settings["EXE"], settings)) or "engine"
            if (project.root / folder / program).is_dir():
                program += "-bot"
            words.append(f"EXE={program}")
        sources = project.code(*TYPED, under=folder)
        if program and sources:
            run = _in_copy(joined(folder, program))
            name = rules.name_of(program)
            yield FoundBot(name, file, as_source(sources, folder), shlex.join(words), run)


def _made_by(
    goal: str, targets: dict[str, tuple[str, str]], settings: Mapping[str, str]
) -> str | None:
    """Return the first program that a goal links, by its own recipe or those that it needs."""
    waiting, seen = [goal], set()
    while waiting:
        if (name := waiting.pop(0)) in seen or name not in targets or name.endswith(".o"):
            continue
        seen.add(name)
        needs, recipe = (_expanded(part, settings).replace("$@", name) for part in targets[name])
        for output in _OUTPUT.findall(recipe):
            if rules.suffix_of(program := _VARIABLE.sub("", output).strip("\"'")) in ("", ".out"):
                return program
        if not recipe.strip() and re.search(r"\.(?:o|c|cc|cpp)\b", needs):  # A built-in rule links.
            return name
        waiting += needs.split()
    return None


def cmake_bots(project: ProjectFolder) -> Iterator[FoundBot]:
    lists = project.named("CMakeLists.txt")
    if not lists:
        return
    top = min(lists, key=lambda path: path.count("/"))
    folder = folder_of(top)
    sources = project.code("c", "cpp", under=folder)
    settings = dict.fromkeys(("CMAKE_BINARY_DIR", "PROJECT_BINARY_DIR"), "/build")
    settings |= dict.fromkeys(("CMAKE_SOURCE_DIR", "PROJECT_SOURCE_DIR"), f"/{folder}")
    for file in sorted(lists, key=lambda path: path.count("/")):
        if not sources or not PurePath(file).is_relative_to(folder):
            continue
        text = re.sub("#.*", "", project.text(file)).replace('"', " ")
        inside = joined("/build", PurePath(file).parent.relative_to(folder).as_posix())
        for command, name, value in re.findall(r"(\w+)\s*\(\s*([^\s()]+)\s*([^\s()]*)", text):
            name = _expanded(name, settings)
            if command.lower() == "project":
                settings |= {"PROJECT_NAME": name, "CMAKE_PROJECT_NAME": name}
            elif command.lower() == "set":
                settings[name] = _expanded(value, settings)
            elif command.lower() == "add_executable" and "$" not in name:
                output = settings.get("CMAKE_RUNTIME_OUTPUT_DIRECTORY", ".")
                output = settings.get("EXECUTABLE_OUTPUT_PATH", output)
                steps = (
                    f"cmake -S {shlex.quote(folder)} -B build -DCMAKE_BUILD_TYPE=Release"
                    f" && cmake --build build --target {shlex.quote(name)}"
                )
                run = _in_copy(joined(inside, output, name).lstrip("/"))
                build = shlex.join(["sh", "-c", steps])
                yield FoundBot(name, top, as_source(sources, folder), build, run)


def _expanded(text: str, settings: Mapping[str, str]) -> str:
    """Fill in the variables that a build file sets, a few levels deep."""
    for _ in range(4):
        text = _VARIABLE.sub(lambda found: settings.get(found[1], found[0])[:500], text[:20_000])
    return text


def _in_copy(program: str) -> str:
    return "{dir}/" + shlex.quote(program)
