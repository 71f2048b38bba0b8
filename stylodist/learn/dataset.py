"""What models learn from and are asked about."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from stylodist.block import Counts
from stylodist.counting.notation import Family

UNKNOWN = -1  # The class of a row whose class is not known.

Value = TypeVar("Value")


@dataclass(frozen=True, eq=False)
class Dataset:
    """Counts by family, and a table of their rows. A row is a text or a fragment of one."""

    counts: Mapping[Family, Counts]
    rows: pd.DataFrame
    """text, author, work, copy_group, group, start, stop, and any metadata that is needed.

    `work` numbers the works, `copy_group` the sets of texts that share text, and `group` what
    must be held out together: both of those, joined.
    """
    target: np.ndarray
    """Each row's place in `classes`, or UNKNOWN. For a regression, its number, or NaN."""
    classes: tuple[str, ...]
    """Empty for a regression. Some classes may have no row here."""
    names: Mapping[Family, Sequence[str]] = field(default_factory=dict)
    """The features of each closed family, in the order of its columns."""
    _memo: dict[Hashable, Any] = field(default_factory=dict, init=False, repr=False)

    def __len__(self) -> int:
        return len(self.target)

    @property
    def groups(self) -> np.ndarray:
        return self.rows["group"].to_numpy()

    @property
    def is_regression(self) -> bool:
        return not self.classes

    def take(self, rows: np.ndarray) -> "Dataset":
        """The dataset of these rows alone."""
        counts = {family: part.take(rows) for family, part in self.counts.items()}
        table = self.rows.iloc[rows].reset_index(drop=True)
        return replace(self, counts=counts, rows=table, target=self.target[rows])

    def only(self, families: Iterable[Family]) -> "Dataset":
        """The same rows, with only these families, in this order."""
        return replace(self, counts={family: self.counts[family] for family in families})

    def unlabelled(self) -> "Dataset":
        """The same counts, with nothing that tells their class: what a fitted model is shown."""
        hidden = np.full(len(self), np.nan if self.is_regression else UNKNOWN)
        return replace(self, target=hidden, rows=self.rows[["text", "start", "stop"]])

    def shared(self, name: Hashable, compute: Callable[[], Value]) -> Value:
        """The value of that name, computed once for all the models that are given this dataset."""
        if name not in self._memo:
            self._memo[name] = compute()
        return self._memo[name]
