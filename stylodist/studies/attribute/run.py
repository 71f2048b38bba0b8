"""`attribute`, from the known and the disputed texts to its tables."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from stylodist.counting.notation import parse_families
from stylodist.engine.devices import choose_gpu
from stylodist.engine.learning import cross_validate
from stylodist.engine.preparing import Prepared
from stylodist.engine.session import Session
from stylodist.errors import StylodistError, listing
from stylodist.learn.model import Model, Options
from stylodist.learn.models import make_model, title_of
from stylodist.learn.models.neighbours import NearestNeighbour
from stylodist.measures.declaration import Measure
from stylodist.measures.matrix import without_screen
from stylodist.studies.attribute import comparison
from stylodist.studies.attribute.case import Case, judge
from stylodist.studies.attribute.cautions import cautions
from stylodist.studies.attribute.evidence import MOST_EXPLAINED
from stylodist.studies.attribute.fragments import (
    LEAST_SIZE,
    LENGTHS,
    known_fragments,
    lengths_for,
    works_at,
)
from stylodist.studies.attribute.known import FOLDS, Known
from stylodist.studies.attribute.parties import Parties, parties_of, with_reference
from stylodist.studies.attribute.schemas import TABLES
from stylodist.studies.attribute.settings import AttributeSettings
from stylodist.studies.corpora import corpus_of, outside_corpus, without
from stylodist.studies.excerpts import excerpts_table, located_sample, openings
from stylodist.studies.inputs import Inputs, by_convention, counting_of
from stylodist.studies.job import Outcome, Part, joined_parts
from stylodist.studies.layout import check_two_authors
from stylodist.studies.plan import Plan
from stylodist.studies.tables import details_table, findings_table, texts_table
from stylodist.studies.views import default_views

# For the plan. They are rounded from runs on novels and on news.
BYTES_A_WORD = 150  # The views' counts and weighted rows.
BYTES_A_PAIR = 40  # Of known fragments: the kernel, its inverse, and their working copies.
SECONDS_A_WORD = 2e-6
SECONDS_A_PAIR = 2e-6
REMEDY = "Give a smaller --most-fragments, or fewer disputed texts at a time."


def open_inputs(settings: AttributeSettings) -> Inputs:
    disputed = outside_corpus(settings, settings.disputed)
    corpus = without(corpus_of(settings, settings.corpus), disputed, "among the disputed texts")
    others = {"disputed": disputed}
    if settings.reference is None:
        check_two_authors(corpus.texts, "an attribution without --reference")
    else:
        reference = outside_corpus(settings, settings.reference)
        others["reference"] = without(reference, disputed, "among the disputed texts")
        corpus = without(corpus, reference, "in the reference")
    counting = counting_of(settings, _model_features(settings), _measure_features(settings))
    return Inputs(corpus, counting, others, _measures(settings))


def run(session: Session, settings: AttributeSettings, inputs: Inputs) -> Outcome:
    measures = [without_screen(by_convention(settings, measure)) for measure in inputs.measures]
    gpu = choose_gpu(session, settings.device, measures)
    counting = inputs.counting.of_families([]) if settings.dry_run else inputs.counting
    corpus, left_out = with_reference(inputs.corpus, inputs.others.get("reference"))
    known = session.prepare(corpus, counting)
    disputed = session.prepare(inputs.others["disputed"], counting, like=known)
    parties = parties_of(known, disputed, settings.hold_out)
    by_length, refused = _lengths(parties, disputed.sizes, settings)
    ids = [text.id for text in disputed.corpus.texts]
    if not by_length:
        raise StylodistError(listing((f"{ids[text]}: {why}" for text, why in refused.items()), 3))
    _plan(session, settings, parties, disputed, by_length).approve(session)

    options = Options(
        families=parse_families(_measure_features(settings)),
        tfidf=inputs.counting.tfidf,
        seed=settings.seed,
        stylo=bool(settings.preset),
        gpu=gpu,
    )
    parts: list[Part] = [("verdicts", _not_judged(ids, disputed.sizes, refused))]
    explained = sorted(text for texts in by_length.values() for text in texts)[:MOST_EXPLAINED]
    for number, (length, texts) in enumerate(sorted(by_length.items()), 1):
        case = _case(settings, options, parties, known, disputed, length, texts, explained)
        parts += [(name, rows.assign(length=length, case=number)) for name, rows in judge(case)]

    tables = {name: pd.DataFrame() for name in TABLES} | joined_parts(parts)
    tables["verdicts"] = TABLES["verdicts"].conform(tables["verdicts"].sort_values("text"))
    findings = [
        *left_out,
        *parties.findings,
        *cautions(parties, tables),
        *disputed.cleaning_findings,
        *known.findings,
    ]
    tables["about"] = _about(settings, parties, inputs, tables["verdicts"])
    tables["excerpts"] = _excerpts(disputed, TABLES["fragments"].conform(tables["fragments"]))
    tables["texts"] = texts_table(known)
    tables["findings"] = findings_table(findings)
    tables["details"] = details_table(findings)
    return Outcome(settings, tables)


def _excerpts(disputed: Prepared, fragments: pd.DataFrame) -> pd.DataFrame:
    """The openings of the windows of the texts that have several, for the figure along them."""
    windows = fragments[fragments.duplicated("text", keep=False)]
    windows = windows.assign(words=windows.stop - windows.start)
    return excerpts_table(openings(disputed, windows, located_sample(disputed, list(windows.text))))


def _measures(settings: AttributeSettings) -> tuple[Measure, ...]:
    deciding = [settings.method] if isinstance(settings.method, Measure) else []
    return (*deciding, *settings.measures)


def _measure_features(settings: AttributeSettings) -> str:
    return settings.features or "words"


def _model_features(settings: AttributeSettings) -> str:
    """Those of the method that decides."""
    if isinstance(settings.method, Measure):
        return _measure_features(settings)
    return settings.features or default_views(settings)


def _lengths(
    parties: Parties, sizes: np.ndarray, settings: AttributeSettings
) -> tuple[dict[int, list[int]], dict[int, str]]:
    """The disputed texts by the length that they are judged at, and why each other one is not.

    A text's length depends on itself and on the known works alone.
    """
    by_length: dict[int, list[int]] = {}
    refused = {}
    layout = parties.layout
    suitable = lengths_for(layout, sizes, settings.most_fragments)
    shortest = settings.length or LENGTHS[0]
    for text, words in enumerate(sizes.tolist()):
        length = settings.length or suitable[text]
        is_barred = parties.barred.get(text, False)
        has_work = works_at(replace(layout, sizes=np.where(is_barred, 0, layout.sizes)), length) > 0
        if words < shortest:
            refused[text] = f"it has {words:,} words, and a fragment needs {shortest:,}."
        elif np.count_nonzero(has_work) < 2 or not has_work[: parties.candidates].any():
            apart = " that it may be compared with" if text in parties.barred else ""
            refused[text] = (
                f"fewer than two authors have a work of {LEAST_SIZE * length:,.0f} words{apart}."
            )
        else:
            by_length.setdefault(length, []).append(text)
    return by_length, refused


def _not_judged(ids: Sequence[str], sizes: np.ndarray, refused: Mapping[int, str]) -> pd.DataFrame:
    rows = [(ids[text], "not-judged", sizes[text], why, why) for text, why in refused.items()]
    return pd.DataFrame(rows, columns=["text", "verdict", "words", "note", "reason"])


def _plan(
    session: Session,
    settings: AttributeSettings,
    parties: Parties,
    disputed: Prepared,
    by_length: Mapping[int, Sequence[int]],
) -> Plan:
    cuts = [
        known_fragments(parties.layout, length, settings.most_fragments) for length in by_length
    ]
    most_rows = max(len(cut.texts) for cut in cuts)
    known_words = max(int((cut.stops - cut.starts).sum()) for cut in cuts)
    window_words = 2 * int(disputed.sizes.sum())
    windows = window_words // min(by_length)
    authors = len(parties.layout.names)
    rules = len(settings.measures) * len(settings.mfw)
    scores = 3 * most_rows + rules * comparison.MOST_TESTED + len(settings.measures) * windows
    return Plan(
        fragments={cut.length: len(cut.texts) for cut in cuts},
        tasks=len(cuts) * FOLDS * (len(settings.mfw) + 1),
        task_memory=BYTES_A_WORD * (known_words + window_words / 2) + BYTES_A_PAIR * most_rows**2,
        result_memory=8 * scores * authors,
        disk=2e6 + 500 * windows,
        core_seconds=SECONDS_A_WORD * (parties.layout.sizes.sum() + window_words) * len(cuts)
        + SECONDS_A_PAIR * sum(len(cut.texts) ** 2 for cut in cuts),
        threads=session.threads,
        remedy=REMEDY,
    )


def _case(
    settings: AttributeSettings,
    options: Options,
    parties: Parties,
    prepared: Prepared,
    disputed: Prepared,
    length: int,
    texts: Sequence[int],
    explained: Sequence[int],
) -> Case:
    """`options` are those of the measures."""
    families = parse_families(_model_features(settings))
    model = make_model(settings.method, replace(options, families=families))
    known = Known.at(
        prepared,
        parties.layout,
        parties.candidates,
        length,
        model,
        settings.most_fragments,
        whole_families=options.families,
        held_out_values=parties.held_out_values,
        genres=parties.genres,
    )
    widest = sum(len(known.dataset.tokens[family]) for family in options.families)
    mfw = sorted({min(size, widest) for size in settings.mfw})
    if isinstance(model, NearestNeighbour):
        known = replace(known, model=_at_best_mfw(known, model, mfw))
    deciding = known.model.name, comparison.mfw_of(known.model)
    measures = comparison.neighbour_rules(settings.measures, mfw, options, np.float32)
    return Case(
        known=known,
        disputed=disputed,
        texts=np.array(texts),
        barred=parties.barred,
        obstacles=parties.obstacles,
        explained=sorted(set(texts) & set(explained)),
        measures=[rule for rule in measures if (rule.name, rule.mfw) != deciding],
        whole_families=options.families,
        outsider_prior=settings.outsider_prior,
    )


def _at_best_mfw(known: Known, rule: NearestNeighbour, mfw: Sequence[int]) -> Model:
    """The rule at whichever MFW names most held-out fragments rightly."""
    rules = comparison.neighbour_rules([rule.measure], mfw, rule.options, np.float64)
    splits = comparison.comparison_splits(known)
    if len(rules) == 1 or not splits:
        return rules[len(rules) // 2]
    held_out = cross_validate(known.prepared.session, known.dataset, rules, splits)
    rates = comparison.author_rates(comparison.tally_of(known, rules, held_out))
    return comparison.best_of_each(rules, rates.mean(axis=1))[0]


def _about(
    settings: AttributeSettings, parties: Parties, inputs: Inputs, verdicts: pd.DataFrame
) -> pd.DataFrame:
    method = str(getattr(settings.method, "name", settings.method))
    about = {
        "method": method,
        "title": title_of(method),
        "features": _model_features(settings),
        "candidates": parties.candidates,
        "reference_authors": len(parties.layout.names) - parties.candidates,
        "outsider_prior": settings.outsider_prior,
        "hold_out": settings.hold_out or "",
        "command": _segment_command(settings, inputs, verdicts),
    }
    return pd.DataFrame([about])


def _segment_command(settings: AttributeSettings, inputs: Inputs, verdicts: pd.DataFrame) -> str:
    """The command that divides the first mixed text. It names no folder above the inputs."""
    mixed = set(verdicts.text[verdicts.verdict == "mixed"])
    text = next((text for text in inputs.others["disputed"].texts if text.id in mixed), None)
    if text is None:
        return ""
    disputed = _name_of(settings.disputed, "TEXT")
    if text.path and disputed != text.id + text.suffix:
        disputed = f"{disputed}/{text.id}{text.suffix}"
    words = ["stylodist", "segment", disputed, "--candidates", _name_of(settings.corpus, "CORPUS")]
    return " ".join(f'"{word}"' if " " in word else word for word in words)


def _name_of(given: Any, placeholder: str) -> str:
    """The last part of a path, or the placeholder for texts that were given in Python."""
    return given.name if hasattr(given, "is_dir") else placeholder
