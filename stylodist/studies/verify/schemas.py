"""The columns of `verify`'s tables."""

from stylodist.learn.pairs.documents import STYLE
from stylodist.studies.schema import FINDINGS, Schema


def _numbers(*names: str) -> dict[str, str]:
    return dict.fromkeys(names, "float64")


def _counts(*names: str) -> dict[str, str]:
    return dict.fromkeys(names, "int64")


# An inconclusive case has no label.
_ANSWER = {"ID": "str", "LABEL": "Int64", **_numbers("score", "log10_lr")}
_SCORES = _numbers(
    "macro_f1", "auc", "c_at_1", "f1", "f05u", "brier", "cllr", "accuracy", "pan_brier"
)

TABLES = {
    "predictions": Schema(_ANSWER),
    "scores": Schema({"method": "str", **_SCORES, **_numbers("macro_f1_sd", "auc_sd")}),
    "test_scores": Schema({"method": "str", **_SCORES}),
    "splits": Schema({"method": "str", **_counts("repeat", "fold"), **_SCORES}),
    "held_out": Schema({**_ANSWER, "same": "bool", "fold": "int64"}),
    "errors": Schema({**_ANSWER, "first": "str", "second": "str"}),
    "summary": Schema(
        _counts("label", "pairs") | _numbers("words", *(f"difference in {name}" for name in STYLE))
    ),
    "conditions": Schema(
        {
            "condition": "str",
            **_numbers("low", "high"),
            "pairs": "int64",
            **_numbers("same_right", "different_right"),
        }
    ),
    "verdict": Schema(
        {
            "answer": "str",
            **_numbers("log10_lr", "score", "bound"),
            **_counts("known_words", "questioned_words", "passages"),
            **_counts("reference_authors", "reference_works"),
            **_numbers("low", "high"),
            "strength": "str",
            "reason": "str",
            "unlike": "str",
            "kind_distance": "float64",
            "matched": "bool",
            **_counts("known_total", "questioned_total"),
        }
    ),
    "passages": Schema(_ANSWER),
    "registers": Schema(
        {
            "measure": "str",
            **_numbers("known", "questioned", "reference_low", "reference_high"),
            **_numbers("known_z", "questioned_z"),
        }
    ),
    "evidence": Schema({"word": "str", "evidence": "float64"}),
    "about": Schema({"method": "str", **_counts("pairs", "asked", "words")}),
    "findings": FINDINGS,
}
