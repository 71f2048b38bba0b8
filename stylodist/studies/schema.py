"""The declared columns of a result's table."""

from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd


@dataclass(frozen=True)
class Schema:
    """A table's columns in order, with their pandas types. Outside scripts rely on these."""

    columns: Mapping[str, str]
    more_columns: bool = False  # Whether the user's own columns may follow, such as metadata.

    def conform(self, table: pd.DataFrame) -> pd.DataFrame:
        """The table with the declared columns and types. A missing column is empty."""
        undeclared = [name for name in table.columns if name not in self.columns]
        if undeclared and not self.more_columns:
            raise KeyError(f"columns that the schema does not declare: {undeclared}")
        table = table.reindex(columns=[*self.columns, *undeclared]).reset_index(drop=True)
        table = table.astype(dict(self.columns))
        words = [name for name, dtype in self.columns.items() if dtype == "str"]
        return table.fillna(dict.fromkeys(words, ""))


TEXTS = Schema(
    {
        "text": "str",
        "author": "str",
        "work": "str",
        "group": "int64",
        "words": "int64",
        "encoding": "str",
    },
    more_columns=True,
)
WORDLIST = Schema({"word": "str", "count": "int64", "texts": "int64"})
EXCERPTS = Schema({"key": "str", "source": "str", "passage": "str"})
FINDINGS = Schema({"kind": "str", "message": "str", "effect": "str"}, more_columns=True)
