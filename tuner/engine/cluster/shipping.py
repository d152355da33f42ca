"""Send frozen code to a cluster's workers, and point what they play at their own copies."""

import io
import os
import pickle
import re
import uuid
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import zstandard

from tuner.core.players import Player
from tuner.project.checkout import Checkout, frozen_copy
from tuner.project.manifest import Manifest

_received: dict[str, dict[str, Checkout]] = {}
"""On a worker: for each run's shipment, its own copies by the coordinator's roots."""


class Payload(NamedTuple):
    """Pickled objects, with the name of the shipment that holds their files."""

    shipment: str
    pickled: bytes


class Shipment:
    """The frozen files of one run's players, each content once and compressed."""

    def __init__(self, players: Sequence[Player]) -> None:
        self.name = f"tuner-{uuid.uuid4().hex}"
        self._snapshots: dict[str, Manifest] = {}
        self._contents: dict[str, bytes] = {}
        for copy in filter(None, (player.bot.copy for player in players)):
            for digest in {file.digest for file in copy.manifest.files.values()}:
                if digest not in self._contents:
                    self._contents[digest] = zstandard.compress(copy.manifest.read(digest))
            self._snapshots[str(copy.root)] = replace(copy.manifest, read=self._read)

    def receive(self) -> None:
        """Unpack the files on this worker."""
        _received[self.name] = {root: frozen_copy(own) for root, own in self._snapshots.items()}

    def release(self) -> None:
        _received.pop(self.name, None)

    def pack(self, content: object) -> Payload:
        """Pickle a game and its players, setting apart each path into a frozen copy."""
        roots = "|".join(map(re.escape, self._snapshots))
        find_root, texts = re.compile(roots).search, (str, Path)

        class Pickler(pickle.Pickler):
            def persistent_id(self, value: object) -> tuple[bool, bytes] | None:
                if isinstance(value, texts) and find_root(str(value)):
                    return isinstance(value, Path), os.fsencode(value)
                return None

        file = io.BytesIO()
        (Pickler if roots else pickle.Pickler)(file).dump(content)
        return Payload(self.name, file.getvalue())

    def _read(self, digest: str) -> bytes:
        return zstandard.decompress(self._contents[digest])


def unpack(payload: Payload) -> Any:
    """Unpickle a payload on a worker, with its paths leading to this worker's copies."""

    class Unpickler(pickle.Unpickler):
        def persistent_load(self, saved: tuple[bool, bytes]) -> str | Path:
            text = os.fsdecode(saved[1])
            for root, copy in _received[payload.shipment].items():
                text = text.replace(root, str(copy.root))
            return Path(text) if saved[0] else text

    return Unpickler(io.BytesIO(payload.pickled)).load()
