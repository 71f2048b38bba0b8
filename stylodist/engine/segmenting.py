"""The tasks of `segment`: pooled counts, the scores of a text's windows, and its divisions."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from stylodist.block import Counts
from stylodist.corpus.divisions import Division, divisions
from stylodist.counting.fragments import Fragments
from stylodist.engine.graph import task
from stylodist.engine.learning import LazyDataset, dataset_of
from stylodist.engine.preparing import Prepared
from stylodist.learn.arrays import sum_rows
from stylodist.learn.dataset import UNKNOWN, Dataset
from stylodist.learn.model import Fitted, Model

WINDOWS_PER_TASK = 4000  # Their counts take some 200 MB in the default views.


def pooled_dataset(known: Prepared, pieces: Fragments, rows: np.ndarray) -> LazyDataset:
    """A dataset in which each piece's counts are added to the row that `rows` gives it.

    A row takes its labels from its first piece. The pieces may come in any order.
    """
    order = np.argsort(pieces.texts, kind="stable")
    in_order = Fragments(pieces.texts[order], pieces.starts[order], pieces.stops[order], 0)
    dataset = dataset_of(known, in_order, known.counting.families)
    _, firsts = np.unique(rows[order], return_index=True)
    counts = {
        family: task(_pool, node, rows=rows[order]) for family, node in dataset.counts.items()
    }
    return replace(dataset, counts=counts, labels=dataset.labels.take(firsts))


def score_windows(
    asked: Prepared, windows: Fragments, model: Model, fitted: Fitted, classes: Sequence[str]
) -> np.ndarray:
    """Windows × classes of scores, counted a block at a time so that memory is bounded."""
    score = asked.session.runner.apart(_score) if model.needs_own_process else _score
    nodes = []
    for first in range(0, len(windows.texts), WINDOWS_PER_TASK):
        part = slice(first, first + WINDOWS_PER_TASK)
        block = Fragments(windows.texts[part], windows.starts[part], windows.stops[part], 0)
        dataset = dataset_of(asked, block, model.families)
        dataset = dataset.labelled(np.full(len(block.texts), UNKNOWN), classes)
        nodes.append(task(score, dataset.node(model.families), fitted=fitted))
    scores = []
    step = asked.session.threads
    with asked.session.stage("Scoring", len(nodes)) as advance:
        for first in range(0, len(nodes), step):
            scores += asked.session.gather(*nodes[first : first + step])
            advance(step)
    return np.concatenate(scores)


def divisions_of(prepared: Prepared, marker: str | None) -> list[list[Division]]:
    """Each text's own divisions."""
    session = prepared.session
    name = prepared.counting.tokenizer.name
    texts = session.runner.readable(prepared.corpus.texts)
    return session.gather(*(task(divisions, text=t, marker=marker, tokenizer=name) for t in texts))


def keep_fitted(fitted: Fitted, training: Dataset, test: Dataset) -> Fitted:
    """The observer that hands back the fitted model itself."""
    return fitted


def _pool(counts: Counts, rows: np.ndarray) -> Counts:
    if len(rows) == rows.max() + 1:  # Each piece is a row, so nothing need be added.
        return counts.take(np.argsort(rows))
    return Counts(sum_rows(counts.matrix, rows), sum_rows(counts.totals, rows))


def _score(dataset: Dataset, fitted: Fitted) -> np.ndarray:
    return fitted.scores(dataset.unlabelled())
