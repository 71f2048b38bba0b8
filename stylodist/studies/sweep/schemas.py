"""The columns of a sweep's tables."""

from stylodist.studies.schema import FINDINGS, TEXTS, WORDLIST, Schema

_HELD_OUT = {"held_out": "float64", "held_out_low": "float64", "held_out_high": "float64"}
_BY_FAMILY = {
    "family": "str",
    "length": "int64",
    "best": "float64",
    "held_out": "float64",
    "mean_rank": "float64",
    "best_low": "float64",
    "best_high": "float64",
    "held_out_low": "float64",
    "held_out_high": "float64",
    "measure": "str",
    "mfw": "Int64",
    "authors": "int64",
    "groups": "int64",
    "fragments": "int64",
}

TABLES = {
    "recommendation": Schema(
        {
            "measure": "str",
            "mfw": "Int64",
            "length": "int64",
            **_HELD_OUT,
            "candidates": "int64",
            "chance": "float64",
            "edge": "str",
            "hold_out": "str",
            "command": "str",
        }
    ),
    "tpr": Schema(
        {
            "measure": "str",
            "mfw": "Int64",
            "length": "int64",
            "author": "str",
            "fragments": "int64",
            "correct": "int64",
            "tpr": "float64",
            "family": "str",
        }
    ),
    "summary": Schema(_BY_FAMILY | {"recommended": "bool", "sampled": "bool"}),
    "comparison": Schema(_BY_FAMILY | {"sampled": "bool"}),
    "measures": Schema(
        {
            "measure": "str",
            "family": "str",
            "length": "int64",
            "mfw": "Int64",
            **_HELD_OUT,
            "best": "float64",
            "best_low": "float64",
            "best_high": "float64",
            "sampled": "bool",
        }
    ),
    "differences": Schema(
        {
            "measure": "str",
            "other": "str",
            "length": "int64",
            "difference": "float64",
            "low": "float64",
            "high": "float64",
        }
    ),
    "authors": Schema(
        {
            "family": "str",
            "length": "int64",
            "author": "str",
            "best": "float64",
            "held_out": "float64",
        }
    ),
    "confusion": Schema(
        {"length": "int64", "author": "str", "attributed_to": "str", "fragments": "int64"}
    ),
    "corpus": Schema(
        {
            "authors": "int64",
            "texts": "int64",
            "groups": "int64",
            "words": "int64",
            "wordforms": "int64",
            "features": "str",
        }
    ),
    "ranks": Schema(
        {
            "pair": "str",
            "text": "str",
            "other_text": "str",
            "word": "str",
            "rank": "float64",
            "other_rank": "float64",
        }
    ),
    "texts": TEXTS,
    "wordlist": WORDLIST,
    "findings": FINDINGS,
}
