"""Craig's and Eder's Zeta, and whether their words hold for texts that did not choose them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from stylodist.audit.findings import Finding
from stylodist.counting.fragments import Fragments, cut, fragments_per_text
from stylodist.engine.features import headed
from stylodist.engine.graph import task
from stylodist.engine.learning import LazyDataset, cross_validate, dataset_of
from stylodist.engine.preparing import Prepared
from stylodist.engine.session import Session
from stylodist.errors import StylodistError
from stylodist.learn.arrays import sum_rows, winners
from stylodist.learn.dataset import Dataset
from stylodist.learn.model import Fitted, HeldOut, Options
from stylodist.learn.models import zeta
from stylodist.learn.scores import balanced_cases, balanced_weights, interval_over_deals
from stylodist.learn.splits import Split, groups_per_label
from stylodist.studies.contrast.settings import ContrastSettings
from stylodist.studies.contrast.sides import Sides, sides_of
from stylodist.studies.corpora import corpus_of
from stylodist.studies.excerpts import excerpts_table, located_sample, openings, uses_of
from stylodist.studies.folds import Holding, follows_authors, holding_of, usual_repeats
from stylodist.studies.holding import column_named
from stylodist.studies.inputs import Inputs, counting_of
from stylodist.studies.job import Outcome
from stylodist.studies.plan import Plan
from stylodist.studies.tables import findings_table, texts_table, vocabulary_findings

LENGTHS = (2000, 1000, 500, 250, 100, 50, 25, 10)  # Craig's own, and then shorter ones.
LEAST_SLICES = 10  # Of a side. With fewer, a share has too few steps to rank words by.
FOLDS = 5
QUOTED_WORDS = 30  # Of each side: those that the figure of the markers draws.
SIDES = ("primary", "secondary")
BYTES_PER_FEATURE = 12  # For each feature of each slice, which is at most one for each token.
WORDS_PER_SECOND = 5e6


@dataclass(frozen=True, kw_only=True)
class ContrastInputs(Inputs):
    sides: Sides


def open_inputs(settings: ContrastSettings) -> ContrastInputs:
    needs_authors = settings.column.strip().casefold() == "author"
    corpus, sides = sides_of(settings, corpus_of(settings, settings.corpus, needs_authors))
    if settings.hold_out:
        column_named(corpus.texts, settings.hold_out)
    counting = counting_of(settings, settings.features)
    return ContrastInputs(corpus=corpus, counting=counting, sides=sides)


def run(session: Session, settings: ContrastSettings, inputs: ContrastInputs) -> Outcome:
    sides = inputs.sides
    families = inputs.counting.families
    counting = inputs.counting.of_families([]) if settings.dry_run else inputs.counting
    prepared = session.prepare(inputs.corpus, counting)
    slices = _slices(settings, prepared.sizes, sides)
    _plan(slices, sum(family.per_word for family in families), session.threads).approve(session)

    target = sides.of_texts[slices.texts]
    dataset = dataset_of(prepared, slices, families).labelled(target, SIDES)
    session.keep(list(dataset.counts.values()))
    holding, doubt = _holding(settings, prepared, slices, sides)
    parts = groups_per_label(target, holding.values, 2).min()
    everything = np.arange(len(target))
    deals = []
    if parts > 1:
        repeats = usual_repeats(holding.values.max() + 1, len(target) * slices.length)
        deals = holding.deals(target, everything, min(FOLDS, parts), settings.seed, repeats)
    if not deals and settings.hold_out:
        raise StylodistError(
            f"--hold-out: each side needs two {holding.parts_name}, one to choose its words from"
            " and one to try them on."
        )
    splits = [split for deal in deals for split in deal] or [Split(everything, everything)]
    model = zeta.Markers("zeta", Options(families))
    (held_out,) = cross_validate(session, dataset, [model], splits, _marker_shares, "Contrasting")
    words = _zeta_table(settings, prepared, dataset)
    session.release(list(dataset.counts.values()))

    tested = _tested_slices(dataset, held_out, [len(deal) for deal in deals] or [1])
    works = groups_per_label(target, dataset.labels.groups, 2)
    about = {
        "primary": sides.names[0],
        "secondary": sides.names[1],
        "method": settings.method,
        "length": slices.length,
        "primary_works": works[0],
        "secondary_works": works[1],
        "hold_out": holding.column,
        "authors_held_out": holding.by_author,
        "may_be_an_author": doubt,
        **(_accuracy(tested, target, holding) if deals else {"signal": False}),
    }
    findings = [*vocabulary_findings(settings, families, prepared.ranking, None)]
    if works.min() < 2:
        message = "One side is a single work, so its words may be that work's subject, not a style."
        findings.append(Finding("one-work", message))
    first_deal = tested[tested["deal"] == 0].sort_index().drop(columns="deal")
    tables = {
        "about": pd.DataFrame([about]),
        "zeta": words,
        "slices": first_deal.assign(held_out=bool(deals)),
        "excerpts": _excerpts(prepared, first_deal.assign(words=slices.length), words),
        "texts": texts_table(prepared),
        "findings": findings_table([*findings, *prepared.findings]),
    }
    return Outcome(settings.model_copy(update={"length": slices.length}), tables)


def _excerpts(prepared: Prepared, slices: pd.DataFrame, words: pd.DataFrame) -> pd.DataFrame:
    """Each slice's opening, and uses of each side's top words in that side's own texts."""
    texts = slices.drop_duplicates("text")
    in_turns = texts.iloc[np.argsort(texts.groupby("side").cumcount().to_numpy(), kind="stable")]
    located = located_sample(prepared, list(in_turns["text"]))
    excerpts = openings(prepared, slices, located)
    markers = (words[words["zeta"] > 0], words[words["zeta"] < 0][::-1])
    for side, preferred in zip(SIDES, markers, strict=True):
        names = texts["text"][texts["side"] == side]
        own = {name: located[name] for name in names if name in located}
        excerpts += uses_of(list(preferred["word"][:QUOTED_WORDS]), own)
    return excerpts_table(excerpts)


def _slices(settings: ContrastSettings, sizes: np.ndarray, sides: Sides) -> Fragments:
    def fewest(length: int) -> int:
        per_text = fragments_per_text(sizes, length, settings.overlap)
        return int(np.bincount(sides.of_texts, per_text).min())

    length = settings.length or next((n for n in LENGTHS if fewest(n) >= LEAST_SLICES), LENGTHS[-1])
    if not fewest(length):
        raise StylodistError(f"length: one side has no text of {length:,} words.")
    return cut(sizes, length, settings.overlap)


def _plan(slices: Fragments, features_per_word: int, threads: int) -> Plan:
    words = len(slices.texts) * slices.length
    counts_memory = BYTES_PER_FEATURE * words * features_per_word / 3  # Most tokens are repeats.
    return Plan(
        fragments={slices.length: len(slices.texts)},
        tasks=FOLDS + 1,
        task_memory=counts_memory,
        result_memory=counts_memory,
        disk=2e6 + 100 * len(slices.texts),  # The figures, and a line for each slice.
        core_seconds=words * features_per_word / WORDS_PER_SECOND,
        threads=threads,
        remedy="Use less --overlap, or fewer families of --features.",
    )


def _holding(
    settings: ContrastSettings, prepared: Prepared, slices: Fragments, sides: Sides
) -> tuple[Holding, bool]:
    """What is held out; and whether a side's markers may still be only its authors' own.

    Authors are held out if the sides go with the author, and each has two. A side that is named as
    one author is meant to have that author's own words.
    """
    texts = prepared.corpus.texts
    goes_with_author = follows_authors(
        texts, prepared.groups, pd.Series(sides.of_texts, dtype="str")
    )
    authors = pd.factorize(pd.Series([text.author for text in texts]))[0]
    fewest = groups_per_label(sides.of_texts[slices.texts], authors[slices.texts], 2).min()
    holding = holding_of(prepared, slices, settings.hold_out, goes_with_author and fewest > 1)
    is_meant = sides.column == "author" and fewest == 1
    return holding, goes_with_author and not holding.by_author and not is_meant


def _marker_shares(fitted: Fitted, training: Dataset, test: Dataset) -> np.ndarray:
    assert isinstance(fitted, zeta.FittedMarkers)
    return fitted.marker_shares(test)


def _tested_slices(dataset: LazyDataset, held_out: HeldOut, folds: list[int]) -> pd.DataFrame:
    """A row for each test of a slice, indexed by the slice. `folds` has each deal's number."""
    rows, scores = held_out.stacked()
    target = dataset.labels.target[rows]
    shares = np.concatenate(held_out.observed)
    split_deals = np.repeat(np.arange(len(folds)), folds)
    return dataset.rows.iloc[rows][["text", "start"]].assign(
        side=np.array(SIDES)[target],
        primary_markers=shares[:, 0],
        secondary_markers=shares[:, 1],
        right=winners(scores) == target,
        deal=np.repeat(split_deals, [len(split.test) for split in held_out.splits]),
    )


def _accuracy(tested: pd.DataFrame, target: np.ndarray, holding: Holding) -> dict[str, float]:
    """The balanced share of the slices put on the right side, and its 95% interval."""
    by_deal = [
        float(balanced_weights(target[deal.index]) @ deal["right"])
        for _, deal in tested.groupby("deal")
    ]
    rows = tested.index.unique().to_numpy()
    low, high = interval_over_deals(by_deal, balanced_cases(target[rows], holding.cases[rows]))
    return {"accuracy": float(np.mean(by_deal)), "low": low, "high": high, "signal": low > 0.5}


def _zeta_table(
    settings: ContrastSettings, prepared: Prepared, dataset: LazyDataset
) -> pd.DataFrame:
    """The words beyond the threshold, best first. Only they leave the workers."""
    families = list(dataset.counts)
    rankings = [ranking for _, ranking in prepared.counted(families)]
    totals = np.concatenate([ranking.space.totals for ranking in rankings])
    scoring = task(
        _scored_words, dataset.node(families), method=settings.method, threshold=settings.threshold
    )
    (table,) = prepared.session.gather(scoring)
    names = [
        headed(f, dataset.tokens[f]) if len(families) > 1 else dataset.tokens[f] for f in families
    ]
    places = table.index.to_numpy()
    table = table.assign(
        word=pa.concat_arrays(names).take(places).to_pylist(), count=totals[places]
    )
    table = table[table["count"] >= settings.rarest]
    return table.sort_values(["zeta", "craig"], ascending=False, ignore_index=True)


def _scored_words(dataset: Dataset, method: str, threshold: float) -> pd.DataFrame:
    """The scores of the features beyond the threshold, indexed by their columns."""
    holds = zeta.presence(dataset, list(dataset.counts))
    shares = zeta.side_shares(holds, dataset.target)
    scores = {"craig": zeta.craig_zeta(shares), "eder": zeta.eder_zeta(shares)}
    table = pd.DataFrame({"zeta": scores[method], **scores})
    in_works = sum_rows(holds, 2 * dataset.groups.astype(np.int64) + dataset.target)
    for side, name in enumerate(SIDES):
        table[f"{name}_share"] = shares[side]
        table[f"{name}_works"] = np.bincount(in_works[side::2].indices, minlength=len(table))
    return table[table["zeta"].abs() > threshold]
