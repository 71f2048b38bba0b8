"""Each method's score, learnt from labelled pairs and calibrated out of fold."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from stylodist.block import Counts
from stylodist.counting.notation import Family
from stylodist.learn.inputs import scale
from stylodist.learn.pairs.calibration import Calibration, calibrate
from stylodist.learn.pairs.comparing import Compared

BASELINE_FEATURES = 50_000


class Evidence(NamedTuple):
    """For every pair, labelled or not."""

    compared: Compared
    words: Counts | None  # Words and their pairs, of both texts together.
    same: np.ndarray
    folds: np.ndarray


def answer(
    evidence: Evidence,
    method: str,
    training: np.ndarray,
    asked: np.ndarray,
    independent: int | None,
) -> tuple[np.ndarray, Calibration]:
    """The scores of some pairs, and a calibration from the training pairs' own folds."""
    folds, same = evidence.folds[training], evidence.same[training]
    if len(np.unique(folds)) < 2:
        folds = np.arange(len(training)) % 2
    score, held_out = _SCORERS[method](evidence, training), np.zeros(len(training))
    for fold in np.unique(folds):
        held_out[folds == fold] = score(training[folds != fold], training[folds == fold])
    return score(training, asked), calibrate(held_out, same, independent)


Score = Callable[[np.ndarray, np.ndarray], np.ndarray]  # From the rows to learn on, and to score.


def _learnt(x: Any, same: np.ndarray, c: float) -> Score:
    from sklearn.linear_model import LogisticRegression

    def score(known: np.ndarray, asked: np.ndarray) -> np.ndarray:
        if len(np.unique(same[known])) < 2:
            return np.zeros(len(asked))
        model = LogisticRegression(C=c, class_weight="balanced", solver="newton-cg", tol=1e-3)
        return np.asarray(model.fit(x[known], same[known]).decision_function(x[asked]))

    return score


def _standard(x: np.ndarray, training: np.ndarray) -> np.ndarray:
    """A pair unlike any in training must not be taken as overwhelming evidence."""
    spread = x[training].std(axis=0)
    return np.clip((x - x[training].mean(axis=0)) / np.where(spread > 1e-9, spread, np.inf), -6, 6)


def _words(evidence: Evidence, training: np.ndarray) -> Any:
    assert evidence.words
    return scale(evidence.words, Family(), training, True, BASELINE_FEATURES).matrix


def _style(evidence: Evidence, training: np.ndarray) -> np.ndarray:
    first, second = evidence.compared.style.transpose(1, 0, 2)
    return _standard(
        np.c_[first, second, abs(first - second), evidence.compared.proposed], training
    )


def _combined(evidence: Evidence, training: np.ndarray) -> Score:
    parts = _words(evidence, training), sparse.csr_array(_style(evidence, training))
    return _learnt(sparse.hstack(parts, "csr"), evidence.same, 1)


def _similarity(evidence: Evidence, training: np.ndarray) -> Score:
    similarities, others, *_, proposed = evidence.compared
    return _learnt(_standard(np.c_[similarities, others, proposed], training), evidence.same, 0.02)


def _impostors(evidence: Evidence) -> np.ndarray:
    return np.log(evidence.compared.impostors)


def _lambdag(evidence: Evidence) -> np.ndarray:
    return np.asarray(evidence.compared.lambdag.mean(axis=1))


def _fusion(evidence: Evidence, training: np.ndarray) -> Score:
    similarities, others, *_, proposed = evidence.compared
    main = np.c_[similarities, _impostors(evidence), evidence.compared.lambdag]
    x = np.c_[_standard(main, training), _standard(np.c_[others, proposed], training)]
    return _learnt(x, evidence.same, 0.02)


_SCORERS: dict[str, Callable[[Evidence, np.ndarray], Score]] = {
    "tfidf": lambda e, training: _learnt(_words(e, training), e.same, 1),
    "stylometric": lambda e, training: _learnt(_style(e, training), e.same, 1),
    "combined": _combined,
    "similarity": _similarity,
    "impostors": lambda e, _: lambda _, asked: _impostors(e)[asked],
    "lambdag": lambda e, _: lambda _, asked: _lambdag(e)[asked],
    "fusion": _fusion,
}
