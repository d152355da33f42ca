"""Refuse a bot's commands where a placeholder is unknown, or a value would not reach the bot."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import product, starmap
from pathlib import Path

from tuner.core.errors import InputError, unknown
from tuner.core.params import SWITCH, Param
from tuner.external.bots.markers.tokens import TYPED
from tuner.external.bots.recipes import names_path
from tuner.external.bots.spec import CommandSpec
from tuner.external.process.templates import (
    placeholders,
)
from tuner.project import rules
from tuner.project.rules import language_of

RESERVED = ("params_file", "source", "program")
"""The placeholders that are not parameters. Nor is {dir}, unless a parameter has that name."""
_WORKSPACE_FILES = ("Cargo.toml", "go.mod", "go.work", "package.json")
"""The build files that their tools also find in the folders above."""


def used_names(name: str, key: str, words: list[str], params: Mapping[str, Param]) -> set[str]:
    """Return the parameters and reserved names in these words' placeholders. Refuse any other."""
    used = set()
    for placeholder in placeholders(words):
        target, _, form = placeholder.partition(":")
        if target not in params and target not in (*RESERVED, "dir"):
            error = unknown(
                "placeholder", target, [*params, *RESERVED, "dir"], f"in {name}'s {key}"
            )
            raise InputError(
                f"{error} Declare {target} under [params], "
                f"or write {{{{{placeholder}}}}} for plain braces."
            )
        if form and (form != "d" or target not in params or params[target].choices != SWITCH):
            raise InputError(
                f"{{{placeholder}}} in {name}'s {key}: the only format is :d, "
                "which writes a switch as 1 or 0."
            )
        used.add(target)
    return used


def checked_env(name: str, env: Mapping[str, str]) -> tuple[tuple[str, str], ...]:
    for key, value in env.items():
        if not re.fullmatch(r"[A-Za-z_]\w*", key, re.ASCII) or "\0" in value:
            raise InputError(
                f"{name} cannot set the variable {key!r}: "
                "use letters, digits and underscores in its name, and text as its value."
            )
    return tuple(env.items())


def checked_file_name(name: str, file_name: str | None) -> str | None:
    if file_name is not None and (file_name in ("", ".", "..") or re.search("[/\0]", file_name)):
        raise InputError(f'The params_file of {name} takes a plain name, such as "params.json".')
    return file_name


def check_files_are_used(
    name: str, spec: CommandSpec, in_run: set[str], in_build: set[str]
) -> None:
    """Refuse a {source} or {program} that nothing provides."""
    if "source" in in_run | in_build and spec.sources is None:
        raise InputError(f'{name} uses {{source}} but names none. Add a line: source = "bot.cpp"')
    if "source" in in_run | in_build and spec.main is None:
        raise InputError(
            f"{name} uses {{source}}, which stands for a single file. Name the file itself: "
            "with several sources, the commands run in the candidate's copy of the project."
        )
    if "program" in in_run and not spec.build:
        raise InputError(
            f"{name} runs {{program}}, which nothing builds. "
            'Add a line such as: build = "g++ -O2 {source} -o {program}"'
        )


def check_sources_are_built(name: str, spec: CommandSpec, recipes: str) -> None:
    """Refuse sources outside the folder in which the build runs, unless something leads there.

    The build would compile that folder's own code, and the player would be another's twin.
    """
    if spec.sources is None or "source" in placeholders(spec.build):
        return
    home, files = spec.sources.home, spec.sources.project.files
    contents = {os.path.normpath(f"{home}/{file}"): content for file, content in files.items()}
    outside = {Path(path) for path in contents if not path.startswith(f"{spec.folder}/")}
    if not outside:
        return
    texts = [(spec.folder, recipes)]
    for file, content in contents.items():
        if Path(file) not in outside:
            texts.append((Path(file).parent, content.decode(errors="replace")))

    def is_named(place: Path) -> bool:
        original = spec.base.original(str(place))
        if not spec.folder.is_relative_to(place):
            spellings = ((text, os.path.relpath(place, folder)) for folder, text in texts)
            return names_path(recipes, original) or any(starmap(names_path, spellings))
        words = {word.rstrip("/") for word in re.findall(r"[^\s=\"']+", recipes)}
        is_workspace = any((place / file).is_file() for file in _WORKSPACE_FILES)
        return is_workspace or not words.isdisjoint({original, os.path.relpath(place, spec.folder)})

    if any(map(is_named, {up for path in outside for up in (path, *path.parents)})):
        return
    example = os.path.relpath(os.path.commonpath(list(outside)), spec.folder)
    raise InputError(
        f"The source of {name} lies in {example}, but its build runs in the study's folder, and "
        "neither the command nor a build file there names it. So other code would play. Let "
        "build and run name that project, as in `make -C ../base` and `{dir}/../base/bot`."
    )


def check_params_used(
    name: str, spec: CommandSpec, params: Mapping[str, Param], used: set[str]
) -> None:
    """Refuse a parameter whose value would never reach the bot, or not fit its constant."""
    markers = defaultdict(list)
    for marker in spec.sources.project.markers if spec.sources else ():
        markers[marker.param.name].append(marker)
    for key, param in params.items():
        if key in RESERVED:
            raise InputError(f"{key} is a reserved placeholder. Rename that parameter of {name}.")
        if any("\0" in str(choice) for choice in param.choices):
            raise InputError(f"A choice of {key} holds a NUL character. Remove it.")
        if key in markers:
            fractions = (0.5,) if param.kind == "float" and param.low < param.high else ()
            fractions = () if markers[key][0].request.is_scale else fractions
            values = param.choices or (param.default, param.low, param.high, *fractions)
            for marker, value in product(markers[key], values):
                marker.as_source(value)
        if key in used or "params_file" in used or spec.fixed_file:
            continue
        if key not in markers:
            near = [other for other in markers if other.casefold() == key.casefold()]
            raise InputError(
                f"The parameter {key} never reaches {name}. Put {{{key}}} into its run command "
                "or env table, pass {params_file}, or mark the constant in its source."
                + (f" The marked constant is spelled {near[0]}." if near else "")
            )
        if spec.main and not spec.build and not _runs_source(spec, used):
            raise InputError(
                f"The parameter {key} never reaches {name}: its run command does not name the "
                "source. Write {source} there, or add the build command that reads it."
            )
        if markers[key][0].language in TYPED and not spec.build and _runs_old_build(spec):
            raise InputError(
                f"The parameter {key} never reaches {name}: its run command starts a program that "
                'is compiled already. Add the command that compiles it, such as build = "make".'
            )


def _runs_source(spec: CommandSpec, used: set[str]) -> bool:
    """Return whether the run command names the one source file, or the candidate's folder."""
    assert spec.main is not None
    is_named = any(spec.main.name in word or spec.main.stem == word for word in spec.run)
    return is_named or not used.isdisjoint({"source", "dir"})


def _runs_old_build(spec: CommandSpec) -> bool:
    """Return whether the run command starts compiled code of the project, and names no source."""
    words = spec.run_paths
    if "source" in placeholders(words) or any(language_of(word) in TYPED for word in words):
        return False
    program = spec.folder / words[0]
    if "/" in spec.run[0] and program.is_relative_to(spec.folder) and os.path.isfile(program):
        with program.open("rb") as file:
            return rules.is_native(file.read(4))
    return program.name == "java"


def check_options_differ(name: str, options: Iterable[str]) -> None:
    seen = set()
    for option in options:
        if option.casefold() in seen:
            raise InputError(
                f"{name} sets the option {option!r} twice. Keep it under options or under [params]."
            )
        seen.add(option.casefold())
