"""The sweep's tables."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa

from stylodist.counting.fragments import Fragments
from stylodist.learn import tally as scores
from stylodist.learn.tally import Setting, Tally
from stylodist.measures.declaration import Measure
from stylodist.measures.nearest import Nearest
from stylodist.studies.layout import Layout

NEAR_ENOUGH = 0.01  # A longer fragment is not recommended for a smaller gain than this.


@dataclass(frozen=True)
class Trial:
    """All the neighbours at one length."""

    layout: Layout
    fragments: Fragments
    mfw: Sequence[int]
    nearest: dict[Measure, Nearest]

    @cached_property
    def neighbours(self) -> dict[Setting, np.ndarray]:
        return {
            Setting(measure.name, mfw, measure.family): row
            for measure, nearest in self.nearest.items()
            for mfw, row in zip(self.grid_of(measure), nearest.neighbour, strict=True)
        }

    def grid_of(self, measure: Measure) -> Sequence[int | None]:
        return [None] if measure.whole_vocabulary else self.mfw

    @cached_property
    def authors(self) -> np.ndarray:
        return np.asarray(self.layout.authors[self.fragments.texts])

    @cached_property
    def cells(self) -> np.ndarray:
        pairs = self.layout.groups[self.fragments.texts] * np.int64(len(self.layout.names))
        return np.unique(pairs + self.authors, return_inverse=True)[1]

    @cached_property
    def tally(self) -> Tally:
        settings = sorted(self.neighbours, key=lambda setting: setting.mfw or np.inf)
        _, firsts, sizes = np.unique(self.cells, return_index=True, return_counts=True)
        correct = np.empty((len(settings), len(sizes)), np.int64)
        for row, setting in zip(correct, settings, strict=True):
            right = self.authors[self.neighbours[setting]] == self.authors
            row[:] = np.bincount(self.cells[right], minlength=len(sizes))
        groups = self.layout.groups[self.fragments.texts[firsts]]
        return Tally(settings, correct, sizes, self.authors[firsts], groups, len(self.layout.names))

    @cached_property
    def scored(self) -> np.ndarray:
        return self.layout.scored(self.fragments.length)


def score_tables(trials: Sequence[Trial], seed: int) -> dict[str, pd.DataFrame]:
    everywhere = trials[-1].scored  # Whoever has two long works has two short ones.
    summaries = [_summarise(trial, trial.scored, seed) for trial in trials]
    compared = [
        own[0] if (trial.scored == everywhere).all() else _summarise(trial, everywhere, seed)[0]
        for trial, own in zip(trials, summaries, strict=True)
    ]
    summary, authors = (
        pd.concat(parts, ignore_index=True) for parts in zip(*summaries, strict=True)
    )
    comparison = pd.concat(compared, ignore_index=True)
    overall = comparison[comparison.family == "all"]
    length = overall.length[overall.held_out >= overall.held_out.max() - NEAR_ENOUGH].min()
    summary["recommended"] = (summary.family == "all") & (summary.length == length)
    return {
        "tpr": pd.concat(map(_tpr, trials), ignore_index=True),
        "summary": summary,
        "comparison": comparison,
        "authors": authors,
        "confusion": pd.concat(map(_confusion, trials), ignore_index=True),
    }


def _tpr(trial: Trial) -> pd.DataFrame:
    tally, names = trial.tally, trial.layout.names
    place = {setting: row for row, setting in enumerate(tally.settings)}
    correct = tally.by_author(tally.correct)[[place[setting] for setting in trial.neighbours]]
    fragments = tally.by_author(tally.sizes)
    settings = pd.DataFrame(list(trial.neighbours)).astype({"mfw": "Int64"})
    table = settings.loc[settings.index.repeat(len(names))].assign(
        length=trial.fragments.length,
        author=pd.array(names, dtype="str").take(np.tile(np.arange(len(names)), len(settings))),
        fragments=np.tile(fragments, len(settings)),
        correct=correct.ravel(),
        tpr=np.where(trial.scored, correct / np.maximum(fragments, 1), np.nan).ravel(),
    )
    return table[["measure", "mfw", "length", "author", "fragments", "correct", "tpr", "family"]]


def _summarise(trial: Trial, scored: np.ndarray, seed: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A row for each family, and a row for each family and author."""
    tally = trial.tally
    among = dict(tally.choices())
    families = [*dict.fromkeys(measure.family for measure in trial.nearest), "all"]
    choices = [scores.choose(tally, among[family], scored) for family in families]
    summary = pd.DataFrame({"family": families, "length": trial.fragments.length})
    names = np.array(trial.layout.names, object)[scored]
    authors = summary.merge(pd.DataFrame({"author": names}), how="cross")
    chosen = {"best": [c.best for c in choices], "held_out": [c.held_out for c in choices]}
    rates = {
        name: np.array([scores.author_rates(tally, cells, scored) for cells in each])
        for name, each in chosen.items()
    }
    for name, rate in rates.items():
        summary[name], authors[name] = rate.mean(axis=1), rate.ravel()
    summary["mean_rank"] = [*scores.places(rates["best"][:-1]).mean(axis=1), np.nan]
    ends = scores.intervals(tally, np.concatenate(list(chosen.values())), scored, seed)
    for name, (low, high) in zip(chosen, np.split(ends, len(chosen), axis=1), strict=True):
        summary[f"{name}_low"] = np.minimum(low, summary[name])
        summary[f"{name}_high"] = np.maximum(high, summary[name])
    settings = [tally.settings[choice.overall] for choice in choices]
    summary["measure"] = [setting.measure for setting in settings]
    summary["mfw"] = pd.array([setting.mfw for setting in settings], dtype="Int64")
    summary["authors"] = scored.sum()
    summary["groups"] = len(np.unique(tally.groups[scored[tally.authors]]))
    summary["fragments"] = tally.sizes[scored[tally.authors]].sum()
    return summary, authors


def _confusion(trial: Trial) -> pd.DataFrame:
    """Where fragments go under the held-out choice among all settings."""
    tally = trial.tally
    chosen = scores.choose(tally, np.arange(len(tally.settings)), trial.scored).held_out[
        trial.cells
    ]
    named = np.empty_like(trial.authors)
    for row in np.unique(chosen):
        own = chosen == row
        named[own] = trial.authors[trial.neighbours[tally.settings[row]][own]]
    names, kept = np.array(trial.layout.names, object), trial.scored[trial.authors]
    pairs = pd.DataFrame(
        {"author": names[trial.authors[kept]], "attributed_to": names[named[kept]]}
    )
    table = pairs.groupby(["author", "attributed_to"]).size().reset_index(name="fragments")
    table.insert(0, "length", trial.fragments.length)
    return table


def neighbour_batches(trials: Sequence[Trial], ids: Sequence[str]) -> Iterator[pa.RecordBatch]:
    """A row for each fragment and setting, in batches, since there may be a hundred million."""
    texts, names = pa.array(ids), pa.array([measure.name for measure in trials[0].nearest])
    for trial in trials:
        text_of, start_of, _, length = trial.fragments
        text_of, start_of, count = text_of.astype(np.int32), start_of.astype(np.int32), len(text_of)
        step = max(1, 2**20 // count)
        for number, (measure, nearest) in enumerate(trial.nearest.items()):
            grid = pa.array(trial.grid_of(measure), pa.int32())
            for first in range(0, len(grid), step):
                distance, neighbour = (array[first : first + step].ravel() for array in nearest)
                point, fragment = np.divmod(np.arange(len(distance), dtype=np.int32), count)
                measures = np.full(len(point), number, np.int32)
                yield pa.record_batch(
                    {
                        "measure": pa.DictionaryArray.from_arrays(measures, names),
                        "mfw": grid.take(point + first),
                        "length": np.full(len(point), length, np.int32),
                        "fragment": fragment,
                        "text": pa.DictionaryArray.from_arrays(text_of[fragment], texts),
                        "start": start_of[fragment],
                        "neighbour": neighbour,
                        "neighbour_text": pa.DictionaryArray.from_arrays(text_of[neighbour], texts),
                        "neighbour_start": start_of[neighbour],
                        "distance": distance,
                    }
                )
