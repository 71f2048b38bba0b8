"""The columns of `classify`'s tables. Measures that do not apply to the job are empty."""

from dataclasses import dataclass

import pandas as pd

from stylodist.studies.schema import EXCERPTS, FINDINGS, TEXTS, Schema


@dataclass(frozen=True)
class Answers(Schema):
    """A table whose `actual` and `predicted` are names of classes, or in a regression numbers."""

    def conform(self, table: pd.DataFrame) -> pd.DataFrame:
        columns = dict(self.columns)
        if table["actual"].dtype.kind == "f":
            columns |= {name: "float64" for name in ("actual", "predicted") if name in columns}
        return Schema(columns).conform(table)


def _floats(*names: str) -> dict[str, str]:
    return dict.fromkeys(names, "float64")


def _with_sd(*names: str) -> dict[str, str]:
    return _floats(*(f"{name}{ending}" for name in names for ending in ("", "_sd")))


_CLASS_MEASURES = ("auc", "balanced_accuracy", "f1", "precision", "recall", "accuracy")
_NUMBER_MEASURES = ("mae", "r2")
_NAMES = {"features": "str", "model": "str"}
_CELL = _NAMES | {"min_lines": "int64"}
_ROW = {"text": "str", "author": "str", "start": "int64"}
_ANSWER = _ROW | {"predicted": "str", "score": "float64"}
_TAG_SHARES = Schema({"author": "str", "tags": "str", **_floats("share", "sd")})

TABLES: dict[str, Schema] = {
    "about": Schema(
        {
            "target": "str",
            "split": "str",
            "length": "int64",
            "column": "str",
            "hold_out": "str",
            "authors_held_out": "bool",
            "follows_authors": "bool",
            "regression": "bool",
        }
    ),
    "scores": Schema(
        _NAMES
        | _with_sd(*_CLASS_MEASURES, "training_accuracy")
        | {"feature_count": "Int64", "min_lines": "int64"}
        | _with_sd(*_NUMBER_MEASURES)
    ),
    "folds": Schema(
        _floats(*_CLASS_MEASURES, "training_accuracy")
        | {"feature_count": "Int64", "fold": "int64", **_CELL, "repeat": "int64"}
        | _floats(*_NUMBER_MEASURES)
    ),
    "leaders": Schema(
        _NAMES
        | _floats("auc", "auc_sd", "balanced_accuracy")
        | {"min_lines": "int64", "texts": "int64", "repeats": "int64"}
        | _floats("auc_low", "auc_high", "balanced_accuracy_low", "balanced_accuracy_high")
        | _floats("mae", "mae_low", "mae_high", "r2", "chance")
        | {"signal": "bool"}
    ),
    "predictions": Answers(_ANSWER | {"fold": "int64", "min_lines": "int64", "actual": "str"}),
    "confusion": Schema({"author": "str", "predicted": "str", "texts": "int64", **_CELL}),
    "roc": Schema(_floats("false_positive", "true_positive") | _CELL),
    "test": Answers(_ANSWER | _CELL | {"actual": "str"}),
    "test_scores": Schema(
        _floats(*_CLASS_MEASURES) | {"texts": "int64", **_CELL} | _floats(*_NUMBER_MEASURES)
    ),
    "composition": Schema({"author": "str", "texts": "int64", "min_lines": "int64"}),
    "control": Schema(
        {"typography": "str", "features": "str"} | _floats("auc", "auc_sd", *_NUMBER_MEASURES)
    ),
    "learning": Schema(
        {"share": "float64", "texts": "int64"}
        | _floats(*_CLASS_MEASURES, "training_accuracy", *_NUMBER_MEASURES)
    ),
    "shap": Schema({"feature": "str", "text": "str", **_floats("value", "shap"), **_NAMES}),
    "maps": Answers(
        _ROW
        | {"panel": "str", **_floats("x", "y"), **_NAMES, "min_lines": "Int64", "actual": "str"}
    ),
    "epochs": Schema({"epoch": "int64", **_floats("training", "validation"), **_CELL}),
    "word_classes": _TAG_SHARES,
    "transitions": _TAG_SHARES,
    "sample": Schema(
        {"sentence": "int64", "id": "int64", "form": "str", "lemma": "str", "upos": "str"}
        | {"head": "Int64", "deprel": "str", "text": "str"}
    ),
    "excerpts": EXCERPTS,
    "texts": TEXTS,
    "findings": FINDINGS,
}
