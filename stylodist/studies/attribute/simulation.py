"""Attribution, tried on the candidates' own works with whole groups held out."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from stylodist.block import Counts
from stylodist.counting.fragments import Fragments
from stylodist.engine.graph import Node, task
from stylodist.engine.session import Session
from stylodist.learn.discriminant import Discriminant, fit_discriminant
from stylodist.learn.neighbours import Rules, nearest_by_author
from stylodist.learn.splits import ALWAYS, assign_folds, groups_per_label
from stylodist.learn.tally import Setting, Tally, choose
from stylodist.learn.verdicts import FEWEST_CANDIDATES, Simulation, winners
from stylodist.measures.declaration import Measure
from stylodist.studies.layout import Layout

FOLDS = 5
MARGIN = 0.02  # Among dozens of settings one wins by luck, so it must beat the model by this much.


class Method(NamedTuple):
    measure: Measure | None = None  # None is the model.
    mfw: int | None = None

    @property
    def name(self) -> str:
        return self.measure.name if self.measure else "model"


@dataclass(frozen=True)
class Known:
    """The candidates' fragments at one length, with a task for the counts of each family."""

    layout: Layout
    fragments: Fragments
    for_model: list[Node]
    for_measures: list[Node]

    @property
    def authors(self) -> np.ndarray:
        return self.layout.authors[self.fragments.texts]

    @property
    def groups(self) -> np.ndarray:
        return self.layout.groups[self.fragments.texts]

    def nearest(
        self,
        methods: Sequence[Method],
        rules: Rules,
        rows: np.ndarray,
        asked: list[Node] | np.ndarray,
    ) -> Node:
        """A task for measures at one MFW, from some rows, for other rows or other counts."""
        held_out = isinstance(asked, np.ndarray)
        return task(
            _nearest,
            self.for_measures,
            self.for_measures if isinstance(asked, np.ndarray) else asked,
            rows=(rows, asked if held_out else slice(None)),
            authors=self.authors[rows],
            texts=self.fragments.texts[rows],
            count=len(self.layout.names),
            measures=[method.measure for method in methods],
            mfw=methods[0].mfw,
            rules=rules,
            # A disputed text's verdict must not move with the rounding of what came with it.
            dtype=np.float32 if held_out else np.float64,
            on_gpu=bool(rules.gpu),
        )


class Trained(NamedTuple):
    model: Discriminant
    simulation: Simulation | None  # None if fewer than two candidates have two groups.
    tally: Tally | None


def methods_of(measures: Sequence[Measure], mfw: Sequence[int]) -> list[Method]:
    """In the order that breaks ties, with those at one MFW together."""
    return [
        Method(),
        *(Method(m, size) for size in mfw for m in measures if not m.whole_vocabulary),
        *(Method(m) for m in measures if m.whole_vocabulary),
    ]


def by_mfw(methods: Sequence[Method]) -> list[list[Method]]:
    sharing: dict[int | None, list[Method]] = {}
    for method in methods:
        if method.measure:
            sharing.setdefault(method.mfw, []).append(method)
    return list(sharing.values())


def train(
    session: Session, known: Known, methods: Sequence[Method], rules: Rules, seed: int
) -> Trained:
    authors, groups, count = known.authors, known.groups, len(known.layout.names)
    works = groups_per_label(authors, groups, count)
    folds, scored = np.full(len(authors), ALWAYS), works >= 2
    if scored.sum() >= 2:
        own = scored[authors] | np.isin(groups, groups[scored[authors]])
        folds[own] = assign_folds(authors[own], groups[own], min(FOLDS, works.max()), seed)
    held = np.flatnonzero((folds != ALWAYS) & scored[authors])
    splits = [(folds != fold, held[folds[held] == fold]) for fold in np.unique(folds[held])]

    def model(training: np.ndarray, asked: np.ndarray | None) -> Node:
        labels: Any = {"authors": authors, "groups": groups, "count": count}
        return task(_model, known.for_model, rows=np.flatnonzero(training), asked=asked, **labels)

    jobs = [(0, asked, model(training, asked)) for training, asked in splits]
    jobs += [
        (methods.index(some[0]), asked, known.nearest(some, rules, np.flatnonzero(training), asked))
        for training, asked in splits
        for some in by_mfw(methods)
    ]
    strangers = bool(splits) and np.count_nonzero(works) >= FEWEST_CANDIDATES
    if strangers:  # Authors are held out too, and the others train on as little as in a fold.
        turns = np.cumsum(works > 0)[authors] % FOLDS
        for turn in np.unique(turns[held]):
            kept = (turns != turn) & splits[turn % len(splits)][0]
            kept &= ~np.isin(groups, groups[turns == turn])
            asked = held[turns[held] == turn]
            jobs.append((len(methods), asked, model(kept if kept.any() else turns != turn, asked)))
    whole = model(np.ones(len(authors), bool), None)
    final, *results = session.gather(*[whole, *(job[2] for job in jobs)], stage="Validating")
    if not splits:
        return Trained(final, None, None)

    scores = np.empty((len(methods) + strangers, len(held), count), np.float32)
    for (first, asked, _), result in zip(jobs, results, strict=True):
        scores[first : first + len(result), np.searchsorted(held, asked)] = result
    scores, outside = scores[: len(methods)], scores[-1] if strangers else np.empty((0, count))
    authors, groups = authors[held], groups[held]
    _, firsts, cells = np.unique(groups.astype(np.int64) * count + authors, True, True)
    right = [winners(own) == authors for own in scores]
    tally = Tally(
        [Setting(method.name, method.mfw, "") for method in methods],
        np.array([np.bincount(cells, own) for own in right]),
        np.bincount(cells),
        authors[firsts],
        groups[firsts],
        count,
    )
    choice = choose(tally, np.arange(len(methods)), scored, head_start=MARGIN)
    texts, chosen = known.fragments.texts[held], choice.held_out[cells]
    return Trained(
        final, Simulation(texts, groups, authors, scores, chosen, choice.overall, outside), tally
    )


def _model(
    counts: Sequence[Counts], rows: np.ndarray, asked: np.ndarray | None, **labels: Any
) -> Discriminant | np.ndarray:
    model = fit_discriminant(counts, rows, **labels)
    return model if asked is None else model.scores(model.chosen(counts, asked))[None]


def _nearest(
    known: Sequence[Counts], asked: Sequence[Counts], rows: tuple[np.ndarray, ...], **rest: Any
) -> np.ndarray:
    known, asked = [part.take(rows[0]) for part in known], [part.take(rows[1]) for part in asked]
    return nearest_by_author(known, asked, **rest)
