"""The rows of `attribute`'s tables."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from stylodist.learn.tally import Tally, author_rates, intervals
from stylodist.learn.verdicts import UNKNOWN, Judge, Rate, Simulation, winners
from stylodist.studies.job import Part

ROLLING = 4  # The candidates followed along a text.
FOREIGN = "it has few of the candidates' common words. Is it in their language and spelling?"


def verdict(
    judge: Judge | None, scores: np.ndarray, by_model: np.ndarray, names: np.ndarray, foreign: bool
) -> dict[str, Any]:
    """From the scores of a text's fragments. Without a judge there is a name, but no figures."""
    means = scores.mean(axis=0, dtype=np.float64)
    first, second = np.argsort(-np.nan_to_num(means, nan=-np.inf), kind="stable")[:2]
    probabilities, fits, error = np.full(len(names), np.nan), not foreign, UNKNOWN
    if judge and fits:
        probabilities, fits, error = judge.verdict(means, by_model.mean(axis=0))
    shown = probabilities.round(9) if fits else np.full(len(names), np.nan)
    return {
        "author": str(names[first]) if fits else "",
        "probability": shown[first],
        "expected_error": error.rate,
        "error_low": error.low,
        "error_high": error.high,
        "error_works": error.works,
        "nearest": str(names[first]),
        "runner_up": str(names[second]),
        "runner_up_probability": shown[second],
        "note": FOREIGN * foreign,
    }


def along(
    judge: Judge | None, spans: pd.DataFrame, scores: np.ndarray, names: np.ndarray
) -> Iterator[Part]:
    """Each fragment's own verdict, and the leading candidates' probabilities along the text."""
    best = winners(scores)
    shares = judge.calibrate(scores).round(9) if judge else np.eye(len(names))[best]
    stated = shares.max(axis=1) if judge else np.nan
    yield "fragments", spans.assign(author=names[best], probability=stated)
    leading = np.argsort(-shares.sum(axis=0), kind="stable")[:ROLLING]
    repeated = spans.iloc[np.tile(np.arange(len(spans)), len(leading))]
    authors = names[leading].repeat(len(spans))
    yield "rolling", repeated.assign(author=authors, share=shares[:, leading].T.ravel())


def mean_rates(tally: Tally) -> np.ndarray:
    """Of each method."""
    sizes = tally.by_author(tally.sizes)
    return np.asarray(
        (tally.by_author(tally.correct)[:, sizes > 0] / sizes[sizes > 0]).mean(axis=1)
    )


def validation(
    simulation: Simulation, tally: Tally, names: np.ndarray, seed: int
) -> Iterator[Part]:
    count, cells = tally.correct.shape
    scored = tally.by_author(tally.sizes) > 0
    of_group = dict(zip(simulation.groups.tolist(), simulation.chosen.tolist(), strict=True))
    nested = np.array([of_group[group] for group in tally.groups.tolist()])
    settings = np.vstack([np.repeat(np.arange(count)[:, None], cells, axis=1), nested])
    low, high = intervals(tally, settings, scored, seed)
    methods = pd.DataFrame(tally.settings).rename(columns={"measure": "method"})[["method", "mfw"]]
    chosen = np.arange(count) == simulation.best
    yield (
        "validation",
        methods.assign(tpr=mean_rates(tally), low=low[:-1], high=high[:-1], chosen=chosen),
    )
    rates = author_rates(tally, nested, scored)
    yield "accuracy", pd.DataFrame({"tpr": [rates.mean()], "low": low[-1], "high": high[-1]})
    works = np.bincount(tally.authors, minlength=len(names))[scored]
    yield "authors", pd.DataFrame({"author": names[scored], "works": works, "tpr": rates})


def simulated(judge: Judge, size: int, names: np.ndarray, ids: np.ndarray) -> Iterator[Part]:
    """The verdicts on held-out passages of one size, and their summary."""
    count, weights = len(names), judge.weights / judge.weights.sum()
    errors = judge.probabilities - (np.arange(count) == judge.authors[:, None])
    summary: dict[str, Any] = {"size": size, "works": len(np.unique(judge.groups))}
    rates: dict[str, Rate] = {"wrong": judge.rate(judge.wrong, judge.named), "lost": judge.lost}
    for name, rate in (rates | {"admitted": judge.admitted}).items():
        summary |= {name: rate.rate, f"{name}_low": rate.low, f"{name}_high": rate.high}
    constant = 1 - 1 / len(np.unique(judge.authors))
    summary |= {"brier": weights @ (errors**2).sum(axis=1), "constant_brier": constant}
    yield "simulation", pd.DataFrame([summary])
    passages = {
        "size": size,
        "text": ids[judge.texts],
        "author": names[judge.authors],
        "nearest": names[judge.probabilities.argmax(axis=1)],
        "probability": judge.probabilities.max(axis=1),
        "named": judge.named,
        "weight": weights,
    }
    yield "held_out", pd.DataFrame(passages)
