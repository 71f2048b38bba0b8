"""The second opinion: how each measure does on the known works, and whom it gives the texts to."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from stylodist.counting.fragments import Fragments
from stylodist.learn.arrays import sum_rows, winners
from stylodist.learn.model import HeldOut, Model, Options
from stylodist.learn.models.neighbours import NearestNeighbour
from stylodist.learn.simulation import by_work
from stylodist.learn.splits import Split
from stylodist.learn.tally import Setting, Tally, intervals
from stylodist.measures.declaration import Measure
from stylodist.studies.attribute.known import FOLDS, Known
from stylodist.studies.job import Part

MOST_TESTED = 1200  # Rows. The intervals come mostly from the works, so more would add little.
PASSAGE_SIZES = (1, 2, 4, 8)  # In fragments.


def neighbour_rules(
    measures: Sequence[Measure], mfw: Sequence[int], options: Options, dtype: type
) -> list[NearestNeighbour]:
    """The nearest neighbour by each measure at each MFW."""
    return [
        NearestNeighbour(measure.name, replace(options, mfw=size), measure, dtype)
        for measure in measures
        for size in ([None] if measure.whole_vocabulary else mfw)
    ]


def mfw_of(model: Model) -> int | None:
    return model.mfw if isinstance(model, NearestNeighbour) else None


def comparison_splits(known: Known) -> list[Split]:
    """Folds of works, in which evenly spaced rows of the candidates are tested."""
    seed = known.model.options.seed
    splits = by_work(known.authors, known.groups, FOLDS, seed, known.by_row(known.held_out_values))
    is_tested = known.authors < known.candidates
    step = int(np.ceil(is_tested.sum() / MOST_TESTED))
    is_tested &= np.arange(len(is_tested)) % step == 0
    splits = [Split(split.training, split.test[is_tested[split.test]]) for split in splits]
    return [split for split in splits if len(split.test)]


def tally_of(known: Known, models: Sequence[Model], held_out: Sequence[HeldOut]) -> Tally:
    """Each model's right answers, by author and work."""
    rows = held_out[0].stacked()[0]
    authors = known.authors[rows]
    count = len(known.layout.names)
    cell_numbers = known.groups[rows].astype(np.int64) * count + authors
    _, firsts, cells = np.unique(cell_numbers, return_index=True, return_inverse=True)
    right = [np.concatenate([winners(s) for s in each.scores]) == authors for each in held_out]
    return Tally(
        settings=[Setting(model.name, mfw_of(model), "") for model in models],
        correct=np.array([np.bincount(cells, each) for each in right]),
        sizes=np.bincount(cells),
        authors=authors[firsts],
        groups=known.groups[rows][firsts],
        author_count=count,
    )


def author_rates(tally: Tally) -> np.ndarray:
    """Methods × tested authors: the share of their fragments that were named rightly."""
    sizes = tally.by_author(tally.sizes)
    return np.asarray(tally.by_author(tally.correct)[:, sizes > 0] / sizes[sizes > 0])


def best_of_each(models: Sequence[NearestNeighbour], rates: np.ndarray) -> list[NearestNeighbour]:
    """For each measure, its rule with the best mean rate; on a tie, the first."""
    best: dict[str, NearestNeighbour] = {}
    for place in np.argsort(-rates, kind="stable"):
        best.setdefault(models[place].name, models[place])
    return list(best.values())


def validation_tables(tally: Tally, names: np.ndarray, seed: int) -> Iterator[Part]:
    """The first of the tally's methods is the one that decides."""
    methods, cells = tally.correct.shape
    is_tested = tally.by_author(tally.sizes) > 0
    rates = author_rates(tally)
    low, high = intervals(tally, np.repeat(np.arange(methods)[:, None], cells, 1), is_tested, seed)
    table = pd.DataFrame(
        {
            "method": [setting.measure for setting in tally.settings],
            "mfw": [setting.mfw for setting in tally.settings],
            "tpr": rates.mean(axis=1),
            "low": low,
            "high": high,
            "chosen": np.arange(methods) == 0,
        }
    )
    yield "validation", table
    yield "accuracy", table.loc[table.chosen, ["tpr", "low", "high"]]
    works = np.bincount(tally.authors, minlength=len(names))[is_tested]
    yield "authors", pd.DataFrame({"author": names[is_tested], "works": works, "tpr": rates[0]})


def shares_table(
    model: Model, scores: np.ndarray, windows: Fragments, ids: np.ndarray, names: np.ndarray
) -> pd.DataFrame:
    """The share of each text's passages that a method gives to each author, by their length.

    A passage's score is the mean of the windows that start in it.
    """
    last_stops = np.zeros(len(ids), np.int64)
    np.maximum.at(last_stops, windows.texts, windows.stops)
    parts = []
    for size in PASSAGE_SIZES:
        length = size * windows.length
        passages_of_text = last_stops[windows.texts] // length
        rows = np.flatnonzero((passages_of_text > 0) | (size == 1))
        if not len(rows):
            break
        places = np.minimum(windows.starts // length, np.maximum(passages_of_text - 1, 0))[rows]
        keys = np.c_[windows.texts[rows], rows if size == 1 else places]
        passages, passage_of = np.unique(keys, axis=0, return_inverse=True)
        named = names[winners(sum_rows(scores[rows], passage_of))]
        table = pd.DataFrame({"text": ids[passages[:, 0]], "author": named})
        table = table.value_counts(sort=False).rename("fragments").reset_index()
        table["share"] = table.fragments / table.groupby("text").fragments.transform("sum")
        parts.append(table.assign(fragment_length=length))
    return pd.concat(parts).assign(method=model.name, mfw=mfw_of(model))
