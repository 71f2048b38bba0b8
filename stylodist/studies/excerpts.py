"""The table `excerpts`: the passages that a report shows when a word or a fragment is clicked."""

from collections.abc import Mapping, Sequence
from itertools import islice
from math import ceil

import numpy as np
import pandas as pd

from stylodist.counting.places import Located
from stylodist.counting.streams import Stream
from stylodist.engine.graph import task
from stylodist.engine.preparing import Prepared
from stylodist.report.marks import fragment_key
from stylodist.studies.schema import EXCERPTS

# The texts are read again for their passages. This much takes a few tenths of a second.
MOST_BYTES = 4 * 10**6
MOST_FRAGMENTS = 1000  # Their openings then add under a megabyte to a report.
OPENING_WORDS = 120
OPENING_CHARACTERS = 1500  # In a script without spaces, a word may be a whole phrase.
CONTEXT_WORDS = 12  # On each side of a word.
USES_SHOWN = 3  # Of a word, each from another text.

Excerpt = tuple[str, str, str]


def located_sample(prepared: Prepared, wanted: Sequence[str]) -> dict[str, Located]:
    """As many of the wanted texts as can be read quickly, by id. The first have priority."""
    texts = prepared.corpus.texts
    numbers = {text.id: number for number, text in enumerate(texts)}
    chosen: list[int] = []
    size = 0
    for number in islice(map(numbers.__getitem__, dict.fromkeys(wanted)), MOST_FRAGMENTS):
        if size + texts[number].size <= MOST_BYTES:
            chosen.append(number)
            size += texts[number].size
    chosen.sort()
    return {texts[n].id: text for n, text in zip(chosen, prepared.located(chosen), strict=True)}


def openings(
    prepared: Prepared, fragments: pd.DataFrame, located: Mapping[str, Located]
) -> list[Excerpt]:
    """The first words of each fragment.

    `fragments` has the columns text, start and words, and may have their names as key.
    Of a text that was not located, the words are given as they were counted.
    """
    fragments = fragments.iloc[:: ceil(len(fragments) / MOST_FRAGMENTS) or 1]
    if "key" not in fragments:
        keys = list(map(fragment_key, fragments["text"], fragments["start"]))
        fragments = fragments.assign(key=keys)
    counted = _counted_openings(prepared, fragments[~fragments["text"].isin(list(located))])
    excerpts = []
    for key, text, start, words in fragments[["key", "text", "start", "words"]].to_numpy():
        source = f"{text}, words {start + 1:,} to {start + words:,}"
        if text in located:
            passage = located[text].passage(start, start + min(words, OPENING_WORDS))
        else:
            source += ", as they were counted"
            passage = counted[key]
        is_cut = words > OPENING_WORDS or len(passage) > OPENING_CHARACTERS
        excerpts.append((key, source, passage[:OPENING_CHARACTERS] + (" …" if is_cut else "")))
    return excerpts


def uses_of(words: Sequence[str], located: Mapping[str, Located]) -> list[Excerpt]:
    """For each word, its first use in each of the first few texts that have it."""
    folded = {name: _lower_case(text.content) for name, text in located.items()}
    excerpts = []
    for word in filter(str.strip, words):
        places = ((name, _first_use(word, folded[name], text)) for name, text in located.items())
        found = ((name, place) for name, place in places if place)
        for name, (first, stop) in islice(found, USES_SHOWN):
            passage = in_context(located[name], first, stop, CONTEXT_WORDS)
            excerpts.append((word, f"{name}, word {first + 1:,}", passage))
    return excerpts


def in_context(text: Located, first: int, stop: int, context_words: int) -> str:
    """The words from `first` to `stop` in ⟦brackets⟧, among their neighbours."""
    stop = min(stop, len(text.starts))
    if first >= stop:
        return ""
    opening = text.starts[max(first - context_words, 0)]
    closing = text.stops[min(stop + context_words, len(text.stops)) - 1]
    before = text.content[opening : text.starts[first]]
    after = text.content[text.stops[stop - 1] : closing]
    return " ".join(f"…{before}⟦{text.passage(first, stop)}⟧{after}…".split())


def excerpts_table(excerpts: Sequence[Excerpt]) -> pd.DataFrame:
    return pd.DataFrame(excerpts, columns=list(EXCERPTS.columns), dtype="str")


def _lower_case(content: str) -> str:
    """With every character in its place: a dotted capital I would become two."""
    return content.replace("İ", "i").lower().replace("’", "'")


def _first_use(word: str, folded: str, text: Located) -> tuple[int, int] | None:
    """The first run of whole counted words that reads `word`, as its first and its stop."""
    start = folded.find(word)
    while start >= 0:
        end = start + len(word)
        # Most matches are inside longer words, which is quicker to see in the text itself.
        if not folded[start - 1 : start].isalpha() and not folded[end : end + 1].isalpha():
            first = int(text.starts.searchsorted(start))
            last = int(text.stops.searchsorted(end))
            if start in text.starts[first : first + 1] and end in text.stops[last : last + 1]:
                return first, last + 1
        start = folded.find(word, start + 1)
    return None


def _counted_openings(prepared: Prepared, fragments: pd.DataFrame) -> dict[str, str]:
    """Each fragment's first tokens, by its key. They need no reading."""
    ids = pd.Index([text.id for text in prepared.corpus.texts])
    fragments = fragments.assign(number=ids.get_indexer(fragments["text"]))
    keys: list[str] = []
    tasks = []
    for stream, texts in prepared.tokenised.batches():
        own = fragments[fragments["number"].between(texts.start, texts.stop - 1)]
        if len(own):
            spans = np.c_[own["number"] - texts.start, own["start"], own["words"]]
            tasks.append(task(_tokens_at, stream, spans=spans))
            keys += list(own["key"])
    passages = [passage for batch in prepared.session.gather(*tasks) for passage in batch]
    return dict(zip(keys, passages, strict=True))


def _tokens_at(stream: Stream, spans: np.ndarray) -> list[str]:
    """`spans` has a row for each fragment: its text within the stream, its start and its length."""
    passages = []
    for text, start, words in spans.tolist():
        first = stream.offsets[text] + start
        ids = stream.ids[first : first + min(words, OPENING_WORDS)]
        passages.append(" ".join(stream.tokens.take(ids).to_pylist()))
    return passages
