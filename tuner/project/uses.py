"""Find what a bot uses beyond the files of its id: guesses that can only add to a manifest."""

import glob
import os
import re
import shutil
import sys
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from tuner.core.files import names_in
from tuner.project import mentions, references, rules, surroundings
from tuner.project.needs import MAX_SEARCHED_BYTES, IdFiles
from tuner.project.references import Reach
from tuner.project.walk import is_held_back, matching, with_progress

_TUNER = Path(__file__).resolve().parents[1]
_WITH_PLACEHOLDER = re.compile(r"\S*(?<!\$)\{\S*")


class Uses:
    """All that the study names or the code seems to read. Paths are real and absolute."""

    def __init__(self, found: IdFiles) -> None:
        self._found, self._tree, self._needs = found, found.tree, found.needs
        self.used = found.mentioned | found.secrets
        self.named = found.required | found.secrets
        """The files that the study names one by one, and those that they include."""
        self.named_folders: tuple[str, ...] = ()
        """The folders that the commands name, each with a slash at its end."""
        self.spare: set[str] = set()
        """Files that are worth storing, though nothing names them."""
        self.near = [found.folder]
        """The folders that are stored whole."""
        self.unstorable: set[str] = set()
        """Hidden files and crowded folders that only the code names."""
        self.absolute: set[str] = set()
        """The files that the bot reaches without passing through its copy."""
        self.folders: set[str] = set()
        """Folders that the copy must have, even if empty."""
        self.programs: dict[str, str] = {}
        self.python_path: list[str] = []
        self._keys = set(found.keys)
        self._spelled_folders: set[Path] = set()
        self._budget = MAX_SEARCHED_BYTES
        self._reading = cache(lambda path: mentions.reading_part(path, found.text(path)))
        self._code: list[str] = []

        listed = set(self._tree.files)
        self._add_near(surroundings.workspace_of(found.origin))
        self._add_named()
        self._add_unmoved()
        self._add_program()
        self._add_linked_packages()
        for path in filter(rules.is_source, sorted(found.mentioned)):
            self._add_above(path)
        editable = self._editable_folders()
        done: set[str] = set()
        while True:
            self._search(sorted(self.used - done))
            done |= self.used
            self._add_held_back()
            self._add_editable(editable)
            others = found.index_of(self._tree.files - listed - self.used - found.not_own)
            self.used |= others.take(self._keys)
            if self.used == done:
                break
        self._add_unseen()

    def read_by_code(self, paths: Iterable[str]) -> set[str]:
        """Return the files that the code mentions outside comments, other than to write them."""
        index, found = self._found.index_of(paths), set()
        for words in self._needs.commands:
            found |= index.take(mentions.in_command(words).keys)
        if not index.files:
            return found
        for path in self._code:
            found |= index.take(mentions.in_file(path, self._reading(path), index.data_names).keys)
        return found

    def _is_spelled(self, name: str) -> bool:
        """Return whether the code holds a name outside comments, other than to write that file."""
        return any(
            mentions.spells(self._found.text(path), name)
            and mentions.spells(self._reading(path), name)
            for path in self._code
        )

    def _add_near(self, folder: Path) -> None:
        folder = self._found.locate(str(folder).removeprefix(self._needs.root))
        if folder not in self.near and not self._is_common(folder):
            self.near.append(folder)
            self.folders.add(str(folder))
            self._tree.walk(folder)

    def _is_common(self, folder: Path) -> bool:
        return rules.is_common_folder(Path(str(folder).removeprefix(self._needs.root) or "/"))

    def _add_named(self) -> None:
        """Add what the commands name, also if it is hidden, secret, in logs or above the folder."""
        chosen = (piece for word in self._chosen() for piece in references.path_pieces(word))
        for piece in (*self._found.named_paths(), *(p for p in chosen if p[0] not in "/~")):
            real = self._tree.follow(self._found.locate(os.path.expanduser(piece)))
            if real is None or rules.NEVER_STORED.match_file(real.name):
                continue
            if real.is_file():
                is_game_input = self._found.relative(str(real)) in self._found.referee_output
                if not rules.is_output(real.name) and not is_game_input:
                    self.named.add(str(real))
            elif self._found.folder.is_relative_to(real):
                self._add_near(real)
            elif not real.is_dir():  # A pipe or a socket, which only a link can stand for.
                self.used.add(str(real))
                self.unstorable.add(str(real))
            elif not self._is_common(real):
                self._tree.walk(real)
                self.folders.add(str(real))
                self.named_folders += (f"{real}/",)
                is_output = rules.is_output(real.name)
                (self.spare if is_output else self.used).update(self._tree.files_in(real))
        self.used |= self.named

    def _chosen(self) -> Iterator[str]:
        """Yield the parameters' texts, alone and within the commands' words."""
        words = [word for words in self._needs.commands for word in words]
        for name, text in self._needs.choices:
            yield text
            yield from (w.replace(f"{{{name}}}", text) for w in words if f"{{{name}}}" in w)

    def _add_unmoved(self) -> None:
        """Note the absolute paths in commands and values that will not be pointed at the copy.

        Those are the ones that a shell works out, and those that a parameter fills in.
        """
        texts = list(self._chosen())
        for word in (word for words in self._needs.commands for word in words):
            rest = _WITH_PLACEHOLDER.sub(" ", word)
            for piece in sorted(references.path_pieces(word), key=len, reverse=True):
                if piece[0] in "/~" and os.path.exists(os.path.expanduser(piece)):
                    rest = rest.replace(piece, " ")
            texts.append(rest)
        self._add_absolute("command.sh", os.fsencode("\n".join(texts)))

    def _add_program(self) -> None:
        """Store the program that is the bot, also on the PATH. Pin it if a copy would not run."""
        if not (words := next(iter(self._needs.commands), ())) or not words[0]:
            return
        word = str(self._found.origin / words[0]) if "/" in words[0] else words[0]
        if not (program := surroundings.program_on_path(word, self._needs.search_path)):
            return
        real = self._found.locate(str(program.resolve())).resolve()
        is_installed = rules.is_installed(real, self._found.folder)
        if "/" in words[0] and not is_installed:
            return
        has_script = any(references.named_programs(("", *words[1:]), self._found.folder))
        if has_script or any("{source}" in word or "{program}" in word for word in words):
            if not is_installed:
                self.absolute.add(str(real))
        elif is_installed and (
            real.is_relative_to(self.near[-1]) or not surroundings.stands_alone(real)
        ):
            self.absolute.add(str(real))
            self._search([str(real)])
        else:
            self.programs[words[0]] = str(real)
            self.named.add(str(real))
            self.used.add(str(real))

    def _add_linked_packages(self) -> None:
        """Store the user's packages that `node_modules` links to, and link the rest one by one."""
        above = (f"{folder}/node_modules" for folder in self._found.folder.parents)
        self._tree.installed.update(filter(os.path.isdir, above))
        for folder in [path for path in self._tree.installed if path.endswith("/node_modules")]:
            entries = list(surroundings.packages_in(folder))
            targets = {e.path: Path(e.path).resolve() for e in entries if e.is_symlink()}
            for link, target in targets.items():
                target = self._found.locate(str(target).removeprefix(self._needs.root))
                if target.is_dir() and not rules.is_installed(target, self._found.folder):
                    self._tree.installed.discard(folder)
                    self._tree.installed.update(entry.path for entry in entries)
                    self._tree.links[link] = str(target)
                    self._tree.walk(target)
                    self.spare.update(self._tree.files_in(target))

    def _editable_folders(self) -> list[Path]:
        """Return the user's folders from which the bot's Python may import without being told."""
        words = next(iter(self._needs.commands), ())
        names = ["python3", *words[:1]] if not self._needs.is_loaded else [sys.executable]
        starts = [str(self._found.origin / name) if "/" in name else name for name in names if name]
        programs = filter(None, (shutil.which(s, path=self._needs.search_path) for s in starts))
        prefixes = [Path(program).parent.parent for program in programs][::-1]
        prefixes += [*map(Path, sorted(self._tree.installed)), Path.home() / ".local"]
        inherited = map(Path, os.environ.get("PYTHONPATH", "").split(os.pathsep))
        folders = [*filter(Path.is_absolute, inherited), *surroundings.editable_folders(prefixes)]
        folders = [path for path in folders if not rules.is_installed(path, self._found.origin)]
        return [self._found.locate(str(folder.resolve())) for folder in dict.fromkeys(folders)]

    def _add_editable(self, folders: list[Path]) -> None:
        for folder in folders:
            for name in names_in(folder):
                path, module = folder / name, name.removesuffix(".py")
                is_imported = f"module {module}" in self._keys and path != _TUNER
                if is_imported and (files := self._found.add_path(path)):
                    self.used.update(files)
                    if str(folder) not in self.python_path:
                        self.python_path.append(str(folder))

    def _search(self, paths: list[str]) -> None:
        """Read more files for what they include, mention, or name by an absolute path."""
        found = self._found
        paths = [
            path for path in paths if found.is_searched(path) or path in self.programs.values()
        ]
        for included in references.read_reached(map(Path, paths), Reach.ALL, found.text):
            if (real := self._tree.real_file(str(included))) and real not in self.used:
                self.used.add(real)
                self.named.add(real)
        for path in with_progress(paths, "Reading"):
            content, folder = found.text(path), path.rpartition("/")[0]
            if path not in found.searched and self._budget > 0:
                self._budget -= len(content)
                mentioned = mentions.in_file(path, content, {})
                self._keys |= mentioned.keys
                self.used |= found.add_outside(mentioned, folder)
            self._code.append(path)
            if path in self.named or rules.is_source(path) or b"\0" not in content[:1000]:
                self._add_absolute(path, content)

    def _add_absolute(self, path: str, content: bytes) -> None:
        """Note the user's files and folders that a text names by their absolute paths."""
        if rules.name_of(path) == rules.CMAKE_SETTINGS or not any(self._existing(content)):
            return
        for named in self._existing(mentions.reading_part(path, content)):
            real = named.resolve()
            if any(rules.is_installed(one, self._found.origin) for one in (named, real)):
                continue
            if rules.is_native(content) and (real.is_dir() or rules.is_source(real.name)):
                continue  # Its debugging information is full of those.
            if real.is_file() and not rules.is_output(real.name):
                self.absolute.add(str(named))
            elif real.is_dir() and len(real.parents) > 1 and not rules.is_common_folder(real):
                self._spelled_folders.add(real)

    def _existing(self, content: bytes) -> Iterator[Path]:
        """Yield what a text names by absolute paths. One may be a name's start, as in `net_%d`."""
        for text in mentions.absolute_paths(content):
            path = Path(os.path.normpath(os.path.expanduser(text)))
            if os.path.exists(path):
                yield path
            elif os.path.isdir(path.parent) and mentions.completes(content, path.name):
                is_users = not rules.is_installed(path, self._found.origin)
                if is_users and not rules.is_common_folder(path.parent):
                    yield from matching(path.parent, f"{glob.escape(path.name)}*")

    def _add_held_back(self) -> None:
        """Add the hidden files, secrets and contents of log folders that the code reads."""
        for path in sorted(self._tree.held_back - self.used - self._tree.folders):
            name = rules.name_of(path)
            if name in rules.BUILD_SETTINGS:
                self._add_build_settings(path)
            elif not is_held_back(path) and not os.path.islink(path):
                self._add_build_output(path)
            elif os.path.isdir(path):
                self._add_closed_folder(path)
            elif not rules.is_output(name) and self._is_spelled(name):
                self.used.add(path)
                self.unstorable.add(path)

    def _add_build_settings(self, path: str) -> None:
        self._tree.walk(Path(path))
        files = self._tree.files_in(path) if os.path.isdir(path) else [path]
        (self.used if self._needs.builds else self.spare).update(files)

    def _add_build_output(self, path: str) -> None:
        """Keep the settings that CMake remembers, and an object file that has no source."""
        if rules.name_of(path) == rules.CMAKE_SETTINGS:
            self.spare.add(path)
        elif os.path.isfile(settings := f"{path}/{rules.CMAKE_SETTINGS}"):
            self.spare.add(settings)
        elif path.endswith(".o") and rules.name_of(path) in self._keys:
            stem = f"module {rules.name_of(path).partition('.')[0]}"
            if not any(stem in mentions.keys_of(rules.name_of(file)) for file in self._tree.files):
                self.used.add(path)

    def _add_closed_folder(self, folder: str) -> None:
        """Add what the code reads in a hidden, secret or log folder that it names."""
        name = rules.name_of(folder)
        if rules.is_output(name):
            self.folders.add(folder)
        if not (readers := [p for p in self._code if mentions.spells(self._found.text(p), name)]):
            return
        before = set(self._tree.files)
        self._tree.walk(Path(folder))
        inside, self._tree.files = self._tree.files - before, before
        self.folders.update(p for p in self._tree.folders if f"{p}/".startswith(f"{folder}/"))
        index, keys = mentions.Index(), set()
        for path in inside:
            index.add(path, mentions.keys_of(rules.name_of(path)))
        for path in readers:
            keys |= mentions.in_file(path, self._reading(path), index.data_names).keys
        every_key = keys | self._keys
        names = {
            n for n in map(rules.name_of, inside) if n in every_key or f"part {n}" in every_key
        }
        names = set(filter(self._is_spelled, names))
        spelled, guessed = {p for p in inside if rules.name_of(p) in names}, index.take(keys)
        self.used |= spelled
        if rules.is_output(name):
            self.spare |= guessed
        else:
            self.used |= guessed
            self.unstorable |= spelled | guessed

    def _add_above(self, path: str) -> None:
        """Add what a source mentions or imports in the folders above that it works out."""
        if not mentions.levels_up(self._found.text(path)):
            return
        text = self._reading(path)
        imports = self._found.keys if b"sys.path" in text else set()
        keys = mentions.in_file(path, text, {}).keys
        for folder in Path(path).parent.parents[: mentions.levels_up(text)]:
            if Path.home().is_relative_to(folder) and folder != Path.home():
                break
            for name in names_in(folder):
                is_imported = f"module {name.removesuffix('.py')}" in imports
                if (
                    is_imported or name in keys or f"part {name}" in keys
                ) and folder / name != _TUNER:
                    self.used.update(set(self._found.add_path(folder / name)) - self._found.not_own)

    def _add_unseen(self) -> None:
        """Pin what the bot reads in a crowded folder, by an absolute path, or on the PATH."""
        for folder in self._tree.crowded:
            if f"part {rules.name_of(folder)}" in self._keys:
                self.used.add(folder)
                self.unstorable.add(folder)
        for spelled in sorted(self._spelled_folders):
            self._tree.walk(spelled)
            inside, index = self._tree.files_in(spelled), mentions.Index()
            for path in set(inside) - self._found.not_own:
                index.add(path, mentions.keys_of(path.removeprefix(f"{spelled}/")))
            is_all_read = not self._found.origin.is_relative_to(spelled) and not rules.is_output(
                spelled.name
            )
            self.absolute.update(index.take(self._keys) or (inside if is_all_read else ()))
        scripts = [path for path in self._code if rules.is_shell(path, self._found.text(path))]
        search_path = self._needs.search_path or os.environ.get("PATH", "")
        for folder in filter(os.path.isabs, search_path.split(os.pathsep) if scripts else ()):
            if not rules.is_installed(Path(f"{folder}/any"), self._found.origin):
                names = (name for name in names_in(folder) if f"part {name}" in self._keys)
                for name in names:
                    is_run = any(mentions.starts(self._reading(path), name) for path in scripts)
                    if is_run and (program := surroundings.program_on_path(name, search_path)):
                        self.absolute.add(str(program))
