"""A case: the disputed texts that are judged at one length, against the same known fragments."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from stylodist.block import Counts
from stylodist.counting.fragments import Fragments
from stylodist.counting.notation import Family
from stylodist.engine.graph import task
from stylodist.engine.learning import LazyDataset, Trial, run_trials
from stylodist.engine.preparing import Prepared
from stylodist.learn.model import HeldOut, Model, Options
from stylodist.learn.models import make_model
from stylodist.learn.models.neighbours import NearestNeighbour
from stylodist.learn.passages import Difficulty
from stylodist.learn.splits import Split
from stylodist.learn.subjects import Background, Remoteness
from stylodist.studies.attribute import comparison, tables
from stylodist.studies.attribute.evidence import Explainer, readable, with_passages
from stylodist.studies.attribute.fragments import windows
from stylodist.studies.attribute.known import Known, counted, measured
from stylodist.studies.attribute.verdicts import Rules, Scored, Verdict
from stylodist.studies.job import Part

REFERENCE_SDS = 2.5  # A text this much more remote from the reference than its own is not its kind.
UNLIKE_REFERENCE = (
    "the reference is of another kind than the text, so it cannot show how other people would have"
    " written it. Give a reference of the same genre and medium"
)


@dataclass(frozen=True, eq=False)
class Case:
    known: Known
    disputed: Prepared
    texts: np.ndarray  # Their numbers among the disputed texts.
    barred: Mapping[int, np.ndarray]
    """For a text that may not be compared with some known texts, a flag for each of those."""
    obstacles: Mapping[int, str]
    explained: Sequence[int]  # The texts whose evidence is wanted.
    measures: Sequence[NearestNeighbour]  # The second opinions.
    whole_families: Sequence[Family]
    outsider_prior: float

    @cached_property
    def windows(self) -> Fragments:
        return windows(self.disputed.sizes, self.texts, self.known.length)

    @cached_property
    def asked(self) -> LazyDataset:
        return counted(self.disputed, self.windows, self.known.model.families, self.whole_families)

    @cached_property
    def dataset(self) -> LazyDataset:
        """The known rows, and after them the windows."""
        return self.known.dataset.followed_by(self.asked)

    @cached_property
    def ids(self) -> np.ndarray:
        return np.array([text.id for text in self.disputed.corpus.texts])

    @cached_property
    def names(self) -> np.ndarray:
        return np.array(self.known.layout.names)

    def rows_of(self, text: int) -> slice:
        """Its windows."""
        return slice(*np.searchsorted(self.windows.texts, [text, text + 1]))

    def splits(self, batches: Sequence[Sequence[int]]) -> list[Split]:
        """For each batch of texts: the known rows that all of them may meet, and their windows."""
        splits = []
        for batch in batches:
            is_barred = np.zeros(len(self.known.layout.sizes), bool)
            for text in batch:
                is_barred |= self.barred.get(text, False)
            training = np.flatnonzero(~is_barred[self.known.fragments.texts])
            test = np.flatnonzero(np.isin(self.windows.texts, batch))
            splits.append(Split(training, len(self.known.authors) + test))
        return splits

    @cached_property
    def batches(self) -> list[list[int]]:
        """The texts, in batches that are barred from the same known texts."""
        batches: dict[bytes, list[int]] = {}
        for text in self.texts.tolist():
            barred = self.barred[text].tobytes() if text in self.barred else b""
            batches.setdefault(barred, []).append(text)
        return list(batches.values())

    def window_scores(self, splits: Sequence[Split], scores: Sequence[np.ndarray]) -> np.ndarray:
        """Windows × authors, from the scores of splits that test each window once."""
        table = np.empty((len(self.windows.texts), len(self.names)))
        for split, split_scores in zip(splits, scores, strict=True):
            table[split.test - len(self.known.authors)] = split_scores
        return table


def judge(case: Case) -> Iterator[Part]:
    """The rows that a case adds to each table."""
    known = case.known
    session = known.prepared.session
    counts = [*known.dataset.counts.values(), *case.asked.counts.values()]
    with session.stage("Counting", len(counts)) as advance:
        for first in range(0, len(counts), 2 * session.threads):  # In rounds, for progress.
            session.keep(some := counts[first : first + 2 * session.threads])
            advance(len(some))
    (design, known_remoteness), (remoteness, is_foreign), unlike_reference = _measure(case)

    simulated = design.splits if design else []
    compared = comparison.comparison_splits(known)
    judged = case.splits(case.batches)
    first_judged = len(simulated) + len(compared)
    watched = [
        first_judged + place
        for place, batch in enumerate(case.batches)
        if not set(batch).isdisjoint(case.explained)
    ]
    explainer = _explainer(case, known.model, dict.fromkeys(case.explained))
    trials = [
        Trial(case.dataset, [known.model], [*simulated, *compared, *judged], explainer, watched),
        Trial(known.dataset, case.measures, compared),
    ]
    (deciding,), by_measure = run_trials(session, trials, "Validating")

    simulation = known.simulation(design, deciding.scores[: len(simulated)], known_remoteness)
    candidates = known.layout.names[: known.candidates]
    rules = Rules(candidates, known.length, simulation, case.outsider_prior)
    scores = case.window_scores(judged, deciding.scores[first_judged:])
    scored = {}
    for place, text in enumerate(case.texts.tolist()):
        rows = case.rows_of(text)
        scored[text] = Scored(
            words=int(case.disputed.sizes[text]),
            starts=case.windows.starts[rows],
            stops=case.windows.stops[rows],
            scores=rules.evened(scores[rows]),
            remoteness=Remoteness(remoteness.subject[rows], remoteness.kind[rows]),
            is_foreign=is_foreign[place],
            obstacle=case.obstacles.get(text)
            or (UNLIKE_REFERENCE if unlike_reference[place] else ""),
            # The known works that it may not meet would make it look nearer than it is.
            least_difficulty=Difficulty(text in case.barred),
        )
    verdicts = {text: rules.verdict(each) for text, each in scored.items()}
    method = {"method": known.model.name, "mfw": comparison.mfw_of(known.model)}
    yield from tables.of_texts(rules, case.ids, scored, verdicts, method)
    yield from tables.of_simulation(rules, known)

    measures = case.measures
    rates = np.zeros(len(measures))
    if compared:
        places = slice(len(simulated), first_judged)
        by_deciding = HeldOut(compared, deciding.scores[places], [])
        tally = comparison.tally_of(known, [known.model, *measures], [by_deciding, *by_measure])
        yield from comparison.validation_tables(tally, case.names, known.model.options.seed)
        rates = comparison.author_rates(tally)[1:].mean(axis=1)
    yield "shares", comparison.shares_table(known.model, scores, case.windows, case.ids, case.names)
    yield from _second_opinions(case, comparison.best_of_each(measures, rates))
    yield from _evidence(case, verdicts, deciding)
    session.release(counts)


def _measure(case: Case) -> list[Any]:
    """The simulation's preparation; the texts' remoteness; and which are unlike the reference."""
    known = case.known
    counts = case.asked.counts[known.leading_family]
    nodes = [
        known.preparation(),
        task(measured, known.background(), counts, texts=case.windows.texts),
    ]
    if not (known.authors >= known.candidates).any():
        return [*known.prepared.session.gather(*nodes), np.zeros(len(case.texts), bool)]
    inputs = known.dataset.counts[known.leading_family], counts
    people = known.authors - known.candidates
    nodes.append(task(_unlike_reference, *inputs, people=people, texts=case.windows.texts))
    return known.prepared.session.gather(*nodes)


def _unlike_reference(
    known: Counts, asked: Counts, people: np.ndarray, texts: np.ndarray
) -> np.ndarray:
    """For each text, whether it is more remote from the reference than its authors are from one
    another. `people` numbers the reference's authors, and is negative for the candidates."""
    rows = np.flatnonzero(people >= 0)
    reference = known.take(rows)
    background = Background.fit(reference, np.unique(people[rows], return_inverse=True)[1])
    usual = background.measure(reference, background.groups).kind
    by_text = pd.Series(background.measure(asked).kind).groupby(texts).mean().to_numpy()
    return np.asarray(by_text > usual.mean() + REFERENCE_SDS * usual.std())


def _explainer(case: Case, model: Model, pairs: Mapping[int, tuple[int, int] | None]) -> Explainer:
    by_id = {str(case.ids[text]): pair for text, pair in pairs.items()}
    return Explainer(readable(model.families), by_id, case.known.candidates)


def _second_opinions(case: Case, measures: Sequence[NearestNeighbour]) -> Iterator[Part]:
    """Whom each measure gives the texts to. All the texts that have copies are judged together."""
    barred = [text for text in case.texts.tolist() if text in case.barred]
    free = [text for text in case.texts.tolist() if text not in case.barred]
    splits = case.splits([batch for batch in (free, barred) if batch])
    if not all(len(np.unique(case.known.authors[split.training])) >= 2 for split in splits):
        splits = case.splits(case.batches)
    others = [measure for measure in measures if measure.name != case.known.model.name]
    trial = Trial(case.dataset, others, splits)
    (by_measure,) = run_trials(case.known.prepared.session, [trial], "Comparing")
    for measure, held_out in zip(others, by_measure, strict=True):
        scores = case.window_scores(splits, held_out.scores)
        yield "shares", comparison.shares_table(measure, scores, case.windows, case.ids, case.names)


def _evidence(case: Case, verdicts: Mapping[int, Verdict], deciding: HeldOut) -> Iterator[Part]:
    """By the deciding method, or by the default model if that cannot say what each feature did."""
    model = case.known.model
    parts = [table for observed in deciding.observed for table in observed or ()]
    pairs = {
        text: (int(verdicts[text].ranking[0]), int(verdicts[text].ranking[1]))
        for text in case.explained
        if len(verdicts[text].ranking) > 1
    }
    if pairs and not parts:
        model = make_model("model", Options(readable(model.families)))
        batches = [[text for text in batch if text in pairs] for batch in case.batches]
        splits = case.splits([batch for batch in batches if batch])
        trial = Trial(case.dataset, [model], splits, _explainer(case, model, pairs))
        ((held_out,),) = run_trials(case.known.prepared.session, [trial], "Explaining")
        parts = [table for observed in held_out.observed for table in observed]
    if parts:
        table = pd.concat(parts, ignore_index=True)
        table = table.assign(nearest=case.names[table.pop("first")])
        table = table.assign(runner_up=case.names[table.pop("second")])
        families = [case.asked.parts[family] for family in readable(model.families)]
        yield "evidence", with_passages(table, case.disputed, families)
