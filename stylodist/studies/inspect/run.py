"""What was read, which fragment lengths each author supports, and the findings."""

from itertools import pairwise, takewhile

import numpy as np
import pandas as pd

from stylodist.audit.names import single_works
from stylodist.corpus.text import Corpus
from stylodist.counting.fragments import fragments_per_text
from stylodist.counting.scheme import Counting
from stylodist.counting.streams import Stream
from stylodist.engine.graph import task
from stylodist.engine.session import Session
from stylodist.studies.corpora import corpus_of
from stylodist.studies.grids import ladder
from stylodist.studies.inputs import tokenizer_of
from stylodist.studies.inspect.settings import InspectSettings
from stylodist.studies.job import Outcome
from stylodist.studies.plan import Plan
from stylodist.studies.tables import findings_table, texts_table

PREVIEW = 12
WORDS_A_SECOND = 4e6


def open_inputs(settings: InspectSettings) -> Corpus:
    return corpus_of(settings, settings.corpus, need_authors=False)


def run(session: Session, settings: InspectSettings, corpus: Corpus) -> Outcome | Plan:
    tokenizer = tokenizer_of(settings, unspaced=False)
    prepared = session.prepare(corpus, Counting(tokenizer, lenient=True))
    tokenised = prepared.tokenised
    if settings.dry_run:
        count, largest = len(corpus.texts), max(text.size for text in corpus.texts)
        seconds, tasks = tokenised.sizes.sum() / WORDS_A_SECOND, len(tokenised.streams)
        memory = 20 * (largest + 2**22)
        return Plan({0: count}, tasks, memory, 2e3 * count, 400 * count, seconds, session.threads)
    groups, found = prepared.groups, list(prepared.findings)
    previews = session.gather(*(task(_previews, stream) for stream in tokenised.streams))
    texts = texts_table(prepared)
    texts["preview"] = [preview for batch in previews for preview in batch]
    found += single_works(corpus.texts, groups, tokenised.sizes)
    skipped = pd.DataFrame(list(corpus.skipped.items()), columns=["file", "reason"], dtype="str")
    tables = {"texts": texts, "findings": findings_table(found), "skipped": skipped}
    return Outcome(settings, tables | _by_author(texts))


def _previews(stream: Stream) -> list[str]:
    spans = [
        (start, min(stop, start + PREVIEW)) for start, stop in pairwise(stream.offsets.tolist())
    ]
    ids = np.concatenate([stream.ids[start:stop] for start, stop in spans])
    words = iter(stream.tokens.take(ids).to_pylist())
    return [" ".join(next(words)[:40] for _ in range(stop - start)) for start, stop in spans]


def _by_author(texts: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """An author can be scored at lengths up to the longest text of their second group."""
    used = texts[texts.words > 0]
    longest = used.groupby(["author", "group"]).words.max().sort_values(ascending=False)
    second = longest.groupby("author").nth(1).droplevel("group")
    authors = texts.groupby("author").agg(texts=("text", "size"), works=("work", "nunique"))
    authors["groups"] = longest.groupby("author").size().reindex(authors.index, fill_value=0)
    authors["words"] = texts.groupby("author").words.sum()
    authors["longest_fragment"] = second.reindex(authors.index, fill_value=0) * (
        authors.index != ""
    )

    top = max(int(authors.longest_fragment.max()), 20)
    rungs = list(takewhile(lambda length: length <= min(top, 40_000), ladder(625, -10)))[-12:]
    parts = []
    for length in rungs:
        counts = fragments_per_text(texts.words.to_numpy(), length, 0.5)
        own = texts.assign(fragments=counts).groupby("author").fragments.sum().reset_index()
        parts.append(
            own.assign(length=length, scored=(authors.longest_fragment >= length).to_numpy())
        )
    lengths = pd.concat(parts, ignore_index=True)[["author", "length", "fragments", "scored"]]
    return {"authors": authors.reset_index(), "lengths": lengths}
