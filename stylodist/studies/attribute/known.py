"""The known works at one fragment length: their dataset, and the design of their simulation."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from stylodist.block import Counts
from stylodist.counting.fragments import Fragments
from stylodist.counting.notation import Family
from stylodist.counting.vocabulary import Selection
from stylodist.engine.graph import Node, task
from stylodist.engine.learning import LazyDataset, dataset_of
from stylodist.engine.preparing import Prepared
from stylodist.learn.model import ClosedForm, Model
from stylodist.learn.simulation import Design, Simulation, design_of
from stylodist.learn.subjects import Background, Remoteness
from stylodist.studies.attribute.fragments import known_fragments
from stylodist.studies.holding import NO_VALUE
from stylodist.studies.layout import Layout

FOLDS = 5
CLOSED_FORM_FOLDS = 10  # They cost little, and each is then nearer to the verdict's own model.
WIDEST = 40_000  # Of a family's features. The model takes 20,000, by another ranking.


@dataclass(frozen=True, eq=False)
class Known:
    """The first `candidates` of the layout's authors are candidates, and the rest the reference."""

    prepared: Prepared
    layout: Layout
    candidates: int
    fragments: Fragments
    dataset: LazyDataset
    model: Model  # The one that decides.
    held_out_values: np.ndarray | None  # Each text's code in the column that is held out.
    genres: np.ndarray | None

    @classmethod
    def at(
        cls,
        prepared: Prepared,
        layout: Layout,
        candidates: int,
        length: int,
        model: Model,
        most_fragments: int | None = None,
        whole_families: Sequence[Family] = (),
        held_out_values: np.ndarray | None = None,
        genres: np.ndarray | None = None,
    ) -> "Known":
        """Of `whole_families` every feature is counted, as some measures need."""
        fragments = known_fragments(layout, length, most_fragments)
        dataset = counted(prepared, fragments, model.families, whole_families)
        dataset = dataset.labelled(layout.authors[fragments.texts], layout.names)
        return cls(prepared, layout, candidates, fragments, dataset, model, held_out_values, genres)

    @property
    def length(self) -> int:
        return self.fragments.length

    @property
    def authors(self) -> np.ndarray:
        return self.dataset.labels.target

    @cached_property
    def groups(self) -> np.ndarray:
        """Each row's group, numbered without gaps."""
        return np.unique(self.dataset.labels.groups, return_inverse=True)[1]

    @property
    def leading_family(self) -> Family:
        """The one in which subject and kind are measured."""
        return self.model.families[0]

    def background(self) -> Node:
        """A task that gives what a text's subject and kind are measured against."""
        counts = self.dataset.counts[self.leading_family]
        return task(Background.fit, counts, groups=self.groups)

    def preparation(self) -> Node:
        """A task that gives the simulation's design, if any, and the rows' remoteness."""
        return task(
            _preparation,
            self.background(),
            self.dataset.counts[self.leading_family],
            authors=self.authors,
            folds=CLOSED_FORM_FOLDS if isinstance(self.model, ClosedForm) else FOLDS,
            seed=self.model.options.seed,
            values=self.by_row(self.held_out_values),
            genres=self.by_row(self.genres),
        )

    def simulation(
        self, design: Design | None, scores: Sequence[np.ndarray], remoteness: Remoteness
    ) -> Simulation | None:
        """From the scores of the design's splits."""
        if design is None:
            return None
        return Simulation.of(design, scores, self.authors, self.groups, remoteness)

    def by_row(self, codes: np.ndarray | None) -> np.ndarray | None:
        """Texts' codes in a column as the rows'. An empty cell has a value of its group's own."""
        if codes is None:
            return None
        values = codes[self.fragments.texts]
        return np.where(values == NO_VALUE, codes.max() + 1 + self.groups, values)


def top_features(prepared: Prepared) -> Selection:
    """The job's choice of features, cut to as many as a model can use."""
    return replace(prepared.counting.selection, most=WIDEST)


def counted(
    prepared: Prepared,
    fragments: Fragments,
    families: Sequence[Family],
    whole_families: Sequence[Family],
) -> LazyDataset:
    """The fragments' counts: of the top features of some families, and of all of others'."""
    clipped = [family for family in families if family not in whole_families]
    top = dataset_of(prepared, fragments, clipped, top_features(prepared))
    return top.beside(dataset_of(prepared, fragments, whole_families))


def measured(
    background: Background, counts: Counts, texts: np.ndarray
) -> tuple[Remoteness, list[bool]]:
    """The remoteness of some texts' windows, and for each text whether it is foreign."""
    edges = [*np.unique(texts, return_index=True)[1], len(texts)]
    is_foreign = [background.is_foreign(counts.take(slice(*rows))) for rows in pairwise(edges)]
    return background.measure(counts), is_foreign


def _preparation(
    background: Background,
    counts: Counts,
    authors: np.ndarray,
    folds: int,
    seed: int,
    values: np.ndarray | None,
    genres: np.ndarray | None,
) -> tuple[Design | None, Remoteness]:
    groups = background.groups
    design = design_of(authors, groups, background.affinities(), folds, seed, values, genres)
    return design, background.measure(counts, groups)
