"""The tables of a verification."""

import json
from collections.abc import Sequence

import numpy as np
import pandas as pd

from stylodist.corpus.pairs import Pair
from stylodist.learn.pairs.documents import STYLE
from stylodist.learn.pairs.measures import cllr, macro_f1, pan_measures
from stylodist.studies.verify.trial import ASKED, Tried

DOUBT = 0.25  # Within this ln LR of no evidence, an answer in PAN's formats is withheld.
ERRORS, EXCERPT = 10, 160


def pan_answers(answers: pd.DataFrame) -> np.ndarray:
    """The probability of "same" if the classes are equally likely, or 0.5 for no answer."""
    chances = 1 / (1 + np.exp(-answers.log_ratio.to_numpy()))
    return np.where(answers.log_ratio.abs() < DOUBT, 0.5, chances.round(6))


def answer_file(layout: str, ids: Sequence[str], answers: pd.DataFrame) -> dict[str, str]:
    rows = list(zip(ids, pan_answers(answers).tolist(), strict=True))
    if layout == "pan14":
        return {"answers.txt": "".join(f"{name} {value:.6f}\n" for name, value in rows)}
    lines = (json.dumps({"id": name, "value": value}) + "\n" for name, value in rows)
    return {"answers.jsonl": "".join(lines)} if layout == "pan20" else {}


def predictions(pairs: Sequence[Pair], answers: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "ID": [pairs[pair].id for pair in answers.pair],
            "LABEL": (answers.score > 0.5).to_numpy(int),
            "score": answers.score.to_numpy(),
            "log10_lr": answers.log_ratio.to_numpy() / np.log(10),
        }
    )


def scored(answers: pd.DataFrame) -> pd.Series:
    same, scores = answers.same.to_numpy(bool), answers.score.to_numpy()
    pan = pan_measures(same, pan_answers(answers))
    return pd.Series(
        {
            "macro_f1": macro_f1(same, scores > 0.5),
            **pan,
            "auc": pan_measures(same, scores)["auc"],
            "cllr": cllr(same, answers.log_ratio.to_numpy()),
            "accuracy": ((scores > 0.5) == same).mean(),
        }
    )


def validation_tables(pairs: Sequence[Pair], tried: Tried, method: str) -> dict[str, pd.DataFrame]:
    labels = pd.Series([pair.same for pair in pairs], dtype="boolean", name="same")
    answers = tried.answers.join(labels, on="pair").dropna(subset="same")
    held, tested = answers[answers.fold != ASKED], answers[answers.fold == ASKED]
    splits = held.groupby(["method", "repeat", "fold"], sort=False).apply(scored).reset_index()
    held = held[held["repeat"] == 0]
    scores = held.groupby("method", sort=False).apply(scored)
    spreads = splits.groupby("method")[["macro_f1", "auc"]].std().add_suffix("_sd")
    own = held[held.method == method].reset_index(drop=True)
    rows, right = own.pair.to_numpy(), (own.score > 0.5) == own.same
    words, style = tried.words[rows], tried.compared.style[rows]
    about = pd.DataFrame(
        abs(style[:, 0] - style[:, 1]), columns=[f"difference in {s}" for s in STYLE]
    )
    about.insert(0, "words", words.mean(axis=1))
    summary = about.groupby(own.same.to_numpy(int)).mean().rename_axis("label")
    summary.insert(0, "pairs", own.same.value_counts().sort_index().to_numpy(int))
    conditions = {
        "words in the shorter text": words.min(axis=1),
        "punctuation and capitals": style[:, :, 3:5].sum(axis=2).max(axis=1),
        "words in common": tried.compared.similarities[rows, -1],
    }
    worst = own[~right.to_numpy(bool)].sort_values("score", key=lambda s: -abs(s - 0.5))[:ERRORS]
    tables = {
        "scores": scores.join(spreads).reset_index(),
        "splits": splits.assign(fold=splits.fold + 1),
        "held_out": predictions(pairs, own).assign(same=own.same.to_numpy(bool), fold=own.fold + 1),
        "summary": summary.reset_index(),
        "conditions": pd.concat(
            [_by_quarter(own, right, *each) for each in conditions.items()], ignore_index=True
        ),
        "errors": predictions(pairs, worst).assign(
            first=[" ".join(pairs[p].known[: 2 * EXCERPT].split())[:EXCERPT] for p in worst.pair],
            second=[
                " ".join(pairs[p].questioned[: 2 * EXCERPT].split())[:EXCERPT] for p in worst.pair
            ],
        ),
    }
    if len(tested):
        tables["test_scores"] = tested.groupby("method", sort=False).apply(scored).reset_index()
    return tables


def _by_quarter(own: pd.DataFrame, right: pd.Series, name: str, values: np.ndarray) -> pd.DataFrame:
    """Accuracy on each class, in up to four ranges of some property of the pairs."""
    quarters = np.searchsorted(np.unique(np.quantile(values, [0.25, 0.5, 0.75])), values)
    hits, same = right.astype(float), own.same.to_numpy(bool)
    table = pd.DataFrame(
        {"value": values, "same": hits.where(same), "different": hits.where(~same)}
    )
    found = table.groupby(quarters).agg(
        low=("value", "min"),
        high=("value", "max"),
        pairs=("value", "size"),
        same_right=("same", "mean"),
        different_right=("different", "mean"),
    )
    return found.assign(condition=name)[["condition", *found]]
