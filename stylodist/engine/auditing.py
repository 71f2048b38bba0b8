"""The stage that finds a corpus's groups, and whatever in it will mislead."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from stylodist.audit import findings, names, shared, sketch, words
from stylodist.audit.findings import Finding
from stylodist.audit.sketch import Sketch
from stylodist.audit.typography import edition_marks
from stylodist.corpus.text import Corpus
from stylodist.engine.graph import Node, task
from stylodist.engine.reading import Tokenised
from stylodist.engine.session import Session


class Audit(NamedTuple):
    """Three numberings of the texts, and the findings."""

    works: np.ndarray  # Equal for the volumes or parts of one work.
    copy_groups: np.ndarray  # Equal for texts that share text.
    groups: np.ndarray  # Equal for texts that must be held out together, for either reason.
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
    count = len(known.sizes)
    sizes = np.append(known.sizes, other.sizes)
    (links,) = session.gather(shared_links([*known.streams, *other.streams], sizes))
    found: list[set[int]] = [set() for _ in other.sizes]
    for first, second in (sorted(link[:2]) for link in links):
        if first < count <= second:
            found[second - count].add(int(groups[first]))
    return [frozenset(own) for own in found]


def sketch_of(session: Session, known: Tokenised, groups: np.ndarray) -> Sketch:
    """What a saved model needs in order to notice copies of these texts."""
    samples = [task(sketch.sample, stream) for stream in known.streams]
    (joined,) = session.gather(task(sketch.join, samples, sizes=known.sizes, groups=groups))
    return Sketch(*joined)


def copies_in_sketch(session: Session, known: Sketch, other: Tokenised) -> list[frozenset[int]]:
    """For each text of `other`, the sketched groups that it shares text with."""
    tasks = [task(sketch.copied_groups, stream, sketch=known) for stream in other.streams]
    return [groups for batch in session.gather(*tasks) for groups in batch]


def audit(session: Session, corpus: Corpus, tokenised: Tokenised) -> Audit:
    """The corpus's groups, and the findings that do not come from its cleaning."""
    texts = corpus.texts
    sizes = tokenised.sizes
    surname = words.surnames(sorted({text.author for text in texts}))
    place = {name: number for number, name in enumerate(sorted(set(surname.values())))}
    owners = np.array([place.get(surname.get(text.author, ""), -1) for text in texts])
    sought = pa.array(place, pa.large_string())
    sightings = [
        task(words.sight, stream, names=sought, owners=owners[own])
        for stream, own in tokenised.batches()
    ]
    links, *seen = session.gather(shared_links(tokenised.streams, sizes), *sightings)

    works = shared.works_of(texts)
    links = shared.between_works(links, works, sizes)
    copies = [link[:2] for link in links]
    first_of_work = np.unique(works, return_index=True)[1]
    groups = shared.groups_of(len(texts), [*copies, *enumerate(first_of_work[works].tolist())])
    found = [
        *(Finding("unreadable", problem) for problem in tokenised.problems),
        *findings.shared_text(texts, links),
        *names.similar_authors(texts),
        *(Finding("metadata", note) for note in corpus.notes),
        *findings.empty_texts(texts, sizes),
        *findings.skipped_files(corpus.skipped),
        *names.volumes(texts, groups),
        *words.word_findings(texts, sizes, owners, seen),
        *edition_marks(texts, tokenised.marks),
    ]
    return Audit(works, shared.groups_of(len(texts), copies), groups, found)
