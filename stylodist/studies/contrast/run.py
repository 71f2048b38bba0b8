"""Craig's and Eder's Zeta, and whether their words hold for works that did not choose them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from stylodist.audit.findings import Finding
from stylodist.corpus.labels import clean
from stylodist.corpus.text import Corpus, Text
from stylodist.counting.fragments import cut, fragments_per_text
from stylodist.counting.scheme import Counting
from stylodist.engine.session import Session
from stylodist.errors import StylodistError, listing, unknown_name
from stylodist.learn.arrays import sum_rows
from stylodist.learn.splits import assign_folds, groups_per_label
from stylodist.studies.contrast.settings import ContrastSettings
from stylodist.studies.corpora import corpus_of
from stylodist.studies.inputs import counting_of
from stylodist.studies.job import Outcome
from stylodist.studies.plan import Plan
from stylodist.studies.tables import findings_table, texts_table, vocabulary_findings

LENGTHS, SLICES, MARKERS, FOLDS = (2000, 1000, 500, 250, 100, 50, 25, 10), 10, 100, 5


class Inputs(NamedTuple):
    corpus: Corpus
    sides: np.ndarray  # 0 for a primary text and 1 for a secondary one.
    names: list[str]
    counting: Counting

    def hashes(self) -> dict[str, str]:
        return self.corpus.hashes() | self.counting.hashes()


def open_inputs(settings: ContrastSettings) -> Inputs:
    column = settings.column.lower()
    corpus = corpus_of(settings, settings.corpus, need_authors=column == "author")
    columns = dict.fromkeys(key for text in corpus.texts for key in text.fields)
    if column not in columns:
        raise StylodistError(f"column: {unknown_name('column', column, columns)}")
    values = sorted({text.fields.get(column, "") for text in corpus.texts} - {""})
    if len(values) < 2 or (len(values) > 2 and not settings.primary):
        raise StylodistError(
            f"a contrast needs two sides, and the {column} column holds {listing(values, 20)}."
            + " Name one side with --primary, and the other with --secondary." * (len(values) > 2)
        )
    secondary = _chosen("secondary", settings.secondary or (), values)
    others = [value for value in values if value not in secondary]
    primary = _chosen("primary", settings.primary or others[:1], values)
    secondary = secondary or [value for value in values if value not in primary]
    if not primary or not secondary or set(primary) & set(secondary):
        raise StylodistError(
            "primary and secondary must each name something that the other does not."
        )
    side = dict.fromkeys(primary, 0) | dict.fromkeys(secondary, 1)
    texts: list[Text] = [text for text in corpus.texts if text.fields.get(column) in side]
    sides = np.array([side[text.fields[column]] for text in texts])
    names = [listing(primary, 2), listing(secondary, 2)]
    counting = counting_of(settings, settings.features)
    return Inputs(replace(corpus, texts=tuple(texts)), sides, names, counting)


def run(session: Session, settings: ContrastSettings, inputs: Inputs) -> Outcome | Plan:
    corpus, sides, names, counting = inputs
    prepared = session.prepare(corpus, counting.of_families([]) if settings.dry_run else counting)
    tokenised = prepared.tokenised
    sizes = tokenised.sizes

    def fewest(length: int) -> int:
        return int(np.bincount(sides, fragments_per_text(sizes, length, settings.overlap)).min())

    length = settings.length or next((n for n in LENGTHS if fewest(n) >= SLICES), LENGTHS[-1])
    if not fewest(length):
        raise StylodistError(f"length: one side has no text of {length:,} words.")
    slices = cut(sizes, length, settings.overlap)
    count, words = len(slices.texts), sizes.sum()
    if settings.dry_run:
        threads, tasks = session.threads, len(tokenised.streams)
        return Plan({length: count}, tasks, 1e8, 20 * words, 1e6, words / 2e6, threads)
    groups, found = prepared.groups, list(prepared.findings)
    features, fitted = prepared.features, prepared.ranking
    width = len(fitted.space.tokens)
    (block,) = session.gather(features.block(slices, range(count), width))

    entries = np.ones(len(block.features), np.int32), block.features.astype(np.int64), block.starts
    holds = sparse.csr_array(entries, (count, width))
    side, group = sides[slices.texts], groups[slices.texts]
    shares, works = _shares(holds, side), groups_per_label(side, group, 2)
    holding = [(sum_rows(holds[side == s], group[side == s]) > 0).sum(axis=0) for s in (0, 1)]
    scores = {method: _zeta(shares, method) for method in ("craig", "eder")}
    table = pd.DataFrame(
        {
            "word": fitted.space.tokens.to_pandas(),
            "zeta": scores[settings.method],
            **scores,
            "primary_share": shares[0],
            "secondary_share": shares[1],
            "count": fitted.space.totals,
            "primary_works": holding[0],
            "secondary_works": holding[1],
        }
    )
    table = table[(table["count"] >= settings.rarest) & (table.zeta.abs() > settings.threshold)]
    rows = pd.DataFrame(
        {"text": [corpus.texts[t].id for t in slices.texts], "start": slices.starts}
    )
    rows = rows.assign(side=np.array(["primary", "secondary"])[side])
    if works.min() < 2:
        message = "One side is a single work, so its words may be that work's subject, not a style."
        found.insert(0, Finding("one-work", message))
    about = {"primary": names[0], "secondary": names[1], "method": settings.method}
    about |= {"length": length, "primary_works": works[0], "secondary_works": works[1]}  # type: ignore[dict-item]
    tables = {
        "about": pd.DataFrame([about]),
        "zeta": table.sort_values(["zeta", "craig"], ascending=False, ignore_index=True),
        "slices": rows.join(_markers(holds, side, group, works.min(), settings.seed)),
        "texts": texts_table(prepared),
        "findings": findings_table(
            [*vocabulary_findings(settings, counting.families, fitted, None), *found]
        ),
    }
    return Outcome(settings.model_copy(update={"length": length}), tables)


def _chosen(option: str, given: Sequence[str], values: Sequence[str]) -> list[str]:
    """A value may itself hold a comma, as in Austen, Jane."""
    names = [clean(n) for each in given for n in ([each] if each in values else each.split(","))]
    for name in names:
        if name not in values:
            raise StylodistError(f"{option}: {unknown_name('name', name, values)}")
    return names


def _shares(holds: sparse.csr_array, side: np.ndarray) -> np.ndarray:
    """Of each side's slices that hold each word."""
    return np.array([holds[side == s].sum(axis=0) / max((side == s).sum(), 1) for s in (0, 1)])


def _zeta(shares: np.ndarray, method: str) -> np.ndarray:
    both = np.maximum(shares.sum(axis=0), 1e-300)
    return np.asarray((shares[0] - shares[1]) / (both if method == "eder" else 1))


def _markers(
    holds: sparse.csr_array, side: np.ndarray, group: np.ndarray, works: int, seed: int
) -> pd.DataFrame:
    """The share of each side's top words that a slice holds, when other works choose them."""
    folds = assign_folds(side, group, min(FOLDS, works), seed)
    found, leaning = np.zeros((len(side), 2)), np.zeros(len(side))
    for fold in np.unique(folds):
        own = folds == fold
        rest = ~own if works > 1 else own
        order = np.argsort(-_zeta(_shares(holds[rest], side[rest]), "craig"), kind="stable")
        count = max(min(MARKERS, len(order) // 2), 1)
        both = (
            np.c_[holds[:, order[:count]].sum(axis=1), holds[:, order[-count:]].sum(axis=1)] / count
        )
        lean = both[:, 0] - both[:, 1]
        middle = np.mean([lean[rest & (side == s)].mean() for s in np.unique(side[rest])])
        found[own], leaning[own] = both[own], lean[own] - middle
    table = pd.DataFrame(found, columns=["primary_markers", "secondary_markers"])
    return table.assign(right=(leaning > 0) == (side == 0), held_out=works > 1)
