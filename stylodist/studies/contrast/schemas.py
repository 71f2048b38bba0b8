"""The columns of `contrast`'s tables."""

from stylodist.studies.schema import EXCERPTS, FINDINGS, TEXTS, Schema

TABLES = {
    "about": Schema(
        {
            "primary": "str",
            "secondary": "str",
            "method": "str",
            "length": "int64",
            "primary_works": "int64",
            "secondary_works": "int64",
            "hold_out": "str",
            "authors_held_out": "bool",
            "may_be_an_author": "bool",
            "accuracy": "float64",  # Empty if nothing could be held out.
            "low": "float64",
            "high": "float64",
            "signal": "bool",
        }
    ),
    "zeta": Schema(
        {
            "word": "str",
            "zeta": "float64",
            "craig": "float64",
            "eder": "float64",
            "primary_share": "float64",
            "secondary_share": "float64",
            "count": "int64",
            "primary_works": "int64",
            "secondary_works": "int64",
        }
    ),
    "slices": Schema(
        {
            "text": "str",
            "start": "int64",
            "side": "str",
            "primary_markers": "float64",
            "secondary_markers": "float64",
            "right": "bool",
            "held_out": "bool",
        }
    ),
    "excerpts": EXCERPTS,
    "texts": TEXTS,
    "findings": FINDINGS,
}
