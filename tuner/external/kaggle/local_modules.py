"""A private set of the modules that an agent imports from its own folders."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType


class LocalModules:
    """Imports one seat's local modules afresh, and hides them while another seat plays.

    Installed libraries are imported once, and shared.
    """

    def __init__(self, agent_file: Path, packages: Sequence[str]) -> None:
        """`packages` are the folders of its PYTHONPATH, whose modules are local too."""
        # tuner may itself run from the user's folder, whose files are not the candidate's.
        users = [entry for entry in sys.path if Path(entry, agent_file.name).is_file()]
        libraries = [entry for entry in sys.path if entry not in users]
        packages = [entry for entry in packages if entry not in libraries]
        self._libraries = {Path(entry).absolute() for entry in libraries if entry}
        self._path = [*packages, *libraries, str(agent_file.parent)]  # Last, as Kaggle has it.
        self._names = _imported_from(users)
        self._modules: dict[str, ModuleType] = {}

    @contextmanager
    def in_use(self) -> Iterator[None]:
        usual_path, hidden = sys.path, self._take_out()
        try:
            sys.modules.update(self._modules)
            sys.path = self._path
            sys.meta_path.insert(sys.meta_path.index(PathFinder), self)
            yield
        finally:
            self._path, sys.path = sys.path, usual_path
            sys.meta_path[:] = [finder for finder in sys.meta_path if finder is not self]
            self._modules = self._take_out()
            sys.modules.update(hidden)

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        """Take over the import of the agent's local modules, as a finder on `sys.meta_path`."""
        package = name.rpartition(".")[0]
        if package and package not in self._names:
            return None
        spec = PathFinder.find_spec(name, path)
        if spec is None or not (package or self._is_local(spec)):
            return None
        self._names.add(name)
        if isinstance(spec.loader, SourceFileLoader):
            spec.loader = _Loader(name, spec.loader.path)
        return spec

    def _is_local(self, spec: ModuleSpec) -> bool:
        places = spec.submodule_search_locations or [spec.origin or ""]
        return self._libraries.isdisjoint(Path(place).absolute().parent for place in places)

    def _take_out(self) -> dict[str, ModuleType]:
        return {name: sys.modules.pop(name) for name in self._names if name in sys.modules}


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


def _imported_from(folders: Sequence[str]) -> set[str]:
    """Return the modules that this process has already imported from these folders."""
    tops = set()
    for path in (path for folder in folders for path in Path(folder).absolute().iterdir()):
        module = sys.modules.get(path.stem)
        places = getattr(module, "__path__", None) or [getattr(module, "__file__", None)]
        if str(path) in places:
            tops.add(path.stem)
    return {name for name in list(sys.modules) if name.partition(".")[0] in tops} if tops else tops
