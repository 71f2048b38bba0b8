"""The stage that finds a corpus's groups, and whatever in it will mislead."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from stylodist.audit import findings, names, shared, words
from stylodist.audit.editions import edition_marks
from stylodist.audit.findings import Finding
from stylodist.corpus.text import Corpus
from stylodist.engine.graph import Node, task
from stylodist.engine.reading import Tokenised
from stylodist.engine.session import Session


class Audit(NamedTuple):
    groups: np.ndarray  # Of the texts.
    findings: list[Finding]


def shared_links(streams: Sequence[Node], sizes: np.ndarray) -> Node:
    """A task that finds the pairs of texts that share text, numbered along the streams."""
    samples = [task(shared.sample, stream) for stream in streams]
    pooled = task(shared.pool, samples)
    found = [task(shared.find, stream, pooled) for stream in streams]
    return task(shared.links, samples, found, pooled, sizes=sizes)


def copies_in(
    session: Session, known: Tokenised, groups: np.ndarray, other: Tokenised
) -> list[frozenset[int]]:
    """For each text of `other`, the groups of `known` that it shares text with."""
    count, sizes = len(known.sizes), np.append(known.sizes, other.sizes)
    (links,) = session.gather(shared_links([*known.streams, *other.streams], sizes))
    found: list[set[int]] = [set() for _ in other.sizes]
    for first, second in (sorted(link[:2]) for link in links):
        if first < count <= second:
            found[second - count].add(int(groups[first]))
    return [frozenset(own) for own in found]


def audit(session: Session, corpus: Corpus, tokenised: Tokenised) -> Audit:
    texts, streams, sizes = corpus.texts, tokenised.streams, tokenised.sizes
    surname = words.surnames(sorted({text.author for text in texts}))
    place = {name: number for number, name in enumerate(sorted(set(surname.values())))}
    owners = np.array([place.get(surname.get(text.author, ""), -1) for text in texts])
    sought = pa.array(place, pa.large_string())
    sightings = [
        task(words.sight, stream, names=sought, owners=owners[own])
        for stream, own in tokenised.batches()
    ]
    links, *seen = session.gather(shared_links(streams, sizes), *sightings)

    first_of: dict[tuple[str, str], int] = {}
    ties = [
        (number, first_of.setdefault((text.author, text.work.casefold()), number))
        for number, text in enumerate(texts)
        if text.author
    ]
    groups = shared.groups_of(len(texts), [*(link[:2] for link in links), *ties])
    return Audit(
        groups,
        [
            *(Finding("unreadable", problem) for problem in tokenised.problems),
            *findings.shared_text(texts, links, groups),
            *names.similar_authors(texts),
            *(Finding("metadata", note) for note in corpus.notes),
            *findings.empty_texts(texts, sizes),
            *findings.skipped_files(corpus.skipped),
            *names.volumes(texts, groups),
            *words.word_findings(texts, sizes, owners, seen),
            *edition_marks(texts, tokenised.marks),
        ],
    )
