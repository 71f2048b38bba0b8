"""From a text as read to the text that is counted.

What is left out is first blanked, character for character, and respelling moves no word's
edges. So the blanked text gives each counted word's place in the text as read.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypedDict

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from stylodist.counting.hyphens import broken_words
from stylodist.counting.matter import foreign_matter
from stylodist.counting.passages import Passage, characters_of, runs_to_drop
from stylodist.counting.respelling import Fold, Lexicon, with_folds, with_words
from stylodist.counting.scripts import BLANK
from stylodist.counting.streams import Change, Stream, tokenise_with_spans
from stylodist.counting.tokenizers import Tokenizer

SHOWN = 300  # Characters of a passage that a finding keeps.
# Kinds of change that only pass something on to a later stage.
ANOTHER_EDITION = "another edition"
DOUBTFUL = "doubtful breaks"  # It shows whole words, and how many of them the corpus must have.


class Markers(TypedDict):
    """What tells two editions apart."""

    twins: list[list[str]]  # The spellings of a word on side 0 and on side 1.
    threshold: float  # A text is on side 1 if more than this share of its twins are.


class Cleaning(TypedDict, total=False):
    """What is done to texts before they are counted. It is plain data, fit for JSON.

    With no entries, only broken words are joined. Saved models hold it, so its keys must stay.
    """

    drop_matter: bool  # Whether quoted replies, signatures and running heads are left out.
    passages: list[Passage]  # Left out too.
    whole_words: list[str]  # Joined where a line's end breaks them.
    folds: list[Fold]
    twins: dict[str, str]  # Words that are counted as another, after the folds.
    markers: Markers
    lexicon: dict[str, int]  # The known corpus's words, for texts that are compared with it.
    respell: bool  # Whether each text is respelt towards that lexicon.


class Cleaned(NamedTuple):
    contents: list[str]
    changes: list[Change]


def blanked(contents: Sequence[str], tokenizer: Tokenizer, cleaning: Cleaning) -> Cleaned:
    """The texts at their own lengths, with a blank for each character that is left out."""
    cleaned = Cleaned(list(contents), [])
    if not tokenizer.cleans:
        return cleaned
    whole_words = {*cleaning.get("whole_words", ()), *cleaning.get("lexicon", ())}
    for text, content in enumerate(contents):
        if cleaning.get("drop_matter") and (matter := foreign_matter(content)):
            for kind, start, stop in sorted(matter, key=lambda each: each.start):
                cleaned.changes.append(_change(text, kind, content[start:stop]))
            content = _blank(content, [each[1:] for each in matter])
        joins, doubtful, wanted = broken_words(content, whole_words)
        if joins:
            start, stop = joins[0]
            halves = content[max(start - 20, 0) : start + 1].split()[-1:]
            halves += content[stop : stop + 20].split()[:1]
            cleaned.changes.append(Change(text, "broken words", len(joins), " ".join(halves)))
        cleaned.contents[text] = _blank(content, joins)
        if doubtful:
            cleaned.changes.append(Change(text, DOUBTFUL, wanted, " ".join(doubtful)))
    if passages := cleaning.get("passages"):
        _blank_passages(cleaned, words_only(tokenizer), passages)
    return cleaned


def clean(contents: Sequence[str], tokenizer: Tokenizer, cleaning: Cleaning) -> Cleaned:
    """The texts as they are counted, with their case and spacing, and what was done to them."""
    cleaned = blanked(contents, tokenizer, cleaning)
    if not tokenizer.cleans:
        return cleaned
    folds = cleaning.get("folds", ())
    cleaned.contents[:] = [with_folds(text.replace(BLANK, ""), folds) for text in cleaned.contents]
    if cleaning.get("twins") or cleaning.get("respell") or cleaning.get("markers"):
        _respell_words(cleaned, words_only(tokenizer), cleaning)
    return cleaned


def tokenise_blanked(contents: Sequence[str], tokenizer: Tokenizer) -> tuple[Stream, np.ndarray]:
    """The tokens that the texts have without their blanks, and their spans with them."""
    stream, spans = tokenise_with_spans([text.replace(BLANK, "") for text in contents], tokenizer)
    for text, content in enumerate(contents):
        if BLANK in content:
            points = np.frombuffer(content.encode("utf-32-le", "replace"), np.uint32)
            kept = np.flatnonzero(points != ord(BLANK))
            own = spans[stream.offsets[text] : stream.offsets[text + 1]]
            own[:] = kept[own - [0, 1]] + [0, 1]
    return stream, spans


def words_only(tokenizer: Tokenizer) -> Tokenizer:
    """The tokenizer that cleaning goes by: the same, without punctuation."""
    return Tokenizer(tokenizer.name, unspaced=True, printed=tokenizer.printed)


def _change(text: int, kind: str, passage: str) -> Change:
    words = [word for word in passage.replace(BLANK, "").split() if any(map(str.isalpha, word))]
    return Change(text, kind, len(words), " ".join(passage.split())[:SHOWN])


def _blank(content: str, spans: Iterable[tuple[int, ...]]) -> str:
    pieces = []
    done = 0
    for start, stop in sorted(spans):
        if stop > done:
            pieces += [content[done:start], BLANK * (stop - max(start, done))]
            done = stop
    return "".join([*pieces, content[done:]]) if pieces else content


def _blank_passages(cleaned: Cleaned, tokenizer: Tokenizer, passages: Sequence[Passage]) -> None:
    stream, spans = tokenise_blanked(cleaned.contents, tokenizer)
    stretches: dict[int, list[tuple[int, int]]] = {}
    for text, passage, first, stop in runs_to_drop(stream, passages):
        own = spans[stream.offsets[text] : stream.offsets[text + 1]]
        stretch = characters_of(cleaned.contents[text], own, first, stop)
        stretches.setdefault(text, []).append(stretch)
        shown = passages[passage]["shown"]
        cleaned.changes.append(Change(text, "recurring passage", stop - first, shown))
    for text, own_stretches in stretches.items():
        cleaned.contents[text] = _blank(cleaned.contents[text], own_stretches)


def _respell_words(cleaned: Cleaned, tokenizer: Tokenizer, cleaning: Cleaning) -> None:
    """Count each text's markers of an edition, then give its words their common spelling."""
    stream, spans = tokenise_with_spans(cleaned.contents, tokenizer)
    tokens = stream.tokens.to_pylist()
    twins = cleaning.get("twins", {})
    lexicon = None
    if cleaning.get("respell") and cleaning["lexicon"] and tokens:
        lexicon = Lexicon(cleaning["lexicon"], tokens)
    markers = cleaning["markers"]["twins"] if "markers" in cleaning else []
    marked = [
        np.asarray(pc.is_in(stream.tokens, pa.array(forms, pa.large_string())))
        for forms in zip(*markers, strict=True)
    ]
    for text, content in enumerate(cleaned.contents):
        own = slice(stream.offsets[text], stream.offsets[text + 1])
        ids = stream.ids[own]
        for side, is_marker in enumerate(marked):
            cleaned.changes.append(Change(text, f"side {side}", int(is_marker[ids].sum()), ""))
        distinct, counts = np.unique(ids, return_counts=True)
        used = {
            tokens[n]: count for n, count in zip(distinct.tolist(), counts.tolist(), strict=True)
        }
        towards = _towards(lexicon, used, text, cleaned.changes) if lexicon and used else {}
        spelt = {
            number: twins.get(word) or towards.get(word, word)
            for number, word in zip(distinct.tolist(), used, strict=True)
        }
        changed = np.isin(ids, [number for number, word in spelt.items() if word != tokens[number]])
        words = [spelt[number] for number in ids[changed].tolist()]
        cleaned.contents[text] = with_words(content, spans[own][changed], words)


def _towards(
    lexicon: Lexicon, used: dict[str, int], text: int, changes: list[Change]
) -> dict[str, str]:
    """The known corpus's spelling of a text's words. What differs is added to the changes."""
    spelling = lexicon.spelling_of(used)
    shown = ", ".join(map("/".join, spelling.examples))
    count = sum(used[word] for word in spelling.words)
    if count:
        changes.append(Change(text, "respelt", count, shown))
    if spelling.is_another_edition:
        changes.append(Change(text, ANOTHER_EDITION, count, shown))
    return spelling.words
