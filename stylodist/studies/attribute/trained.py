"""The default model with all that its verdicts need, as plain data that can be saved."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from stylodist.audit.sketch import Sketch
from stylodist.block import Counts
from stylodist.corpus.text import Corpus
from stylodist.counting.cleaning import Cleaning
from stylodist.counting.fragments import Fragments
from stylodist.counting.notation import Family
from stylodist.counting.scheme import Counting
from stylodist.engine.features import apply_family
from stylodist.engine.learning import Trial, run_trials
from stylodist.engine.preparing import Prepared
from stylodist.engine.session import Session
from stylodist.errors import StylodistError
from stylodist.learn.arrays import winners
from stylodist.learn.dataset import UNKNOWN, Dataset
from stylodist.learn.model import Options
from stylodist.learn.models import make_model
from stylodist.learn.models.kernel_ridge import FittedRidge
from stylodist.learn.simulation import Simulation
from stylodist.learn.splits import Split
from stylodist.learn.subjects import Background
from stylodist.studies.attribute.fragments import (
    LEAST_SIZE,
    longest_length,
    windows,
    works_at,
)
from stylodist.studies.attribute.known import Known
from stylodist.studies.attribute.verdicts import Rules, Scored
from stylodist.studies.editions import edition_obstacle, words_by_side
from stylodist.studies.layout import Layout

A_COPY = (
    "it shares text with a known work, which it would simply match. The command attribute can"
    " judge it without that work"
)


@dataclass(frozen=True)
class Trained:
    length: int
    tokens: Mapping[Family, Sequence[str]]  # The names of each family's columns.
    model: FittedRidge
    simulation: Simulation | None
    background: Background
    cleaning: Cleaning
    sketch: Sketch
    words_by_side: np.ndarray  # Candidates × editions.

    def prepare(self, session: Session, corpus: Corpus, counting: Counting) -> Prepared:
        """Other texts, cleaned as the known ones were, with the layers that the model reads."""
        return session.prepare(corpus, counting.of_families(self.tokens), cleaning=self.cleaning)

    def nearest(self, texts: Prepared) -> np.ndarray:
        """The number of each text's nearest candidate."""
        return winners(np.array([text.scores.mean(axis=0) for text in self._scored(texts)]))

    def probabilities(self, texts: Prepared) -> np.ndarray:
        """Texts × candidates, given that a candidate is the author."""
        rules = Rules(range(len(self.model.offsets)), self.length, self.simulation, 0)
        rows = []
        for text in self._scored(texts):
            open_set = rules.open_set_for(text)
            if open_set is None:
                raise StylodistError("probabilities need two authors with two separate works each.")
            rows.append(open_set.probabilities(text.scores.mean(axis=0, keepdims=True))[0, :-1])
        return np.array(rows)

    def verdicts(
        self, texts: Prepared, names: Sequence[Any], outsider_prior: float
    ) -> list[dict[str, Any]]:
        """Each text's row of verdicts.csv."""
        rules = Rules(names, self.length, self.simulation, outsider_prior)
        pairs = zip(self._scored(texts), self._obstacles(texts), strict=True)
        return [rules.row(rules.verdict(text._replace(obstacle=why))) for text, why in pairs]

    def _obstacles(self, texts: Prepared) -> list[str]:
        """For each text, why its scores are no evidence, or ""."""
        obstacles = []
        for text, copied in enumerate(texts.copies_of(self.sketch)):
            if copied:
                obstacles.append(A_COPY)
            elif texts.sizes[text] < LEAST_SIZE * self.length:
                obstacles.append(f"it is far shorter than the {self.length:,} words of a fragment")
            elif texts.editions:
                side = int(texts.editions.sides[text])
                obstacles.append(
                    edition_obstacle(self.words_by_side, side, texts.editions.examples)
                )
            else:
                obstacles.append("")
        return obstacles

    def _scored(self, texts: Prepared) -> list[Scored]:
        fragments = windows(texts.sizes, np.arange(len(texts.sizes)), self.length)
        counts = counts_of(texts, fragments, self.tokens)
        rows = pd.DataFrame({"text": fragments.texts})
        scores = self.model.scores(Dataset(counts, rows, np.full(len(rows), UNKNOWN), ()))
        if self.simulation:
            scores /= self.simulation.noise
        leading = next(iter(counts.values()))
        scored = []
        for text, own in rows.groupby("text").indices.items():
            scored.append(
                Scored(
                    words=int(texts.sizes[text]),
                    starts=fragments.starts[own],
                    stops=fragments.stops[own],
                    scores=scores[own],
                    remoteness=self.background.measure(leading.take(own)),
                    is_foreign=self.background.is_foreign(leading.take(own)),
                )
            )
        return scored


def train(
    prepared: Prepared, authors: np.ndarray, count: int, length: int | None, seed: int
) -> Trained:
    """The model of these texts, whose `authors` are numbered up to `count`."""
    layout = Layout([str(n) for n in range(count)], authors, prepared.groups, prepared.sizes)
    length = length or longest_length(layout)
    if np.count_nonzero(works_at(layout, length)) < 2:
        raise StylodistError(f"two authors must have a text of {LEAST_SIZE * length:,.0f} words.")
    model = make_model("model", Options(prepared.counting.families, seed=seed))
    known = Known.at(prepared, layout, count, length, model)
    session = prepared.session
    session.keep(list(known.dataset.counts.values()))
    (design, remoteness), background = session.gather(known.preparation(), known.background())
    rows = np.arange(len(known.authors))
    splits = [*(design.splits if design else ()), Split(rows, rows[:0])]
    trial = Trial(known.dataset, [model], splits, _primal_form, watched=[len(splits) - 1])
    ((held_out,),) = run_trials(session, [trial], "Validating")
    fitted = held_out.observed[-1]
    # A skeleton is known by the words that it keeps, which the corpus has now chosen.
    chosen = {family: part.family for family, part in known.dataset.parts.items()}
    sides = prepared.editions.sides if prepared.editions else np.zeros(len(authors), int)
    return Trained(
        length=length,
        tokens={
            chosen[family]: names.to_pylist() for family, names in known.dataset.tokens.items()
        },
        model=replace(
            fitted,
            scalers={chosen[family]: scaler for family, scaler in fitted.scalers.items()},
            weights={chosen[family]: weights for family, weights in fitted.weights.items()},
        ),
        simulation=known.simulation(design, held_out.scores[:-1], remoteness),
        background=background,
        cleaning=prepared.cleaning,
        sketch=prepared.sketch,
        words_by_side=words_by_side(layout, sides),
    )


def counts_of(
    texts: Prepared, fragments: Fragments, tokens: Mapping[Family, Sequence[str]]
) -> dict[Family, Counts]:
    """The fragments' counts of these features, by family."""
    parts = [
        apply_family(texts.tokenised, family, pa.array(names, pa.large_string()))
        for family, names in tokens.items()
    ]
    counts = texts.session.gather(*(part.counts(fragments) for part in parts))
    return dict(zip(tokens, counts, strict=True))


def _primal_form(fitted: Any, training: Dataset, test: Dataset) -> FittedRidge:
    return fitted.in_primal_form()
