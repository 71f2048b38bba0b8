"""Finished results, keyed by everything that they depend on. Deleting them loses nothing."""

import io
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from uuid import uuid4
from zipfile import BadZipFile

import fsspec
import numpy as np
from platformdirs import user_cache_path

from stylodist.source import fingerprint

CAPACITY = 4 * 2**30
_ENTRY = re.compile(r"[0-9a-f]{64}\.npz(\.[0-9a-f]{32})?")


def private_folder(name: str) -> Path:
    """A folder in the user's cache that only they can read."""
    cache = Path(os.environ.get("STYLODIST_CACHE") or user_cache_path("stylodist")).expanduser()
    with suppress(OSError):
        cache.mkdir(mode=0o700, parents=True, exist_ok=True)
        (cache / name).mkdir(mode=0o700, exist_ok=True)
    return cache.absolute() / name


def key(*parts: object) -> str:
    """A name for a result. The parts' `repr` must say all that there is to say about them."""
    code = fingerprint("corpus", "counting", "measures", "engine")
    return sha256(repr((code, parts)).encode()).hexdigest()


class Store:
    """A cache never fails a job: what cannot be read or written is computed."""

    def __init__(self, url: str, capacity: int = CAPACITY) -> None:
        self.files, self.root = fsspec.url_to_fs(url)
        self.capacity = capacity

    @classmethod
    def default(cls) -> "Store":
        return cls(str(private_folder("results")))

    def get(self, name: str) -> dict[str, np.ndarray] | None:
        try:
            with np.load(io.BytesIO(self.files.cat_file(f"{self.root}/{name}.npz"))) as arrays:
                return dict(arrays)
        except (OSError, ValueError, EOFError, BadZipFile):
            return None

    def put(self, name: str, arrays: Mapping[str, np.ndarray]) -> None:
        path = f"{self.root}/{name}.npz"
        draft, data = f"{path}.{uuid4().hex}", io.BytesIO()
        np.savez(data, allow_pickle=False, **arrays)
        with suppress(OSError):
            self.files.pipe_file(draft, data.getvalue())
            self.files.mv(draft, path)

    def trim(self) -> None:
        """Delete the oldest entries until the rest fit."""
        with suppress(OSError):
            listed = self.files.ls(self.root, detail=True)
            entries = [e for e in listed if _ENTRY.fullmatch(e["name"].rpartition("/")[2])]
            size = 0
            for entry in sorted(entries, key=lambda e: e.get("mtime", 0), reverse=True):
                size += entry["size"]
                if size > self.capacity:
                    self.files.rm_file(entry["name"])
