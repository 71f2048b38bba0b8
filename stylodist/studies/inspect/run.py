"""What was read, which fragment lengths each author supports, and the findings."""

from collections.abc import Iterator
from itertools import pairwise, takewhile

import numpy as np
import pandas as pd

from stylodist.audit.findings import NAMED, Detail, Finding
from stylodist.audit.names import single_works
from stylodist.corpus.text import Corpus
from stylodist.counting.fragments import fragments_per_text
from stylodist.counting.notation import parse_families
from stylodist.counting.scheme import Counting
from stylodist.counting.streams import Stream
from stylodist.counting.tokenizers import is_unspaced
from stylodist.engine.graph import task
from stylodist.engine.preparing import Prepared
from stylodist.engine.reading import BATCH_BYTES, batches_of
from stylodist.engine.session import Session
from stylodist.errors import listing
from stylodist.studies.corpora import corpus_of
from stylodist.studies.grids import ladder
from stylodist.studies.inputs import tokenizer_of
from stylodist.studies.inspect.settings import InspectSettings
from stylodist.studies.job import Outcome
from stylodist.studies.plan import Plan
from stylodist.studies.tables import details_table, findings_table, texts_table

PREVIEW = 12  # Tokens of each text.
PREVIEW_TOKEN = 40  # Characters of each.
# Measured on novels: a batch is held as bytes, as text, as code points and as tokens' edges.
MEMORY_A_BYTE = 20
BYTES_A_SECOND = 2e7
MEMORY_A_TEXT = 2000  # For its rows in the tables.
DISK_A_TEXT = 400
LONGEST_LENGTH = 40_000  # Words. No study uses longer fragments.
LENGTHS = 12


def open_inputs(settings: InspectSettings) -> Corpus:
    return corpus_of(settings, settings.corpus, need_authors=False)


def run(session: Session, settings: InspectSettings, corpus: Corpus) -> Outcome:
    _plan(session, corpus).approve(session)
    counting = Counting(
        tokenizer_of(settings, unspaced=True),
        lenient=True,
        keep_boilerplate=settings.boilerplate == "keep",
        keep_spelling=settings.spelling == "keep",
    )
    prepared = session.prepare(corpus, counting)
    previews = session.gather(*(task(_previews, stream) for stream in prepared.tokenised.streams))
    texts = texts_table(prepared)
    texts["preview"] = [preview for batch in previews for preview in batch]
    found = [
        *_unspaced(settings, texts),
        *prepared.findings,
        *single_works(corpus.texts, prepared.groups, prepared.sizes),
    ]
    tables = {
        "texts": texts,
        "findings": findings_table(found),
        "details": details_table(found),
        "skipped": pd.DataFrame(list(corpus.skipped.items()), columns=["file", "reason"]),
    }
    return Outcome(settings, tables | _editions(prepared, texts) | _by_author(texts))


def _plan(session: Session, corpus: Corpus) -> Plan:
    sizes = [text.size for text in corpus.texts]
    return Plan(
        fragments={0: len(sizes)},
        tasks=len(list(batches_of(corpus.texts))),
        task_memory=MEMORY_A_BYTE * (max(sizes) + min(sum(sizes), BATCH_BYTES)),
        result_memory=MEMORY_A_TEXT * len(sizes),
        disk=DISK_A_TEXT * len(sizes),
        core_seconds=sum(sizes) / BYTES_A_SECOND,
        threads=session.threads,
        remedy="Split the largest files.",
    )


def _previews(stream: Stream) -> list[str]:
    """The first tokens of each text."""
    spans = [
        (start, min(stop, start + PREVIEW)) for start, stop in pairwise(stream.offsets.tolist())
    ]
    ids = np.concatenate([stream.ids[start:stop] for start, stop in spans])
    words = (word[:PREVIEW_TOKEN] for word in stream.tokens.take(ids).to_pylist())
    return [" ".join(next(words) for _ in range(stop - start)) for start, stop in spans]


def _unspaced(settings: InspectSettings, texts: pd.DataFrame) -> Iterator[Finding]:
    """The texts whose words cannot be found, if words are to be counted."""
    counts_words = any(family.unit == "words" for family in parse_families(settings.features))
    if settings.tokenizer == "whitespace" or settings.preset or not counts_words:
        return
    if names := list(texts.text[texts.preview.map(is_unspaced).astype(bool)]):
        yield Finding(
            "unspaced-script",
            f"Written without spaces, so that phrases are counted here in place of words:"
            f" {listing(names, NAMED)}. Use --features chars:1-2, or segment the texts and use"
            " --tokenizer whitespace.",
            [Detail(name, "written without spaces") for name in names],
        )


def _editions(prepared: Prepared, texts: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """If the texts are from two editions, a table that says which each is from."""
    if prepared.editions is None:
        return {}
    sides = pd.Series(prepared.editions.sides, dtype="Int64")
    return {"editions": texts[["text", "author"]].assign(edition=sides.where(sides >= 0) + 1)}


def _by_author(texts: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """The tables of authors and lengths. The second group's longest text limits an author."""
    used = texts[texts.words > 0]
    longest = used.groupby(["author", "group"]).words.max().sort_values(ascending=False)
    second = longest.groupby("author").nth(1).droplevel("group")
    authors = texts.groupby("author").agg(texts=("text", "size"), works=("work", "nunique"))
    authors["groups"] = longest.groupby("author").size().reindex(authors.index, fill_value=0)
    authors["words"] = texts.groupby("author").words.sum()
    authors["longest_fragment"] = second.drop("", errors="ignore").reindex(
        authors.index, fill_value=0
    )

    rungs = ladder(625, -10)  # The paper's lengths, continued down to 20 words.
    longest_length = min(max(int(authors.longest_fragment.max()), 20), LONGEST_LENGTH)
    parts = []
    for length in list(takewhile(lambda length: length <= longest_length, rungs))[-LENGTHS:]:
        counts = fragments_per_text(texts.words.to_numpy(), length, overlap=0.5)
        own = texts.assign(fragments=counts).groupby("author").fragments.sum().reset_index()
        scored = (authors.longest_fragment >= length).to_numpy()
        parts.append(own.assign(length=length, scored=scored))
    lengths = pd.concat(parts, ignore_index=True)[["author", "length", "fragments", "scored"]]
    return {"authors": authors.reset_index(), "lengths": lengths}
