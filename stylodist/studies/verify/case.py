"""One real case: its texts in passages, and the reference that it is weighed against."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from stylodist.audit.findings import Finding
from stylodist.corpus.pairs import Pair
from stylodist.corpus.text import Corpus
from stylodist.counting.places import Located, word_spans
from stylodist.engine.auditing import copies_in
from stylodist.engine.graph import task
from stylodist.engine.preparing import Prepared
from stylodist.engine.session import Session
from stylodist.errors import StylodistError, listing
from stylodist.learn.pairs.kinds import FEWEST_AUTHORS, boundary_of_kinds
from stylodist.studies.verify import reference as references
from stylodist.studies.verify.reading import ReadPairs
from stylodist.studies.verify.reference import SHORTEST, SIDES, Calibration, Lengths
from stylodist.studies.verify.views import Views

ROLES = ("known", "questioned")


class Case(NamedTuple):
    sides: Sequence[Located]  # The known texts as one, and the questioned ones.
    reference: Prepared
    works: pd.DataFrame  # The reference's texts that can serve.
    lengths: Lengths
    copied: bool  # Whether the questioned text shares text with the known one.
    findings: list[Finding]


def open_case(session: Session, views: Views, corpora: Mapping[str, Corpus]) -> Case:
    """The case's texts, cleaned as the reference is, and the part of that which is by others."""
    counting = views.counting.of_families([])
    reference = session.prepare(corpora["reference"], counting)
    known, questioned = (session.prepare(corpora[role], counting, like=reference) for role in ROLES)
    sides = [_as_one_text(known, "known"), _as_one_text(questioned, "questioned")]
    findings = [*reference.findings]
    findings += [
        finding
        for finding in (*known.cleaning_findings, *questioned.cleaning_findings)
        if finding.message not in {each.message for each in findings}
    ]
    unusable = _unusable(reference, known, questioned)
    if unusable.any():
        names = listing((reference.corpus.texts[n].id for n in np.flatnonzero(unusable)), 10)
        message = "Left out of the reference, as the known author's or sharing the case's text"
        findings.append(Finding("reference-copy", f"{message}: {names}.", (), "corrected"))
    one_group = np.zeros(len(known.sizes), int)
    copied = any(copies_in(session, known.tokenised, one_group, questioned.tokenised))
    if copied:
        message = "The questioned text shares text with the known one, which shows copying."
        findings.append(Finding("questioned-copy", f"{message} Remove the shared passages."))
    works = references.works_of(reference, ~unusable)
    session.release(reference.tokenised.streams)
    lengths = references.lengths_for(works, len(sides[0].starts), len(sides[1].starts))
    return Case(sides, reference, works, lengths, copied, findings)


def passage_pairs(sides: Sequence[Located], lengths: Lengths) -> list[Pair]:
    """Pairs of passages that cover both texts whole. The shorter text's passages overlap more."""
    sizes = np.array([len(side.starts) for side in sides])
    count = int(np.ceil(sizes / lengths).max())
    known, questioned = (
        [
            references.passage_of(side, start, start + length)
            for start in np.linspace(0, size - length, count).round().astype(int)
        ]
        for side, size, length in zip(sides, sizes, lengths, strict=True)
    )
    return [
        Pair(str(number + 1), known[number], questioned[number], None, "the case")
        for number in range(count)
    ]


def works_like(
    works: pd.DataFrame, calibration: Calibration, read: ReadPairs, rows: np.ndarray
) -> pd.DataFrame | None:
    """The works, each marked for the sides of the case whose kind it is.

    That is None if the reference is of one kind, or has too few authors of the case's kinds.
    `read` holds the calibration's pairs, and the case's in these rows.
    """
    involvement = read.registers.involvement
    sampled = works.loc[calibration.texts.ravel(), ["author"]].rename_axis("work").reset_index()
    sampled["involvement"] = involvement[: len(calibration.pairs)].ravel()
    boundary = boundary_of_kinds(sampled)
    if boundary is None:
        return None
    work_means = sampled.groupby("work")["involvement"].mean()
    case_means = involvement[rows].mean(axis=0)
    marked = works.loc[work_means.index].copy()
    for side, case_mean in zip(SIDES, case_means, strict=True):
        marked[side] = (work_means > boundary) == (case_mean > boundary)
    return marked if len(references.authors_of_both(marked)) >= FEWEST_AUTHORS else None


def _as_one_text(prepared: Prepared, role: str) -> Located:
    if (words := prepared.sizes.sum()) < SHORTEST:
        raise StylodistError(
            f"{role}: {SHORTEST} words are needed, and it has {words}. In a script without"
            " spaces, a phrase between punctuation marks counts as one."
        )
    tokenizer = prepared.tokenised.tokenizer
    cleaning = prepared.tokenised.cleaning
    texts = prepared.session.runner.readable(prepared.corpus.texts)
    node = task(references.cleaned_contents, texts=texts, tokenizer=tokenizer, cleaning=cleaning)
    content = "\n\n".join(prepared.session.gather(node)[0])
    return Located(content, *word_spans(content, tokenizer))


def _unusable(reference: Prepared, known: Prepared, questioned: Prepared) -> np.ndarray:
    """For each text of the reference, whether it is the known author's or a copy of the case's."""
    copies_of_known, copies_of_questioned = (
        np.isin(reference.groups, list(frozenset().union(*side.copies)))
        for side in (known, questioned)
    )
    authors = np.array([text.author for text in reference.corpus.texts])
    # Whoever wrote a copy of the known text is its author, not one of the others.
    known_names = [*(text.author for text in known.corpus.texts), *authors[copies_of_known]]
    return copies_of_questioned | np.isin(authors, known_names)
