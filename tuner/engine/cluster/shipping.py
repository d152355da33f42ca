"""Send players' manifests and files to a cluster's workers, which each make their own copies."""

import io
import pickle
import socket
import uuid
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import zstandard

from tuner.core.game import Game
from tuner.core.players import Player
from tuner.project.checkout import Checkout, frozen_copy
from tuner.project.manifest import Manifest

_received: dict[str, list[Checkout]] = {}
"""On a worker: its copies for each run's shipment, in the order of the manifests."""


class Payload(NamedTuple):
    """Pickled objects, with the name of the shipment that holds their files."""

    shipment: str
    pickled: bytes


class Shipment:
    """The manifests of one run's game and players, with each content once and compressed."""

    def __init__(self, game: Game, players: Sequence[Player]) -> None:
        self.name = f"tuner-{uuid.uuid4().hex}"
        self._manifests: list[Manifest] = []
        self._numbers: dict[Path, int] = {}
        """The place of each manifest in that list, by the root of the coordinator's copy."""
        self._contents: dict[str, bytes] = {}
        _pickled((game, players, [player.bot.code for player in players]), self._take_in)

    def receive(self) -> None:
        """Make this worker's copies."""
        _received[self.name] = [*map(frozen_copy, self._manifests)]

    def release(self) -> None:
        _received.pop(self.name, None)
        _copy.cache_clear()

    def pack(self, content: object) -> Payload:
        """Pickle a game and its players. A copy, or a path in one, names only its manifest."""
        return Payload(self.name, _pickled(content, self._by_manifest))

    def _take_in(self, value: object) -> Any:
        if isinstance(value, Checkout) and value.root not in self._numbers:
            manifest = value.manifest
            for digest in {file.digest for file in manifest.files.values()} - self._contents.keys():
                self._contents[digest] = zstandard.compress(manifest.read(digest))
            self._numbers[value.root] = len(self._manifests)
            self._manifests.append(replace(manifest, read=self._read))
        return NotImplemented

    def _by_manifest(self, value: object) -> Any:
        if isinstance(value, Checkout):
            return _copy, (self.name, self._numbers[value.root])
        if isinstance(value, Path):
            for root in filter(self._numbers.__contains__, (value, *value.parents)):
                return _place, (self.name, self._numbers[root], str(value.relative_to(root)))
        return NotImplemented

    def _read(self, digest: str) -> bytes:
        return zstandard.decompress(self._contents[digest])


def _pickled(content: object, reduce: Callable[[object], Any]) -> bytes:
    """Pickle the content, letting `reduce` stand in for each object's own `__reduce__`."""

    class Pickler(pickle.Pickler):
        def reducer_override(self, value: object) -> Any:
            return reduce(value)

    file = io.BytesIO()
    Pickler(file).dump(content)
    return file.getvalue()


@lru_cache(maxsize=1024)
def _copy(shipment: str, number: int) -> Checkout:
    """Return this worker's copy of a manifest. Raises InputError if it lacks what is pinned."""
    copy = _received[shipment][number]
    copy.check_pins(f"On {socket.gethostname()}, a player")
    return copy


def _place(shipment: str, number: int, path: str) -> Path:
    return _copy(shipment, number).root / path
