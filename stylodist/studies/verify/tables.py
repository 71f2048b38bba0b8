"""The tables that say how well the methods did, and the answers for pairs."""

import json
from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import expit

from stylodist.corpus.pairs import Pair
from stylodist.learn.pairs import measures
from stylodist.learn.pairs.documents import STYLE
from stylodist.studies.verify.validation import ASKED, Validation

DOUBT = 0.25  # Within this ln LR of no evidence, an answer in PAN's formats is withheld.
ERRORS = 10  # The most that are shown.
EXCERPT = 160  # Characters of each of their texts.
LN_10 = np.log(10)


def pan_answers(answers: pd.DataFrame) -> np.ndarray:
    """The probability of "same" if the classes are equally likely, or 0.5 for no answer."""
    log_ratios = answers["log_ratio"].to_numpy()
    return np.where(abs(log_ratios) < DOUBT, measures.NO_ANSWER, expit(log_ratios).round(6))


def answer_file(layout: str, ids: Sequence[str], answers: pd.DataFrame) -> dict[str, str]:
    """The file that PAN's evaluator reads, by its name, if the pairs came in PAN's layout."""
    rows = zip(ids, pan_answers(answers).tolist(), strict=True)
    if layout == "pan14":
        return {"answers.txt": "".join(f"{name} {value:.6f}\n" for name, value in rows)}
    if layout == "pan20":
        lines = (json.dumps({"id": name, "value": value}) + "\n" for name, value in rows)
        return {"answers.jsonl": "".join(lines)}
    return {}


def predictions(pairs: Sequence[Pair], answers: pd.DataFrame) -> pd.DataFrame:
    """A row for each answer."""
    return pd.DataFrame(
        {
            "ID": [pairs[pair].id for pair in answers["pair"]],
            "LABEL": (answers["score"] > 0.5).to_numpy(int),
            "score": answers["score"].to_numpy(),
            "log10_lr": answers["log_ratio"].to_numpy() / LN_10,
        }
    )


def validation_tables(
    validation: Validation, methods: Sequence[str], answering: str
) -> dict[str, pd.DataFrame]:
    """The methods' scores on the labelled pairs, and an analysis of the answering one's errors."""
    pairs = validation.read.pairs
    labels = pd.Series([pair.same for pair in pairs], dtype="boolean", name="same")
    answers = validation.answers.join(labels, on="pair").dropna(subset="same")
    answers = answers[answers["method"].isin(methods)].astype({"same": bool})
    tested = answers[answers["fold"] == ASKED]
    held_out = answers[answers["fold"] != ASKED]
    held_out = held_out.assign(fold=held_out["fold"] + 1)
    splits = _scores_by(held_out, ["method", "repeat", "fold"])
    spreads = splits.groupby("method")[["macro_f1", "auc"]].std().add_suffix("_sd")
    held_out = held_out[held_out["repeat"] == 0]
    own = held_out[held_out["method"] == answering].reset_index(drop=True)
    tables = {
        "scores": _scores_by(held_out, ["method"]).join(spreads, on="method"),
        "splits": splits,
        "held_out": predictions(pairs, own).assign(same=own["same"], fold=own["fold"]),
        "summary": _summary(validation, own),
        "conditions": _conditions(validation, own),
        "errors": _errors(pairs, own),
    }
    if len(tested):
        tables["test_scores"] = _scores_by(tested, ["method"])
    return tables


def _scores_by(answers: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    rows = [
        dict(zip(keys, values, strict=True)) | _scores(own)
        for values, own in answers.groupby(keys, sort=False)
    ]
    return pd.DataFrame(rows)


def _scores(answers: pd.DataFrame) -> dict[str, float]:
    same = answers["same"].to_numpy()
    scores = answers["score"].to_numpy()
    log_ratios = answers["log_ratio"].to_numpy()
    return {
        "macro_f1": measures.macro_f1(same, scores > 0.5),
        "auc": measures.auc(same, scores),
        "brier": measures.brier(same, expit(log_ratios)),
        "cllr": measures.cllr(same, log_ratios),
        "accuracy": float(np.mean((scores > 0.5) == same)),
        **measures.pan_measures(same, pan_answers(answers)),
    }


def _is_right(answers: pd.DataFrame) -> pd.Series:
    return (answers["score"] > 0.5) == answers["same"]


def _summary(validation: Validation, answers: pd.DataFrame) -> pd.DataFrame:
    """For each class, its number of pairs, and their mean length and differences in style."""
    rows = answers["pair"].to_numpy()
    style = validation.measured.style[rows]
    names = [f"difference in {name}" for name in STYLE]
    by_pair = pd.DataFrame(abs(style[:, 0] - style[:, 1]), columns=names)
    by_pair["words"] = validation.read.words[rows].mean(axis=1)
    by_class = by_pair.groupby(answers["same"].astype(int).rename("label"))
    return by_class.mean().assign(pairs=by_class.size()).reset_index()


def _conditions(validation: Validation, answers: pd.DataFrame) -> pd.DataFrame:
    """The accuracy on each class, in up to four ranges of each of some properties of the pairs."""
    rows = answers["pair"].to_numpy()
    measured = validation.measured
    marks = [STYLE.index("punctuation"), STYLE.index("capitals")]
    properties = {
        "words in the shorter text": validation.read.words[rows].min(axis=1),
        "punctuation and capitals": measured.style[rows][:, :, marks].sum(axis=2).max(axis=1),
        "words in common": measured.standings[rows, :, -1].mean(axis=1),
    }
    right = _is_right(answers).astype(float)
    by_class = pd.DataFrame(
        {"same": right.where(answers["same"]), "different": right.where(~answers["same"])}
    )
    tables = []
    for name, values in properties.items():
        quarters = np.searchsorted(np.unique(np.quantile(values, [0.25, 0.5, 0.75])), values)
        by_quarter = by_class.assign(value=values).groupby(quarters)
        table = by_quarter.agg(
            low=("value", "min"),
            high=("value", "max"),
            pairs=("value", "size"),
            same_right=("same", "mean"),
            different_right=("different", "mean"),
        )
        tables.append(table.assign(condition=name))
    return pd.concat(tables, ignore_index=True)


def _errors(pairs: Sequence[Pair], answers: pd.DataFrame) -> pd.DataFrame:
    """The most confident wrong labels, with the start of each text."""
    wrong = answers[~_is_right(answers)]
    worst = wrong.sort_values("score", key=lambda scores: -abs(scores - 0.5))[:ERRORS]
    return predictions(pairs, worst).assign(
        first=[_excerpt(pairs[pair].known) for pair in worst["pair"]],
        second=[_excerpt(pairs[pair].questioned) for pair in worst["pair"]],
    )


def _excerpt(text: str) -> str:
    return " ".join(text[: 2 * EXCERPT].split())[:EXCERPT]
