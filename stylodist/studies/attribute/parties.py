"""Who is a candidate, who is the reference, and which known texts each disputed one may meet."""

from dataclasses import dataclass, replace

import numpy as np

from stylodist.audit.findings import Detail, Finding
from stylodist.corpus.text import Corpus
from stylodist.engine.preparing import Prepared
from stylodist.errors import StylodistError, listing
from stylodist.studies.editions import edition_obstacle, words_by_side
from stylodist.studies.holding import NO_VALUE, column_codes, column_named
from stylodist.studies.layout import Layout

REFERENCE = "(reference) "  # Before the ids and authors of the reference.
FEWEST_PEOPLE = 3  # In a reference. Fewer do not show how people differ.


@dataclass(frozen=True)
class Parties:
    layout: Layout
    """Of the known texts, with the candidates first. A text that is not used has no words."""
    candidates: int
    barred: dict[int, np.ndarray]
    """For a disputed text that may not be compared with some known texts, a flag for each."""
    obstacles: dict[int, str]  # For a disputed text whose scores are no evidence, the reason.
    held_out_values: np.ndarray | None
    genres: np.ndarray | None
    findings: list[Finding]


def with_reference(corpus: Corpus, reference: Corpus | None) -> tuple[Corpus, list[Finding]]:
    """The candidates' texts and then the reference's, less any that a candidate wrote.

    A text of the reference that has no author counts as a person of its own.
    """
    if reference is None:
        return corpus, []
    candidates = {text.author.casefold() for text in corpus.texts}
    theirs = [text.id for text in reference.texts if text.author.casefold() in candidates]
    others = [
        replace(text, id=REFERENCE + text.id, author=REFERENCE + (text.author or text.id))
        for text in reference.texts
        if text.author.casefold() not in candidates
    ]
    if (people := len({text.author for text in others})) < FEWEST_PEOPLE:
        raise StylodistError(
            f"reference: it needs texts by at least {FEWEST_PEOPLE} people who are not candidates,"
            f" and has {people}. Name its files as those of the corpus are named."
        )
    findings = []
    if theirs:
        message = f"Left out of the reference, being a candidate's: {listing(theirs)}."
        findings.append(Finding("reference-copy", message, stated_effect="corrected"))
    return replace(corpus, texts=(*corpus.texts, *others), labelled=True), findings


def parties_of(known: Prepared, disputed: Prepared, hold_out: str | None) -> Parties:
    layout, candidates, findings = _layout(known)
    known_ids = np.array([text.id for text in known.corpus.texts])
    barred = {
        text: np.isin(known.groups, list(groups))
        for text, groups in enumerate(disputed.copies)
        if groups
    }
    findings += _copy_findings(disputed, known_ids, barred)
    values = None
    if hold_out:
        values, disputed_values = _held_out_values(known, disputed, hold_out)
        for text in np.flatnonzero(disputed_values != NO_VALUE).tolist():
            is_barred = barred.get(text, False) | (values == disputed_values[text])
            if is_barred.any():
                barred[text] = is_barred
    texts = known.corpus.texts
    has_genres = not hold_out and all(text.metadata.get("genre") for text in texts)
    genres = column_codes(texts, "genre") if has_genres else None
    obstacles = _edition_obstacles(known, disputed, layout, candidates)
    return Parties(layout, candidates, barred, obstacles, values, genres, findings)


def _layout(known: Prepared) -> tuple[Layout, int, list[Finding]]:
    """The layout with the candidates first, their number, and what of the reference is not used."""
    texts = known.corpus.texts
    is_reference = np.array([text.id.startswith(REFERENCE) for text in texts])
    names = sorted({text.author for text in texts}, key=lambda a: (a.startswith(REFERENCE), a))
    places = {name: place for place, name in enumerate(names)}
    authors = np.array([places[text.author] for text in texts])
    is_copy = is_reference & np.isin(known.groups, known.groups[~is_reference])
    findings = []
    if is_copy.any():
        copies = listing(texts[text].id for text in np.flatnonzero(is_copy).tolist())
        message = f"Left out of the reference, sharing text with a candidate's work: {copies}."
        findings.append(Finding("reference-copy", message, stated_effect="corrected"))
    layout = Layout(names, authors, known.groups, np.where(is_copy, 0, known.sizes))
    return layout, len(np.unique(authors[~is_reference])), findings


def _copy_findings(
    disputed: Prepared, known_ids: np.ndarray, copies: dict[int, np.ndarray]
) -> list[Finding]:
    if not copies:
        return []
    details = [
        Detail(disputed.corpus.texts[text].id, listing(known_ids[is_copy].tolist()))
        for text, is_copy in copies.items()
    ]
    pairs = listing((f"{name} with {works}" for name, works in details), 3)
    message = (
        f"Disputed text is shared with known works: {pairs}. A copy would simply match, so each"
        " was judged without those works."
    )
    return [Finding("disputed-copy", message, details)]


def _held_out_values(
    known: Prepared, disputed: Prepared, column: str
) -> tuple[np.ndarray, np.ndarray]:
    """The known texts' codes in the column, and the disputed texts' in the same numbering."""
    if column_named(known.corpus.texts, column) == "author":
        raise StylodistError("hold_out: an author must be known in order to be named.")
    codes = column_codes([*known.corpus.texts, *disputed.corpus.texts], column)
    return codes[: len(known.sizes)], codes[len(known.sizes) :]


def _edition_obstacles(
    known: Prepared, disputed: Prepared, layout: Layout, candidates: int
) -> dict[int, str]:
    editions = disputed.editions or known.editions
    if editions is None:
        return {}
    known_sides = known.editions.sides if known.editions else np.zeros(len(known.sizes), int)
    words = words_by_side(layout, known_sides)[:candidates]
    sides = disputed.editions.sides if disputed.editions else np.full(len(disputed.sizes), -1)
    reasons = (edition_obstacle(words, side, editions.examples) for side in sides.tolist())
    return {text: reason for text, reason in enumerate(reasons) if reason}
