"""The tables of `features`, beside its matrix."""

from stylodist.studies.matrices.schemas import LABELS
from stylodist.studies.schema import FINDINGS, TEXTS, WORDLIST, Schema


def _ungrouped(schema: Schema) -> Schema:
    """A table of frequencies holds nothing out, so its rows need no groups."""
    columns = {name: dtype for name, dtype in schema.columns.items() if name != "group"}
    return Schema(columns, schema.more_columns)


TABLES = {
    "about": Schema(
        {
            "features": "str",
            "distinct": "int64",
            "coverage": "float64",
            "length": "int64",
            "units": "str",
        }
    ),
    "labels": _ungrouped(LABELS),
    "texts": _ungrouped(TEXTS),
    "wordlist": WORDLIST,
    "findings": FINDINGS,
}
