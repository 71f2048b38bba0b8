"""`verify`, from pairs or from one case to its tables."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from stylodist.audit.findings import Finding
from stylodist.corpus.pairs import Pairs, open_pairs
from stylodist.corpus.text import Corpus
from stylodist.engine.session import Session
from stylodist.errors import require
from stylodist.studies.corpora import corpus_of, outside_corpus
from stylodist.studies.job import Outcome
from stylodist.studies.tables import findings_table
from stylodist.studies.verify import tables, verdict
from stylodist.studies.verify.case import ROLES, open_case, passage_pairs, works_like
from stylodist.studies.verify.plan import BASELINE_CHARACTERS, CHARACTERS_IN_A_WORD, plan_of
from stylodist.studies.verify.reading import cleaned_pairs, read_pairs
from stylodist.studies.verify.reference import cut_pairs, pair_count
from stylodist.studies.verify.settings import WORD_BASELINES, VerifySettings
from stylodist.studies.verify.validation import ASKED, Validation, seen_in_training, validate
from stylodist.studies.verify.views import Views, views_of

LABELS = {"same author": 1, "different authors": 0}


class Inputs(NamedTuple):
    pairs: dict[str, Pairs]  # To train on, and to predict.
    case: dict[str, Corpus]  # Known, questioned and reference.
    views: Views

    def hashes(self) -> dict[str, str]:
        """The hash of every input, by name."""
        by_role: dict[str, Pairs | Corpus] = {**self.pairs, **self.case}
        return self.views.counting.hashes() | {
            f"({role}) {name}": digest
            for role, given in by_role.items()
            for name, digest in given.hashes().items()
        }


def open_inputs(settings: VerifySettings) -> Inputs:
    """The pairs, or the three corpora of a case."""
    if settings.embeddings:
        require("sentence_transformers", "embeddings", "--embeddings")
    views = views_of(settings)
    if settings.is_case:
        case = {role: outside_corpus(settings, getattr(settings, role)) for role in ROLES}
        return Inputs({}, case | {"reference": corpus_of(settings, settings.reference)}, views)
    pairs = {
        role: open_pairs(given, role == "train", settings.columns, settings.encoding)
        for role, given in (("train", settings.train), ("predict", settings.predict))
        if given is not None
    }
    return Inputs(pairs, {}, views)


def run(session: Session, settings: VerifySettings, inputs: Inputs) -> Outcome:
    """The tables of a verification."""
    return (_run_case if settings.is_case else _run_pairs)(session, settings, inputs)


def _run_pairs(session: Session, settings: VerifySettings, inputs: Inputs) -> Outcome:
    train = inputs.pairs["train"].pairs
    asked = inputs.pairs["predict"].pairs if "predict" in inputs.pairs else []
    characters = sum(len(pair.known) + len(pair.questioned) for pair in (*train, *asked))
    methods = settings.compared(WORD_BASELINES if characters > BASELINE_CHARACTERS else ())
    plan_of(session, settings, methods, len(train) + len(asked), characters).approve(session)

    pairs, findings = cleaned_pairs(session, inputs.views, train, asked)
    read = read_pairs(session, settings, inputs.views, pairs)
    validation = validate(session, settings, inputs.views, read, len(train), methods)
    findings = [*findings, *seen_in_training(validation)]
    if methods != settings.compared():
        message = (
            f"The baselines {' and '.join(WORD_BASELINES)} were not compared, since they hold all"
            " the pairs' words in one task. Name them in --methods to have them."
        )
        findings.append(Finding("baselines", message, stated_effect="slight"))
    answers = validation.answers.query("repeat == 0")
    answers = answers[answers["method"] == settings.method]
    if asked:
        answers = answers[answers["fold"] == ASKED]
    results = _common_tables(settings, validation, methods, findings)
    results["predictions"] = tables.predictions(pairs, answers)
    layout = inputs.pairs["predict" if asked else "train"].layout
    files = tables.answer_file(layout, list(results["predictions"]["ID"]), answers)
    return Outcome(settings, results, files={name: text.encode for name, text in files.items()})


def _run_case(session: Session, settings: VerifySettings, inputs: Inputs) -> Outcome:
    views = inputs.views
    case = open_case(session, views, inputs.case)
    asked = passage_pairs(case.sides, case.lengths)
    methods = settings.compared()
    count = pair_count(case.works, case.lengths) + len(asked)
    characters = count * sum(case.lengths) * CHARACTERS_IN_A_WORD
    plan_of(session, settings, methods, count, characters).approve(session)

    calibration = cut_pairs(case.reference, case.works, case.lengths, settings.folds, settings.seed)
    read = read_pairs(session, settings, views, [*calibration.pairs, *asked])
    rows = np.arange(len(calibration.pairs), len(read.pairs))
    matched = works_like(case.works, calibration, read, rows)
    if matched is not None:
        read.release()
        calibration = cut_pairs(
            case.reference, matched, case.lengths, settings.folds, settings.seed
        )
        read = read_pairs(session, settings, views, [*calibration.pairs, *asked])
        rows = np.arange(len(calibration.pairs), len(read.pairs))
    labelled = len(calibration.pairs)
    validation = validate(
        session, settings, views, read, labelled, methods, calibration.independent
    )

    row: dict[str, Any] = verdict.judge(validation, settings.method, rows, case.copied) | {
        "matched": matched is not None,
        "known_words": case.lengths[0],
        "questioned_words": case.lengths[1],
        "known_total": len(case.sides[0].starts),
        "questioned_total": len(case.sides[1].starts),
        "reference_authors": calibration.authors,
        "reference_works": calibration.works,
    }
    prediction = {
        "ID": "case",
        "LABEL": LABELS.get(row["answer"]),
        "score": row["score"],
        "log10_lr": row["log10_lr"],
    }
    answers = verdict.case_answers(validation, settings.method, rows)
    passages = tables.predictions(read.pairs, answers)
    if row["reason"] not in ("", "weak"):  # What is withheld of the whole is withheld of its parts.
        passages = passages.assign(**(prediction | {"ID": passages["ID"]}))
    results = _common_tables(settings, validation, methods, case.findings) | {
        "predictions": pd.DataFrame([prediction]),
        "verdict": pd.DataFrame([row]),
        "passages": passages,
        "registers": verdict.registers_table(validation, rows),
        "evidence": verdict.evidence_table(validation, views, labelled, settings.seed),
    }
    return Outcome(settings, results)


def _common_tables(
    settings: VerifySettings, validation: Validation, methods: list[str], findings: list[Finding]
) -> dict[str, pd.DataFrame]:
    about = {
        "method": settings.method,
        "pairs": validation.labelled,
        "asked": len(validation.read.pairs) - validation.labelled,
        "words": int(np.median(validation.read.words)),
    }
    return tables.validation_tables(validation, methods, settings.method) | {
        "about": pd.DataFrame([about]),
        "findings": findings_table([*validation.findings, *findings]),
    }
