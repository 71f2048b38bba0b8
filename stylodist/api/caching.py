"""The cache of finished work."""

from typing import NamedTuple

from stylodist.engine.memory import size
from stylodist.engine.store import Store


class CacheUse(NamedTuple):
    location: str
    entries: int
    bytes: int
    capacity: float

    def __str__(self) -> str:
        used = size(self.bytes) if self.bytes else "0 MB"
        return (
            f"{self.location}: {self.entries:,} entries, {used} of at most {size(self.capacity)}."
        )


def cache(clear: bool = False) -> CacheUse:
    """Where the cache is and what it holds. Clearing it loses nothing but time."""
    store = Store.default()
    if clear:
        store.clear()
    entries = store.entries()
    return CacheUse(store.location, len(entries), sum(e["size"] for e in entries), store.capacity)
