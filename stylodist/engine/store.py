"""Finished work, keyed by everything that it depends on. Deleting it loses nothing."""

import io
import os
import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any
from uuid import uuid4
from zlib import crc32

import fsspec
import numpy as np

from stylodist.errors import StylodistError
from stylodist.locations import has_buckets, is_url, knock, private_folder, public
from stylodist.source import fingerprint

GIGABYTES = 4.0  # Little of a laptop's disk, and the checkpoints of many sweeps.
CHECKSUM_BYTES = 4  # An entry ends with its CRC-32.
_ENTRY = re.compile(r"([0-9a-f]{64})\.entry(\.[0-9a-f]{32})?")


def key(*parts: object) -> str:
    """A name for a result. The parts' `repr` must say all that there is to say about them."""
    code = fingerprint("corpus", "counting", "measures", "engine", "block.py")
    return sha256(repr((code, parts)).encode()).hexdigest()


class Store:
    """A cache never fails a job: what cannot be read or written is computed.

    An entry appears whole or not at all, so any number of jobs can share a store.
    """

    def __init__(self, url: str, capacity: float) -> None:
        self.location = public(url)
        self.capacity = capacity
        try:
            self.files, self.root = fsspec.url_to_fs(url)
            if has_buckets(url):
                knock(self.files, self.root)
        except Exception as error:  # Each of fsspec's backends fails in its own way.
            raise StylodistError(f"STYLODIST_CACHE: cannot open {self.location}: {error}") from None

    @classmethod
    def default(cls) -> "Store":
        """The store that the environment names, or the one in the user's cache folder."""
        given = os.environ.get("STYLODIST_CACHE", "")
        size = os.environ.get("STYLODIST_CACHE_GB")
        if size and not re.fullmatch(r"\d+(\.\d+)?", size):
            raise StylodistError(f"STYLODIST_CACHE_GB must be a number of gigabytes, not '{size}'.")
        url = f"{given.rstrip('/')}/results" if is_url(given) else str(private_folder("results"))
        return cls(url, float(size or GIGABYTES) * 1e9)

    def get(self, name: str) -> dict[str, np.ndarray] | None:
        if (data := self.read(name)) is None:
            return None
        with np.load(io.BytesIO(data)) as arrays:
            return dict(arrays)

    def put(self, name: str, arrays: Mapping[str, np.ndarray]) -> None:
        if sum(array.nbytes for array in arrays.values()) <= self.capacity:
            np.savez(data := io.BytesIO(), allow_pickle=False, **arrays)
            self.write(name, data.getvalue())

    def read(self, name: str) -> bytes | None:
        try:
            data = self.files.cat_file(path := f"{self.root}/{name}.entry")
        except OSError:
            return None
        if data[-CHECKSUM_BYTES:] != _checksum(name, memoryview(data)[:-CHECKSUM_BYTES]):
            return None
        with suppress(OSError):
            if "file" in self.files.protocol:
                os.utime(path)  # So that it is the last to be trimmed.
        return data[:-CHECKSUM_BYTES]

    def write(self, name: str, data: bytes) -> None:
        if len(data) > self.capacity:
            return
        path = f"{self.root}/{name}.entry"
        draft = f"{path}.{uuid4().hex}"
        try:
            if not has_buckets(self.location):  # There it would make a mistyped bucket.
                self.files.makedirs(self.root, exist_ok=True)
            self.files.pipe_file(draft, data + _checksum(name, data))
            self.files.mv(draft, path)
        except OSError:
            self._remove(draft)

    def present(self, names: Collection[str]) -> set[str]:
        """Those of the names that have an entry. An object store is asked only once."""
        if "file" in self.files.protocol:
            return {name for name in names if Path(self.root, f"{name}.entry").exists()}
        return {Path(entry["name"]).stem for entry in self.entries()} & set(names)

    def entries(self) -> list[dict[str, Any]]:
        """fsspec's details of each, the last used first. Other people's files are not entries."""
        try:
            self.files.invalidate_cache(self.root)  # Other processes write here too.
            listed = self.files.ls(self.root, detail=True)
        except OSError:
            return []
        own = [entry for entry in listed if _ENTRY.fullmatch(entry["name"].rpartition("/")[2])]
        return sorted(own, key=_last_used, reverse=True)

    def trim(self, spare: Collection[str] = ()) -> None:
        """Delete the longest unused entries until the rest fit, but for those to `spare`."""
        size = 0
        for entry in self.entries():
            size += entry["size"]
            if size > self.capacity and Path(entry["name"]).stem not in spare:
                self._remove(entry["name"])

    def clear(self) -> None:
        for entry in self.entries():
            self._remove(entry["name"])

    def _remove(self, path: str) -> None:
        with suppress(OSError):
            self.files.rm_file(path)


def _checksum(name: str, data: bytes | memoryview) -> bytes:
    return crc32(data, crc32(name.encode())).to_bytes(CHECKSUM_BYTES)


def _last_used(entry: Mapping[str, Any]) -> Any:
    names = ("mtime", "LastModified", "last_modified", "updated", "created")
    return next((entry[name] for name in names if name in entry), 0)
