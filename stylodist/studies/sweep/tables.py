"""The sweep's tables."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from stylodist.learn.differences import paired_differences
from stylodist.learn.tally import Choice, author_rates, choose, intervals, places
from stylodist.studies.job import Part, joined_parts
from stylodist.studies.sweep.recommendation import recommendation_table, shortest_near_best
from stylodist.studies.sweep.settings import SweepSettings
from stylodist.studies.sweep.trial import Trial

BATCH_ROWS = 2**20  # Of the table of neighbours: about 50 MB at a time.


class Scores(NamedTuple):
    """How some choices of settings did at one length."""

    table: pd.DataFrame  # A row for each choice.
    best: np.ndarray  # Choices × scored authors.
    held_out: np.ndarray


def score_tables(
    trials: Sequence[Trial], settings: SweepSettings, vocabulary: int
) -> dict[str, pd.DataFrame]:
    """All the tables of accuracy, from trials of ascending length."""
    common = trials[-1].scored  # Whoever has two long works has two short ones.
    tables = joined_parts(part for trial in trials for part in _parts(trial, common, settings.seed))
    comparison = tables["comparison"]
    rates = comparison.held_out[comparison.family == "all"].to_numpy()
    chosen = trials[int(shortest_near_best(rates))]
    summary = tables["summary"]
    summary["recommended"] = (summary.family == "all") & (summary.length == chosen.length)
    tables["recommendation"] = recommendation_table(trials, chosen, settings, vocabulary)
    return tables


def _parts(trial: Trial, common: np.ndarray, seed: int) -> Iterator[Part]:
    """One length's rows of each table."""
    yield "tpr", _tpr(trial)
    families = _family_choices(trial, trial.scored)
    summary, authors = _summarise(trial, families, trial.scored, seed)
    yield "summary", summary
    if (trial.scored != common).any():
        summary, _ = _summarise(trial, _family_choices(trial, common), common, seed)
    yield "comparison", summary
    yield "authors", authors
    yield "confusion", _confusion(trial, families["all"])

    names = np.array([setting.measure for setting in trial.tally.settings])
    measures = {
        measure.name: choose(trial.tally, np.flatnonzero(names == measure.name), trial.scored)
        for measure in trial.nearest
    }
    table = _scores(trial, list(measures.values()), trial.scored, seed).table
    yield "measures", table.assign(family=[measure.family for measure in trial.nearest])
    yield "differences", _differences(trial, measures, seed)


def _tpr(trial: Trial) -> pd.DataFrame:
    """A row for each setting and author. The counts are of the queries, which may be a sample."""
    counts = trial.counts
    tally = trial.tally
    place = {setting: row for row, setting in enumerate(tally.settings)}
    order = [place[setting] for setting in trial.neighbours]
    rates = tally.by_author(tally.correct)[order] / np.maximum(tally.by_author(tally.sizes), 1)
    settings = pd.DataFrame(list(trial.neighbours)).astype({"mfw": "Int64"})
    authors = np.tile(np.arange(tally.author_count), len(settings))
    return settings.loc[settings.index.repeat(tally.author_count)].assign(
        length=trial.length,
        author=pd.array(trial.layout.names, dtype="str").take(authors),
        fragments=counts.by_author(counts.sizes)[authors],
        correct=counts.by_author(counts.correct)[order].ravel(),
        tpr=np.where(trial.scored, rates, np.nan).ravel(),
    )


def _family_choices(trial: Trial, scored: np.ndarray) -> dict[str, Choice]:
    """The choice within each family, in the measures' order, and lastly that among `all`."""
    among = dict(trial.tally.choices())
    families = [*dict.fromkeys(measure.family for measure in trial.nearest), "all"]
    return {family: choose(trial.tally, among[family], scored) for family in families}


def _scores(trial: Trial, choices: Sequence[Choice], scored: np.ndarray, seed: int) -> Scores:
    """For each choice: its setting for new texts, and `best` and `held_out` with intervals."""
    tally = trial.tally
    settings = [tally.settings[choice.overall] for choice in choices]
    columns = {
        "measure": [setting.measure for setting in settings],
        "mfw": pd.array([setting.mfw for setting in settings], dtype="Int64"),
        "length": trial.length,
        "sampled": trial.sampled,
    }
    chosen = np.array([choice.best for choice in choices] + [choice.held_out for choice in choices])
    rates = np.array([author_rates(tally, cells, scored) for cells in chosen])
    means = rates.mean(axis=1)
    low, high = intervals(tally, chosen, scored, seed)
    halves = {"best": slice(len(choices)), "held_out": slice(len(choices), None)}
    for name, half in halves.items():
        columns[name] = means[half]
        columns[f"{name}_low"] = np.minimum(low, means)[half]
        columns[f"{name}_high"] = np.maximum(high, means)[half]
    return Scores(pd.DataFrame(columns), rates[halves["best"]], rates[halves["held_out"]])


def _summarise(
    trial: Trial, families: Mapping[str, Choice], scored: np.ndarray, seed: int
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A row for each family, and a row for each family and author."""
    scores = _scores(trial, list(families.values()), scored, seed)
    counts = trial.counts
    cells = scored[counts.authors]
    summary = scores.table.assign(
        family=list(families),
        mean_rank=[*places(scores.best[:-1]).mean(axis=1), np.nan],
        authors=scored.sum(),
        groups=len(np.unique(counts.groups[cells])),
        fragments=counts.sizes[cells].sum(),
    )
    names = pd.DataFrame({"author": np.array(trial.layout.names, object)[scored]})
    authors = summary[["family", "length"]].merge(names, how="cross")
    return summary, authors.assign(best=scores.best.ravel(), held_out=scores.held_out.ravel())


def _differences(trial: Trial, measures: Mapping[str, Choice], seed: int) -> pd.DataFrame:
    """A row for each measure and each other one, so every pair is there both ways round."""
    pairs = paired_differences(trial.tally, list(measures.values()), trial.scored, seed)
    first = np.append(pairs.first, pairs.second)
    second = np.append(pairs.second, pairs.first)
    names = np.array(list(measures), object)
    table = pd.DataFrame(
        {
            "measure": names[first],
            "other": names[second],
            "length": trial.length,
            "difference": np.append(pairs.difference, 0 - pairs.difference),  # Never −0.
            "low": np.append(pairs.low, -pairs.high),
            "high": np.append(pairs.high, -pairs.low),
        }
    )
    return table.iloc[np.lexsort((second, first))]


def _confusion(trial: Trial, choice: Choice) -> pd.DataFrame:
    """Where the queries go under a choice's held-out settings."""
    chosen = choice.held_out[trial.cells]
    truth = trial.authors[trial.queries]
    named = np.empty_like(truth)
    for row in np.unique(chosen):
        using = chosen == row
        named[using] = trial.authors[trial.neighbours[trial.tally.settings[row]][using]]
    names = np.array(trial.layout.names, object)
    kept = trial.scored[truth]
    pairs = pd.DataFrame({"author": names[truth[kept]], "attributed_to": names[named[kept]]})
    table = pairs.groupby(["author", "attributed_to"]).size().reset_index(name="fragments")
    return table.assign(length=trial.length)


def neighbour_batches(trials: Sequence[Trial], ids: Sequence[str]) -> Iterator[pa.RecordBatch]:
    """A row for each query and setting, in batches, since there may be a hundred million."""
    texts = pa.array(ids)
    names = pa.array([measure.name for measure in trials[0].nearest])
    for trial in trials:
        text_of = trial.fragments.texts.astype(np.int32)
        start_of = trial.fragments.starts.astype(np.int32)
        queries = trial.queries.astype(np.int32)
        step = max(1, BATCH_ROWS // len(queries))
        for number, (measure, nearest) in enumerate(trial.nearest.items()):
            grid = pa.array(trial.grid_of(measure), pa.int32())
            for first in range(0, len(grid), step):
                points = np.arange(first, min(first + step, len(grid)), dtype=np.int32)
                fragment = np.tile(queries, len(points))
                neighbour = nearest.neighbour[first : first + step].ravel()
                measures = np.full(len(fragment), number, np.int32)
                yield pa.record_batch(
                    {
                        "measure": pa.DictionaryArray.from_arrays(measures, names),
                        "mfw": grid.take(np.repeat(points, len(queries))),
                        "length": np.full(len(fragment), trial.length, np.int32),
                        "fragment": fragment,
                        "text": pa.DictionaryArray.from_arrays(text_of[fragment], texts),
                        "start": start_of[fragment],
                        "neighbour": neighbour,
                        "neighbour_text": pa.DictionaryArray.from_arrays(text_of[neighbour], texts),
                        "neighbour_start": start_of[neighbour],
                        "distance": nearest.distance[first : first + step].ravel(),
                    }
                )
