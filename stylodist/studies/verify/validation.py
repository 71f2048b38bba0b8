"""Cross-validation on labelled pairs, and calibrated answers for them and for the others."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from stylodist.audit.findings import Finding
from stylodist.block import Counts
from stylodist.engine.graph import task
from stylodist.engine.learning import LazyDataset, cross_validate
from stylodist.engine.session import Session
from stylodist.errors import listing
from stylodist.learn.dataset import UNKNOWN, Dataset
from stylodist.learn.model import HeldOut
from stylodist.learn.pairs.comparing import Measured
from stylodist.learn.pairs.documents import STYLE
from stylodist.learn.pairs.models import CLASSES, POOLED_WORDS, inputs_of, model_named
from stylodist.learn.pairs.ratios import Ratios
from stylodist.learn.splits import Split, by_group
from stylodist.studies.verify.groups import groups_for_folds
from stylodist.studies.verify.measuring import Measurer
from stylodist.studies.verify.reading import ReadPairs
from stylodist.studies.verify.settings import VerifySettings
from stylodist.studies.verify.views import Views

ASKED = -1  # The fold of the pairs to answer.
FOREIGN = 0.5  # Of the usual share of function words. Under it, a text is in another language.


class Validation(NamedTuple):
    read: ReadPairs
    labelled: int  # The labelled pairs come first.
    measured: Measured
    answers: pd.DataFrame
    """pair, method, repeat, fold, score, and ln LR as log_ratio, low, high and its bound."""
    foreign: np.ndarray  # For each pair, whether it seems to be in another language.
    findings: list[Finding]


class Calibrated(NamedTuple):
    """Some pairs to score, and the splits whose held-out scores calibrate theirs."""

    repeat: int
    fold: int
    split: Split
    calibrating: list[Split]


def validate(
    session: Session,
    settings: VerifySettings,
    views: Views,
    read: ReadPairs,
    labelled: int,
    methods: Sequence[str],
    independent: int | None = None,
) -> Validation:
    """Each method's answers. No pair takes part in the fit or the calibration that answers it."""
    pairs = read.pairs
    train = pairs[:labelled]
    asked = pairs[labelled:]
    labels = np.array([int(bool(pair.same)) for pair in train])
    groups, findings = groups_for_folds(train, read.texts[:labelled], read.shares_text)
    rounds = _nested_splits(labels, groups, len(asked), settings)
    first_splits = [each.split for each in rounds if each.repeat == 0]
    measured = Measurer(read, settings.seed).measured(first_splits, views.masked)
    if settings.is_case:  # Plain similarities follow a text's kind as much as its author.
        measured = measured._replace(likeness=measured.likeness[:, :0])

    models = [model_named(name) for name in methods]
    target = np.append(labels, np.full(len(asked), UNKNOWN))
    with_words = any(POOLED_WORDS in model.families for model in models)
    dataset = _dataset(read, measured, target, with_words)
    splits = _merged([split for each in rounds for split in (each.split, *each.calibrating)])
    held_out = cross_validate(session, dataset, models, splits, stage="Calibrating")
    answers = pd.concat(
        _answers(scores, each, labels, independent).assign(method=method)
        for method, scores in zip(methods, map(_Scores, held_out), strict=True)
        for each in rounds
    )
    answers = answers.sort_values("pair", kind="stable", ignore_index=True)

    foreign = _foreign(measured, labelled)
    if foreign.any():
        unanswered = foreign[answers["pair"]]
        answers.loc[unanswered, "score"] = 0.5
        answers.loc[unanswered, ["log_ratio", "low", "high"]] = 0.0
        places = listing(
            dict.fromkeys(pairs[row].place for row in np.flatnonzero(foreign).tolist())
        )
        message = (
            f"No evidence is claimed for {places}. Both texts have few of the other texts'"
            " common words. Are they in another language?"
        )
        findings.append(Finding("foreign", message))
    return Validation(read, labelled, measured, answers, foreign, findings)


def seen_in_training(validation: Validation) -> list[Finding]:
    """Which of the pairs to answer share text with the training pairs."""
    read = validation.read
    training_texts = np.unique(read.texts[: validation.labelled])
    is_copy = read.shares_text[:, training_texts].sum(axis=1) > 0
    seen = np.flatnonzero(is_copy[read.texts[validation.labelled :]].any(axis=1))
    if not len(seen):
        return []
    ids = listing(read.pairs[validation.labelled + row].id for row in seen.tolist())
    message = (
        f"{len(seen):,} of the pairs to answer share text with the training pairs: {ids}. No"
        " text was compared with its own copy, but scores on these may be optimistic."
    )
    return [Finding("test-copy", message)]


def _nested_splits(
    labels: np.ndarray, groups: np.ndarray, asked: int, settings: VerifySettings
) -> list[Calibrated]:
    """Each fold of each repeat, calibrated by the other folds; and then the pairs to answer."""
    count = min(settings.folds, len(np.unique(groups)))
    rounds = []
    for repeat in range(settings.repeats):
        splits = by_group(labels, groups, count, settings.seed + repeat)
        for fold, split in enumerate(splits):
            parts = [other.test for other in splits if other is not split]
            if len(parts) < 2:
                parts = [split.training[::2], split.training[1::2]]
            inner = [Split(np.setdiff1d(split.training, part), part) for part in parts]
            rounds.append(Calibrated(repeat, fold, split, inner))
    if asked:
        final = Split(np.arange(len(labels)), len(labels) + np.arange(asked))
        calibrating = [each.split for each in rounds if each.repeat == 0]
        rounds.append(Calibrated(0, ASKED, final, calibrating))
    return rounds


def _merged(splits: Sequence[Split]) -> list[Split]:
    """One split for each set of training rows, which halves the fits of nested folds."""
    by_training: dict[bytes, Split] = {}
    for split in splits:
        earlier = by_training.get(split.training.tobytes(), split)
        test = np.union1d(earlier.test, split.test)
        by_training[split.training.tobytes()] = Split(split.training, test)
    return list(by_training.values())


class _Scores:
    """One model's scores of "same author", for any of the splits that were merged."""

    def __init__(self, held_out: HeldOut) -> None:
        self.by_training = {
            split.training.tobytes(): (split.test, scores[:, 1])
            for split, scores in zip(held_out.splits, held_out.scores, strict=True)
        }

    def of(self, split: Split) -> np.ndarray:
        rows, scores = self.by_training[split.training.tobytes()]
        return np.asarray(scores[np.searchsorted(rows, split.test)])


def _answers(
    scores: _Scores, calibrated: Calibrated, labels: np.ndarray, independent: int | None
) -> pd.DataFrame:
    rows = np.concatenate([split.test for split in calibrated.calibrating])
    held_out = np.concatenate([scores.of(split) for split in calibrated.calibrating])
    ratios = Ratios.fit(held_out, labels[rows] == 1, independent)
    own = scores.of(calibrated.split)
    low, high = ratios.interval(own)
    return pd.DataFrame(
        {
            "pair": calibrated.split.test,
            "repeat": calibrated.repeat,
            "fold": calibrated.fold,
            "score": ratios.score(own),
            "log_ratio": ratios.log_ratio(own),
            "low": low,
            "high": high,
            "bound": max(ratios.bounds),
        }
    )


def _dataset(
    read: ReadPairs, measured: Measured, target: np.ndarray, with_words: bool
) -> LazyDataset:
    """A row for each pair."""
    counts = {
        family: task(Counts, matrix=matrix, totals=np.ones(len(target)))
        for family, matrix in inputs_of(measured).items()
    }
    if with_words:
        counts[POOLED_WORDS] = read.pooled_words()
    rows = pd.DataFrame({"text": read.texts[:, 1], "start": 0, "stop": read.words[:, 1]})
    return LazyDataset(counts, {}, Dataset({}, rows, target, CLASSES))


def _foreign(measured: Measured, labelled: int) -> np.ndarray:
    """Beside texts in another language, any two texts would look like one author's."""
    shares = measured.style[:, :, STYLE.index("function words")]
    foreign = shares.max(axis=1) < FOREIGN * np.median(shares[:labelled])
    foreign[:labelled] = False
    return np.asarray(foreign)
