"""The neighbours found so far, kept band by band so that a repeated job resumes.

A band is a run of rows. Its record is whole by itself, so any worker can merge it and save it.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from stylodist.engine.store import Store
from stylodist.measures.nearest import Nearest
from stylodist.measures.search import Found


class Band(NamedTuple):
    """Some rows' place in one measure's search at one length."""

    measure: str
    grid: tuple[int, ...]
    rows: range
    key: str  # In the store.


class Record(NamedTuple):
    """A band's neighbours, and the names of the strips that have gone into them."""

    band: Band
    nearest: Nearest
    done: set[str]

    @classmethod
    def empty(cls, band: Band) -> "Record":
        return cls(band, Nearest.unknown(len(band.grid), len(band.rows)), set())

    def absorb(self, strip_name: str, found: Found) -> None:
        """Take this band's part of what a strip found, if it has one."""
        band = self.band
        for (measure, first_mfw, first_row), part in found.items():
            if measure == band.measure and first_row in band.rows:
                self.nearest.absorb(part, band.grid.index(first_mfw), first_row - band.rows.start)
                self.done.add(strip_name)

    def join(self, other: "Record") -> None:
        """Take all that another record of the band holds. A strip may be in both."""
        self.nearest.absorb(other.nearest)
        self.done.update(other.done)

    def resume(self, store: Store) -> None:
        if saved := store.get(self.band.key):
            done = set(saved.pop("done").tolist())
            self.join(Record(self.band, Nearest(**saved), done))

    def save(self, store: Store) -> None:
        store.put(self.band.key, self.nearest._asdict() | {"done": np.array(sorted(self.done))})


@dataclass
class Checkpoint:
    """One measure's neighbours at one length. Its records are views of them."""

    store: Store
    nearest: Nearest
    records: dict[range, Record]
    unsaved: set[range] = field(default_factory=set)

    @classmethod
    def resumed(cls, store: Store, bands: list[Band]) -> "Checkpoint":
        """With whatever the store has of these bands, which are consecutive."""
        first = bands[0].rows.start
        nearest = Nearest.unknown(len(bands[0].grid), bands[-1].rows.stop - first)
        records = {}
        for band in bands:
            window = slice(band.rows.start - first, band.rows.stop - first)
            view = Nearest(nearest.distance[:, window], nearest.neighbour[:, window])
            records[band.rows] = Record(band, view, set())
            records[band.rows].resume(store)
        return cls(store, nearest, records)

    def has(self, strip_name: str, bands: Iterable[range]) -> bool:
        return all(strip_name in self.records[rows].done for rows in bands)

    def absorb(self, strip_name: str, bands: Iterable[range], found: Found) -> None:
        for rows in bands:
            self.records[rows].absorb(strip_name, found)
            self.unsaved.add(rows)

    def join(self, merged: Record, saved: bool) -> None:
        """Take a band that workers have merged, and save it unless they have saved it all."""
        record = self.records[merged.band.rows]
        record.join(merged)
        if not saved or record.done != merged.done:
            record.save(self.store)

    def save(self) -> None:
        while self.unsaved:
            self.records[self.unsaved.pop()].save(self.store)
