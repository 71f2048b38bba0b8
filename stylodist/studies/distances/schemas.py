"""The tables of `distances`, beside its matrix."""

from stylodist.studies.matrices.schemas import LABELS
from stylodist.studies.schema import FINDINGS, TEXTS, Schema

TABLES = {
    "about": Schema({"measure": "str", "mfw": "int64", "square": "bool"}),
    # Then `count` and `texts`. From a table of frequencies, a count is its column's sum.
    "wordlist": Schema({"word": "str"}, more_columns=True),
    "findings": FINDINGS,
    "labels": LABELS,
    "texts": TEXTS,
    "other_labels": LABELS,
    "other_texts": TEXTS,
    "copies": Schema({"text": "str", "shares_text_with": "str"}),
    "contributions": Schema(
        {
            "feature": "str",
            "contribution": "float64",
            "frequency": "float64",
            "other_frequency": "float64",
            "text": "str",
            "other_text": "str",
        }
    ),
    "nearest": Schema(
        {
            "text": "str",
            "author": "str",
            "nearest": "str",
            "nearest_author": "str",
            "distance": "float64",
        }
    ),
    "picture": Schema({"row": "str", "column": "str", "distance": "float64"}),
}
