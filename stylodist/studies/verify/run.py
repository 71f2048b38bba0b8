"""`verify`, from pairs or from one case to its tables."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from stylodist.corpus.opening import open_corpus
from stylodist.corpus.pairs import Pairs, open_pairs
from stylodist.corpus.text import Corpus
from stylodist.counting.parsing.finding import Parser, find_parser
from stylodist.engine.session import Session
from stylodist.errors import require
from stylodist.studies.corpora import outside_corpus
from stylodist.studies.job import Outcome
from stylodist.studies.plan import Plan
from stylodist.studies.tables import findings_table
from stylodist.studies.verify import case as cases
from stylodist.studies.verify import tables
from stylodist.studies.verify.settings import VerifySettings
from stylodist.studies.verify.trial import ASKED, CHUNK, Trial

LETTER_SECONDS = 5e-6


class Inputs(NamedTuple):
    pairs: dict[str, Pairs]  # To train on, and to predict.
    case: dict[str, Corpus]  # Known, questioned and reference.
    parser: Parser | None

    def hashes(self) -> dict[str, str]:
        sides: dict[str, Pairs | Corpus] = {**self.pairs, **self.case}
        hashes = {
            f"({side}) {k}": v for side, own in sides.items() for k, v in own.hashes().items()
        }
        return hashes | ({"(parser)": self.parser.sha256} if self.parser else {})


def open_inputs(settings: VerifySettings) -> Inputs:
    if settings.embeddings:
        require("sentence_transformers", "embeddings", "--embeddings")
    parser = find_parser(settings.model) if settings.model else None
    if settings.train is None:
        own = {
            name: outside_corpus(settings, getattr(settings, name))
            for name in ("known", "questioned")
        }
        return Inputs(
            {}, own | {"reference": open_corpus(settings.reference, settings.pattern)}, parser
        )
    pairs = {"train": open_pairs(settings.train, True, settings.columns)}
    if settings.predict is not None:
        pairs["predict"] = open_pairs(settings.predict, False, settings.columns)
    return Inputs(pairs, {}, parser)


def run(session: Session, settings: VerifySettings, inputs: Inputs) -> Outcome | Plan:
    case = cases.open_case(session, settings, **inputs.case) if inputs.case else None
    given = [case.train, case.asked] if case else [own.pairs for own in inputs.pairs.values()]
    train, asked = given[0], [pair for own in given[1:] for pair in own]
    if settings.dry_run:
        count, threads = len(train) + len(asked), session.threads
        size = sum(len(pair.known) + len(pair.questioned) for pair in (*train, *asked))
        tasks, seconds = settings.folds + count // CHUNK, size * LETTER_SECONDS
        return Plan({0: 2 * count}, tasks, 3e8 + 20 * size, 1e7, 2e6, seconds, threads)
    trial = Trial.of(session, settings, train, asked, inputs.parser)
    tried = trial.run(case.independent if case else None)
    results = tables.validation_tables(trial.pairs, tried, settings.method)
    answers = tried.answers.query("repeat == 0")
    answers = answers[
        (answers.method == settings.method) & ((answers.fold == ASKED) == bool(asked))
    ]
    results["predictions"], files = tables.predictions(trial.pairs, answers), {}
    if case:
        results |= {"verdict": cases.verdict(case, answers), "evidence": cases.coloured(trial)}
        results["passages"] = results["predictions"]
        verdict = results["verdict"]
        label = verdict.answer.map({"same author": 1, "different authors": 0}).astype("Int64")
        results["predictions"] = verdict[["score", "log10_lr"]].assign(ID="case", LABEL=label)[
            list(results["passages"])
        ]
    else:
        layout = list(inputs.pairs.values())[-1].layout
        files = tables.answer_file(layout, list(results["predictions"].ID), answers)
    found = [*tried.findings, *(case.findings if case else trial.repeated())]
    about = {"method": settings.method, "pairs": len(train), "asked": len(asked)}
    results |= {
        "about": pd.DataFrame([about | {"words": int(np.median(tried.words))}]),
        "findings": findings_table(found),
    }
    return Outcome(settings, results, files={name: text.encode for name, text in files.items()})
