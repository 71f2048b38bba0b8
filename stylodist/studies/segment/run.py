"""`segment`, from a text and perhaps its candidates to the tables."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from stylodist.audit.findings import Finding
from stylodist.engine.preparing import Prepared
from stylodist.engine.segmenting import WINDOWS_PER_TASK, divisions_of
from stylodist.engine.session import Session
from stylodist.errors import StylodistError, listing
from stylodist.learn.model import Options
from stylodist.learn.models import make_model
from stylodist.learn.segmentation.scale import WINDOW
from stylodist.studies.corpora import corpus_of, outside_corpus, without
from stylodist.studies.editions import edition_obstacle, words_by_side
from stylodist.studies.inputs import Inputs, counting_of
from stylodist.studies.job import Outcome, joined_parts
from stylodist.studies.layout import Layout, check_two_authors
from stylodist.studies.plan import Plan
from stylodist.studies.segment.answer import Answer
from stylodist.studies.segment.candidates import WINDOW_OVERLAP, divide_among
from stylodist.studies.segment.changes import FEWEST_BLOCKS, block_length, find_changes
from stylodist.studies.segment.places import Placed
from stylodist.studies.segment.settings import SegmentSettings
from stylodist.studies.segment.tables import parts_of
from stylodist.studies.segment.tapes import FEWEST_WINDOWS, PROBES, TRAINING_ROWS, Tapes
from stylodist.studies.tables import findings_table, texts_table
from stylodist.studies.views import default_views

WANTED_WINDOWS = 8  # End to end. For a shorter text the window is halved, twice at most.
ENTRY_BYTES = 12  # For each feature of a window, at most.
WORD_BYTES = 60  # For each word of a text: its characters, place and hand.
WORD_SECONDS = 1e-5  # To count one word in the default views, and to score it.


def open_inputs(settings: SegmentSettings) -> Inputs:
    asked = outside_corpus(settings, settings.text)
    counting = counting_of(settings, settings.features or default_views(settings))
    others = {}
    if settings.candidates is not None:
        known = without(corpus_of(settings, settings.candidates), asked, "the text to divide")
        check_two_authors(known.texts, "--candidates")
        others["candidates"] = known
    elif settings.reference is not None:
        reference = corpus_of(settings, settings.reference, need_authors=False)
        others["reference"] = without(reference, asked, "the text to divide")
    return Inputs(asked, counting, others)


def run(session: Session, settings: SegmentSettings, inputs: Inputs) -> Outcome:
    counting = inputs.counting.of_families([]) if settings.dry_run else inputs.counting
    known = next((session.prepare(corpus, counting) for corpus in inputs.others.values()), None)
    asked = session.prepare(inputs.corpus, counting, like=known)
    _plan(inputs, asked, known, settings.length or WINDOW).approve(session)
    located = asked.located(range(len(asked.sizes)))
    divisions = divisions_of(asked, settings.marker)
    texts = [
        Placed(text.id, number, located[number], divisions[number])
        for number, text in enumerate(asked.corpus.texts)
    ]
    job = _Job(settings, asked, known)
    if known is not None and settings.candidates is not None:
        answers = list(job.among_candidates(known, texts))
    else:
        answers = [answer for text in texts for answer in job.by_itself(text)]
    if not answers:
        raise StylodistError(listing((f"{t.name}: {why}" for t, why in job.refused.items()), 3))

    answers.sort(key=lambda answer: answer.text.number)
    parts = [part for answer in answers for part in parts_of(asked, answer)]
    for text, why in job.refused.items():
        parts.append(
            ("summary", pd.DataFrame([{"text": text.name, "words": text.size, "note": why}]))
        )
        job.findings.append(Finding("short-text", f"{text.name} was not divided: {why}"))
    findings = [*job.findings, *_text_findings(settings, texts)]
    findings += (known or asked).findings
    if known:
        has_editions = any(finding.kind == "editions" for finding in findings)
        findings += [f for f in asked.cleaning_findings if f.kind != "editions" or not has_editions]
    tables = {"texts": texts_table(known or asked), "findings": findings_table(findings)}
    return Outcome(settings, joined_parts(parts) | tables)


@dataclass
class _Job:
    """It decides how each text can be divided, and notes what the reader must know of that."""

    settings: SegmentSettings
    asked: Prepared
    known: Prepared | None  # The candidates or the reference.
    refused: dict[Placed, str] = field(default_factory=dict)
    findings: list[Finding] = field(default_factory=list)

    def among_candidates(self, known: Prepared, texts: Sequence[Placed]) -> Iterator[Answer]:
        """Texts share a model if they have the same window, and copies of the same works."""
        settings = self.settings
        options = Options(
            known.counting.families,
            mfw=settings.mfw,
            tfidf=known.counting.tfidf,
            seed=settings.seed,
            stylo=bool(settings.preset),
        )
        model = make_model(settings.method, options)
        cases: dict[tuple[int, frozenset[int]], list[Placed]] = {}
        for text in texts:
            window = settings.length or _window_for(text)
            if self._is_long_enough(text, FEWEST_WINDOWS * window):
                cases.setdefault((window, self.asked.copies[text.number]), []).append(text)
        for (window, _), alike in cases.items():
            layout = self._candidates(known, alike, window)
            if np.count_nonzero(layout.groups_per_author(1)) < 2:
                why = f"fewer than two candidates have {FEWEST_WINDOWS * window:,} other words."
                self.refused |= dict.fromkeys(alike, why)
                continue
            obstacles = {text: self._edition_obstacle(known, layout, text) for text in alike}
            for text in filter(obstacles.get, alike):
                yield from self.by_itself(text, obstacles[text])
            if fair := [text for text in alike if not obstacles[text]]:
                tapes = Tapes.of(layout, window, settings.seed)
                self._note_only_works(layout, tapes)
                yield from divide_among(
                    known, layout.names, tapes, self.asked, fair, model, window, settings.seed
                )

    def by_itself(self, text: Placed, note: str = "") -> Iterator[Answer]:
        """The answer without candidates, if the text is long enough for one."""
        length = block_length(text, self.settings.length)
        if not self._is_long_enough(text, FEWEST_BLOCKS * length):
            return
        reference = self.known if self.settings.candidates is None else None
        usable = self._without_copies(reference, [text]) if reference else np.empty(0, bool)
        answer = find_changes(self.asked, text, length, reference, usable)
        yield answer._replace(summary=answer.summary | {"note": note})

    def _is_long_enough(self, text: Placed, needed: int) -> bool:
        if text.size < needed:
            self.refused[text] = f"it has {text.size:,} words, and needs {needed:,} to be divided."
        return text.size >= needed

    def _without_copies(self, known: Prepared, texts: Sequence[Placed]) -> np.ndarray:
        """A flag for each known text that shares nothing with these, which have the same copies."""
        is_copy = np.isin(known.groups, list(self.asked.copies[texts[0].number]))
        if is_copy.any():
            works = listing(known.corpus.texts[number].id for number in np.flatnonzero(is_copy))
            names = listing(text.name for text in texts)
            message = f"{names} shares text with {works}, and was judged without that."
            self.findings.append(Finding("disputed-copy", message))
        return ~is_copy

    def _candidates(self, known: Prepared, texts: Sequence[Placed], window: int) -> Layout:
        """The known works, with size 0 for copies and for authors who have too little text."""
        sizes = known.sizes * self._without_copies(known, texts)
        layout = Layout.of(known.corpus.texts, known.groups, sizes)
        is_scant = np.bincount(layout.authors, sizes) < FEWEST_WINDOWS * window
        if is_scant.any():
            message = (
                f"Not candidates, having under {FEWEST_WINDOWS * window:,} words to learn from:"
                f" {listing(np.array(layout.names)[is_scant].tolist())}."
            )
            self.findings.append(Finding("no-candidate", message, stated_effect="grave"))
        return replace(layout, sizes=sizes * ~is_scant[layout.authors])

    def _note_only_works(self, layout: Layout, tapes: Tapes) -> None:
        if names := np.array(layout.names)[tapes.works == 1].tolist():
            message = (
                f"The error rates are optimistic: {listing(names)} could be tested only on other"
                " parts of one work. Add a second work for each."
            )
            self.findings.append(Finding("optimistic", message))

    def _edition_obstacle(self, known: Prepared, layout: Layout, text: Placed) -> str:
        if known.editions is None or self.asked.editions is None:
            return ""
        by_side = words_by_side(layout, known.editions.sides)
        side = int(self.asked.editions.sides[text.number])
        return edition_obstacle(by_side, side, known.editions.examples)


def _window_for(text: Placed) -> int:
    fitting = (n for n in (WINDOW, WINDOW // 2) if WANTED_WINDOWS * n * text.pace <= text.size)
    return max(round(next(fitting, WINDOW // 4) * text.pace), WINDOW_OVERLAP)


def _text_findings(settings: SegmentSettings, texts: Sequence[Placed]) -> Iterator[Finding]:
    if settings.marker and (unmarked := [text.name for text in texts if not text.divisions]):
        yield Finding("marker", f"The marker {settings.marker} is not in {listing(unmarked)}.")
    if unspaced := [text.name for text in texts if text.pace < 1]:
        message = (
            f"{listing(unspaced)} is written without spaces, so each run of characters between"
            " two marks counts as one word here."
        )
        yield Finding("unspaced", message, stated_effect="slight")


def _plan(inputs: Inputs, asked: Prepared, known: Prepared | None, window: int) -> Plan:
    words = int(asked.sizes.sum())
    known_words = int(known.sizes.sum()) if known else 0
    windows = WINDOW_OVERLAP * words // window + len(asked.sizes)
    known_windows = min(3 * known_words // window, TRAINING_ROWS + PROBES)
    window_bytes = ENTRY_BYTES * window * sum(f.per_word for f in inputs.counting.families)
    return Plan(
        fragments={window: windows + known_windows},
        tasks=windows // WINDOWS_PER_TASK + 2,
        task_memory=window_bytes * max(min(windows, WINDOWS_PER_TASK), known_windows),
        result_memory=WORD_BYTES * words,
        disk=1e6 + 20 * words,
        core_seconds=WORD_SECONDS * (words + known_words),
        threads=asked.session.threads,
        remedy="Use fewer families of features, or a shorter --length.",
    )
