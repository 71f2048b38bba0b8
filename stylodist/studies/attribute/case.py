"""A case: the disputed texts that are judged at one length, against the same known works."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd

from stylodist.counting.fragments import Fragments
from stylodist.engine.features import Counted, apply_family
from stylodist.engine.graph import Node
from stylodist.engine.reading import Tokenised
from stylodist.engine.session import Session
from stylodist.learn.discriminant import Discriminant
from stylodist.learn.neighbours import Rules
from stylodist.learn.verdicts import Judge, size_of, winners
from stylodist.studies.attribute import tables
from stylodist.studies.attribute.evidence import key_features
from stylodist.studies.attribute.fragments import GRID, covering, known_fragments
from stylodist.studies.attribute.settings import AttributeSettings
from stylodist.studies.attribute.simulation import Known, Method, Trained, by_mfw, train
from stylodist.studies.job import Part
from stylodist.studies.layout import Layout


@dataclass(frozen=True)
class Court:
    """What all of a job's cases share."""

    session: Session
    settings: AttributeSettings
    methods: Sequence[Method]
    rules: Rules
    for_model: Sequence[Counted]
    for_measures: Sequence[Counted]
    known_ids: np.ndarray
    disputed: Tokenised
    ids: np.ndarray

    def known(self, layout: Layout, length: int) -> Known:
        fragments = known_fragments(layout, length, self.settings.most_fragments)
        counts = {p.family: p.counts(fragments) for p in (*self.for_model, *self.for_measures)}
        sides = ([counts[p.family] for p in side] for side in (self.for_model, self.for_measures))
        return Known(layout, fragments, *sides)

    def counted_for(self, model: Discriminant) -> list[Counted]:
        return [
            apply_family(self.disputed, part.family, part.tokens.take(columns))
            for part, columns in zip(self.for_model, model.columns, strict=True)
        ]

    def nearest(self, known: Known, methods: Sequence[Method], asked: Fragments) -> list[Node]:
        parts = (apply_family(self.disputed, p.family, p.tokens) for p in self.for_measures)
        counts, rows = [part.counts(asked) for part in parts], np.arange(len(known.authors))
        return [known.nearest(some, self.rules, rows, counts) for some in by_mfw(methods)]


def hear(court: Court, layout: Layout, length: int, texts: np.ndarray) -> Iterator[Part]:
    session, settings, names = court.session, court.settings, np.array(layout.names)
    known = court.known(layout, length)
    trained = train(session, known, court.methods, court.rules, settings.seed)
    model, simulation, tally = trained
    method = court.methods[simulation.best if simulation else 0]
    judge = cache(lambda size: Judge(simulation, size) if simulation else None)

    asked, parts = covering(court.disputed.sizes, texts, length), court.counted_for(model)
    found = session.gather(
        *(p.counts(asked) for p in parts), *court.nearest(known, [method], asked)
    )
    counts, nearest = found[: len(parts)], found[len(parts) :]
    by_model = model.scores(counts)
    scores, sizes = nearest[0][0] if nearest else by_model, set()
    for text in texts.tolist():
        rows, name, words = asked.texts == text, court.ids[text], int(court.disputed.sizes[text])
        sizes.add(size := size_of(words, length))
        own = [part.take(rows) for part in counts]
        verdict = tables.verdict(
            judge(size), scores[rows], by_model[rows], names, model.is_foreign(own)
        )
        about = {"method": method.name, "mfw": method.mfw, "words": words, "size": size}
        yield "verdicts", pd.DataFrame([{"text": name, **verdict, **about}])
        spans = pd.DataFrame({"text": name, "start": asked.starts[rows], "stop": asked.stops[rows]})
        yield from tables.along(judge(1), spans, scores[rows], names)
        pair = np.searchsorted(names, [verdict["nearest"], verdict["runner_up"]])
        yield "evidence", key_features(model, parts, own, pair).assign(text=name)
    if simulation and tally:
        yield from tables.validation(simulation, tally, names, settings.seed)
    for size in sorted(sizes):
        if judged := judge(size):
            yield from tables.simulated(judged, size, names, court.known_ids)
    yield "shares", pd.concat(_shares(court, known, trained, parts, texts))


def _shares(
    court: Court, known: Known, trained: Trained, parts: Sequence[Counted], texts: np.ndarray
) -> Iterator[pd.DataFrame]:
    """Who gets the disputed fragments at other lengths, by each measure at its best MFW."""
    layout, length, sizes = known.layout, known.fragments.length, court.disputed.sizes
    rates = tables.mean_rates(trained.tally) if trained.tally else np.arange(len(court.methods))
    ranked = (court.methods[place] for place in np.argsort(-rates, kind="stable")[::-1])
    best = by_mfw(list({method.name: method for method in ranked}.values()))
    candidates = np.count_nonzero(layout.groups_per_author(length))
    for other in sorted({length, *(n for n in GRID if length // 2 <= n <= 8 * length)}):
        long = texts[sizes[texts] >= other]
        if not len(long) or np.count_nonzero(layout.groups_per_author(other)) < candidates:
            break
        asked = covering(sizes, long, other)
        methods = [method for some in best for method in some]
        nodes = court.nearest(court.known(layout, other), methods, asked)
        found = court.session.gather(*nodes, *(part.counts(asked) for part in parts))
        scores = [trained.model.scores(found[len(nodes) :])]
        scores += [own for result in found[: len(nodes)] for own in result]
        for method, own in zip([Method(), *methods], scores, strict=True):
            named = np.array(layout.names)[winners(own)]
            table = pd.DataFrame({"text": court.ids[asked.texts], "author": named})
            table = table.value_counts(sort=False).rename("fragments").reset_index()
            table["share"] = table.fragments / table.groupby("text").fragments.transform("sum")
            yield table.assign(fragment_length=other, method=method.name, mfw=method.mfw)
