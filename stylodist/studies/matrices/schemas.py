"""The table that says what a matrix's rows are."""

from stylodist.studies.schema import Schema

# Rows that come from a corpus also have `start` and `words`.
LABELS = Schema(
    {"label": "str", "text": "str", "author": "str", "group": "int64"}, more_columns=True
)
