"""Tell the modules that an agent imports from its own folders from installed libraries."""

import sys
from collections.abc import Sequence
from functools import lru_cache
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType


class ImportWatcher:
    """Notes what an agent imports, as a finder on `sys.meta_path`."""

    def __init__(self, library_folders: Sequence[str]) -> None:
        self.libraries: list[str] = []
        """The names of the installed modules that it asked for."""
        self.files: list[Path] = []
        """The files of its local modules."""
        self._library_folders = set(map(Path, library_folders))
        self._local_names: set[str] = set()
        sys.meta_path.insert(sys.meta_path.index(PathFinder), self)

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        package = name.rpartition(".")[0]
        if (spec := PathFinder.find_spec(name, path)) is None:
            return None
        if not (package in self._local_names if package else self._is_local(spec)):
            self.libraries.append(name)
            return spec
        self._local_names.add(name)
        if isinstance(spec.loader, SourceFileLoader):
            self.files.append(Path(spec.loader.path))
            spec.loader = _Loader(name, spec.loader.path)
        return spec

    def _is_local(self, spec: ModuleSpec) -> bool:
        places = spec.submodule_search_locations or [spec.origin or ""]
        return self._library_folders.isdisjoint(Path(place).absolute().parent for place in places)


class _Loader(SourceFileLoader):
    """Uses no .pyc file, which cannot tell apart two frozen files of equal size and date."""

    def get_code(self, fullname: str) -> CodeType:
        return compiled(Path(self.path))


def compiled(path: Path) -> CodeType:
    """Return a file's code, compiled once for each content."""
    return _compile(path.read_bytes(), str(path))


@lru_cache(maxsize=256)
def _compile(source: bytes, path: str) -> CodeType:
    return compile(source, path, "exec", dont_inherit=True)
