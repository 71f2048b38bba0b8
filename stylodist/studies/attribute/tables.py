"""The rows of `attribute`'s tables that come from the verdicts and from their simulation."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from stylodist.learn.arrays import winners
from stylodist.learn.calibration import Rate, rate_of
from stylodist.learn.open_set import OpenSet
from stylodist.studies.attribute.known import Known
from stylodist.studies.attribute.verdicts import DISTANCES, Rules, Scored, Verdict
from stylodist.studies.job import Part

FOLLOWED = 4  # The candidates followed along a text.
LISTED = 20  # The candidates listed for a text.


def of_texts(
    rules: Rules,
    ids: np.ndarray,
    scored: Mapping[int, Scored],
    verdicts: Mapping[int, Verdict],
    method: Mapping[str, Any],
) -> Iterator[Part]:
    """The verdicts, each text's candidates, and the verdicts on its windows."""
    rows = [
        {"text": ids[text], "words": scored[text].words, **rules.row(verdict), **method}
        for text, verdict in verdicts.items()
    ]
    yield "verdicts", pd.DataFrame(rows)
    names = np.array(rules.names)
    columns: dict[str, list[dict[str, Any]]] = {"candidates": [], "fragments": [], "rolling": []}
    for text, verdict in verdicts.items():
        if verdict.answer == "not-judged":
            continue
        fragments, rolling = _along(rules, scored[text], verdict, names)
        parts = _candidates(scored[text], verdict, names), fragments, rolling
        for table, part in zip(columns.values(), parts, strict=True):
            table.append(part | {"text": np.full(len(part["author"]), ids[text])})
    for name, parts_ in columns.items():
        if parts_:
            joined = {column: np.concatenate([p[column] for p in parts_]) for column in parts_[0]}
            yield name, pd.DataFrame(joined).round(9)


def of_simulation(rules: Rules, known: Known) -> Iterator[Part]:
    """For each size and distance that a text had: the verdicts on held-out passages, summed up."""
    if rules.open_sets is None:
        return
    names = np.array(known.layout.names)
    ids = known.dataset.rows["text"].to_numpy()
    for (size, difficulty), open_set in sorted(rules.open_sets.calibrated.items()):
        passages = _held_out(open_set, names, ids)
        about = {"size": size, "distance": DISTANCES[difficulty]}
        yield "held_out", passages.drop(columns=["group", "squared_error"]).assign(**about)
        yield "simulation", pd.DataFrame([about | _summary(open_set, passages)])


def _candidates(text: Scored, verdict: Verdict, names: np.ndarray) -> dict[str, np.ndarray]:
    listed = verdict.ranking[:LISTED]
    ratios = np.full(len(names), np.nan)
    if verdict.open_set:
        ratios = verdict.open_set.log10_ratios(text.scores.mean(axis=0))
    return {
        "author": names[listed],
        "probability": verdict.probabilities[listed],
        "log10_lr": ratios[listed],
    }


def _along(
    rules: Rules, text: Scored, verdict: Verdict, names: np.ndarray
) -> tuple[dict[str, np.ndarray], dict[str, np.ndarray]]:
    """Each window's nearest candidate, and the leading candidates' probabilities in each window."""
    nearest = winners(text.scores[:, : len(names)])
    open_set = rules.open_set_for(text)
    if open_set is None or rules.open_sets is None or text.obstacle:
        shares = np.eye(len(names))[nearest]
        probabilities = np.full(len(nearest), np.nan)
    else:
        for_windows = rules.open_sets.at(min(open_set.size, 1), open_set.difficulty)
        shares = for_windows.probabilities(text.scores)[:, :-1]
        probabilities = shares[np.arange(len(nearest)), nearest]
    fragments = {
        "start": text.starts,
        "stop": text.stops,
        "author": names[nearest],
        "probability": probabilities,
    }
    totals = shares[:, verdict.ranking].sum(axis=0)
    followed = verdict.ranking[np.argsort(-totals, kind="stable")[:FOLLOWED]]
    rolling = {
        "start": np.tile(text.starts, len(followed)),
        "stop": np.tile(text.stops, len(followed)),
        "author": names[followed].repeat(len(nearest)),
        "share": shares[:, followed].T.ravel(),
    }
    return fragments, rolling


def _held_out(open_set: OpenSet, names: np.ndarray, ids: np.ndarray) -> pd.DataFrame:
    """The simulation's verdicts on the candidates' own passages."""
    is_candidates = open_set.truth < open_set.candidates
    truth = open_set.truth[is_candidates]
    probabilities = open_set.probabilities(open_set.insiders.scores[is_candidates])
    best = probabilities[:, :-1].max(axis=1)
    weights = open_set.insiders.weights[is_candidates]
    errors = probabilities - (np.arange(probabilities.shape[1]) == truth[:, None])
    return pd.DataFrame(
        {
            "text": ids[open_set.insiders.rows[is_candidates]],
            "author": names[truth],
            "nearest": names[probabilities[:, :-1].argmax(axis=1)],
            "probability": best.round(9),
            "named": best >= open_set.naming_threshold,
            "weight": weights / (weights.sum() or 1),
            "group": open_set.groups[is_candidates],
            "squared_error": (errors**2).sum(axis=1),
        }
    )


def _summary(open_set: OpenSet, passages: pd.DataFrame) -> dict[str, Any]:
    weights = passages.weight.to_numpy()
    groups = passages.group.to_numpy()
    is_named = passages.named.to_numpy()
    is_wrong = (passages.nearest != passages.author).to_numpy()
    rates: dict[str, Rate] = {
        "wrong": rate_of(is_wrong, weights * is_named, groups),
        "lost": rate_of(~is_named, weights, groups),
        "admitted": open_set.admitted,
    }
    summary: dict[str, Any] = {"works": len(np.unique(open_set.groups))}
    for name, rate in rates.items():
        summary |= {name: rate.rate, f"{name}_low": rate.low, f"{name}_high": rate.high}
    if len(passages):
        summary["brier"] = weights @ passages.squared_error
        summary["constant_brier"] = 1 - 1 / passages.author.nunique()
    return {name: round(value, 9) for name, value in summary.items()}
