"""Dividing texts among candidates: one model, its held-out scores, and a path for each text."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from stylodist.counting.fragments import Fragments
from stylodist.engine.learning import Trial, run_trials
from stylodist.engine.preparing import Prepared
from stylodist.engine.segmenting import keep_fitted, pooled_dataset, score_windows
from stylodist.learn.model import Fitted, Model
from stylodist.learn.segmentation.hands import NOBODY
from stylodist.learn.segmentation.paths import interpolate
from stylodist.learn.segmentation.scale import Scale, centred
from stylodist.learn.segmentation.splices import CELL, Run
from stylodist.learn.segmentation.validation import divide_and_validate
from stylodist.learn.splits import Split
from stylodist.studies.segment.answer import Answer
from stylodist.studies.segment.places import Placed
from stylodist.studies.segment.tapes import Tapes, Windows

WINDOW_OVERLAP = 4  # Each word of a text lies in this many windows.
FEWEST_FOR_OUTSIDERS = 4  # With fewer candidates, a model without one of them is another problem.
MOST_OUTSIDER_SPLITS = 6


class Trained(NamedTuple):
    fitted: Fitted
    candidates: np.ndarray  # The authors who have a tape, by their numbers in the corpus.
    scale: Scale
    runs: list[Run]  # On that scale, with the candidates numbered from 0.


def divide_among(
    known: Prepared,
    authors: Sequence[str],
    tapes: Tapes,
    asked: Prepared,
    texts: Sequence[Placed],
    model: Model,
    window: int,
    seed: int,
) -> Iterator[Answer]:
    """The answer for each text. Only the known texts on the tapes take part."""
    trained = _train(known, tapes, model, window)
    names = np.array([*(authors[number] for number in trained.candidates), ""])
    windows = _covering(texts, window)
    all_scores = score_windows(asked, windows, model, trained.fitted, authors)
    for text in texts:
        known.session.raise_if_cancelled()
        own = windows.texts == text.number
        centres = (windows.starts[own] + windows.stops[own]) / 2
        window_scores = trained.scale.apply(all_scores[own][:, trained.candidates])
        scores = interpolate(window_scores, centres, text.cells.centres)
        division, validation = divide_and_validate(
            scores, text.cells, trained.scale, trained.runs, window, seed
        )
        edges = text.cells.edges[division.bounds]
        stretches = {
            "first_word": edges[:-1],
            "words": np.diff(edges),
            "author": names[division.authors],  # NOBODY takes the last name, which is empty.
            "hand": names[division.authors],
            "nearest": names[division.nearest],
            "probability": division.probabilities,
        }
        lows, highs = text.cells.edges[division.seam_ranges].T
        seams = {"word": edges[1:-1], "low": lows, "high": highs, "drawn": True}
        summary = {
            "basis": "candidates",
            "method": model.name,
            "length": window,
            "candidates": len(trained.candidates),
            "works": validation.false_seams.works,
            "penalty": validation.penalty,
            "typical_stretch": validation.typical_stretch,
            "fit": validation.fit,
            "expected_accuracy": validation.expected_accuracy(
                tapes.kept_share, len(trained.candidates)
            ),
            "held_out_accuracy": validation.accuracy,
            "outsiders_unnamed": validation.outsiders_unnamed,
            "false_seam_rate": validation.false_seams.rate,
            "false_seam_low": validation.false_seams.low,
            "false_seam_high": validation.false_seams.high,
            "control_words": validation.control_words,
            "shortest_stretch": validation.shortest_stretch,
            "optimistic": bool((tapes.works == 1).any()),
        }
        curves = pd.DataFrame(window_scores, centres.astype(np.int64), names[:-1])
        yield Answer(
            text, pd.DataFrame(stretches), pd.DataFrame(seams), curves, summary, validation.found
        )


def _covering(texts: Sequence[Placed], window: int) -> Fragments:
    """Overlapping windows from each text's first word to its last."""
    starts = []
    for text in texts:
        room = text.size - window
        count = int(np.ceil(WINDOW_OVERLAP * room / window)) + 1
        starts.append(np.linspace(0, room, count).astype(np.int64))
    numbers = np.repeat([text.number for text in texts], [len(each) for each in starts])
    return Fragments(numbers, np.concatenate(starts), np.concatenate(starts) + window, window)


def _train(known: Prepared, tapes: Tapes, model: Model, window: int) -> Trained:
    """The model of all known works, and the probes' scores without their work or their author."""
    training = tapes.training(window)
    probes = tapes.probes(window)
    rows = Windows(*map(np.concatenate, zip(training, probes, strict=True)))
    dataset = pooled_dataset(known, *tapes.pieces(rows.starts, rows.stops))
    is_probe = np.arange(len(rows.tapes)) >= len(training.tapes)
    candidates, tape_authors = np.unique(tapes.table["author"], return_inverse=True)

    def leaving_out(labels: np.ndarray) -> list[Split]:
        return [
            Split(np.flatnonzero(~is_probe & ~out), np.flatnonzero(is_probe & out))
            for out in np.unique(labels)[:, None] == labels[rows.tapes]
        ]

    whole = Split(np.flatnonzero(~is_probe), np.flatnonzero(is_probe)[:1])
    by_fold = leaving_out(tapes.table["fold"].to_numpy())
    by_author = []
    if len(candidates) >= FEWEST_FOR_OUTSIDERS:
        by_author = leaving_out(tape_authors % MOST_OUTSIDER_SPLITS)
    trial = Trial(dataset, [model], [whole, *by_fold, *by_author], keep_fitted, watched={0})
    [[held_out]] = run_trials(known.session, [trial], "Validating")
    scores = np.full((2, len(rows.tapes), len(candidates)), np.nan)
    for place, split in enumerate([*by_fold, *by_author]):
        scores[int(place >= len(by_fold)), split.test] = held_out.scores[place + 1][:, candidates]
    own_scores, outsider_scores = scores[:, is_probe]

    authors = tape_authors[probes.tapes]
    outsider_means = None
    if by_author:
        by_outsider = pd.DataFrame(centred(outsider_scores)).groupby(authors).mean()
        outsider_means = by_outsider.mean().to_numpy()
    scale = Scale.fit(own_scores, authors, probes.tapes, window, outsider_means)
    runs = _runs(scale.apply(own_scores), probes, tape_authors)
    if by_author:
        runs += _runs(scale.apply(outsider_scores), probes, np.full_like(tape_authors, NOBODY))
    return Trained(held_out.observed[0], candidates, scale, runs)


def _runs(scores: np.ndarray, probes: Windows, tape_authors: np.ndarray) -> list[Run]:
    """Each tape's probes as a run of cells."""
    runs = []
    for tape, author in enumerate(tape_authors.tolist()):
        own = probes.tapes == tape
        starts = probes.starts[own]
        stops = probes.stops[own]
        cells = np.arange(starts[0], stops[-1], CELL) + CELL / 2
        runs.append(Run(interpolate(scores[own], (starts + stops) / 2, cells), author, tape))
    return runs
