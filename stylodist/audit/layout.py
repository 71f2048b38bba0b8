"""Whether a recurring passage is set apart from its texts, or is a formula or refrain in them."""

import re
from collections import Counter
from collections.abc import Sequence
from statistics import median
from typing import NamedTuple

import numpy as np

from stylodist.audit.boilerplate import LONG, MOST, WINDOW, Recurrence
from stylodist.corpus.text import Text, read
from stylodist.counting.cleaning import SHOWN, Cleaning, blanked, tokenise_blanked, words_only
from stylodist.counting.passages import DISTINCTIVE, SHORTEST_WITH_SLACK, SLACK, Passage
from stylodist.counting.scripts import BLANK
from stylodist.counting.tokenizers import Tokenizer

_OVERRUN = 3  # Words by which a passage may have grown into texts that begin or end alike.
_SENTENCE_END = re.compile(r"[.!?…:|\])\-–—。؟]")
_ADDRESSING = (",", ":")  # They end a salutation, which belongs to its letter or speech.
_LONGEST_VERSE = 75  # Characters in a line.
_VERSE_SPREAD = 0.35  # Lines of verse are within this share of their usual length.
_NEIGHBOURS = 4  # Lines beside a passage, which show whether it stands in verse.


class _Holder(NamedTuple):
    content: str
    words: list[str]
    spans: np.ndarray

    def gap(self, word: int) -> str:
        """What stands before a word. The text's edges are blank lines."""
        if not 0 < word < len(self.words):
            return "\n\n"
        return self.content[self.spans[word - 1, 1] : self.spans[word, 0]]


def passages_of(
    found: Sequence[Recurrence], texts: dict[int, Text], tokenizer: Tokenizer, cleaning: Cleaning
) -> list[Passage]:
    """Those of the recurrences that are boilerplate, as passages to leave out."""
    holders = {}
    for number, text in texts.items():
        (content,) = blanked([read(text, tokenizer.name)[0]], tokenizer, cleaning).contents
        stream, spans = tokenise_blanked([content], words_only(tokenizer))
        holders[number] = _Holder(content, stream.tokens.take(stream.ids).to_pylist(), spans)
    passages = (_passage(each, [holders[text] for text in each.texts]) for each in found)
    return [passage for passage in passages if passage]


def _passage(found: Recurrence, holders: Sequence[_Holder]) -> Passage | None:
    runs = [range(first, first + found.length) for first in found.firsts]
    if any(run.stop > len(holder.words) for holder, run in zip(holders, runs, strict=True)):
        return None
    if found.length >= WINDOW - SLACK:
        runs = _followed(holders, runs, forwards=found.edge == "start")
        if (
            2 * len(runs[0]) > median(len(holder.words) for holder in holders)
            and found.authors == 1
        ):
            return None
    runs = _trimmed(holders, runs, found.edge == "start")
    votes = sum(_is_apart(found, holder, run) for holder, run in zip(holders, runs, strict=True))
    if 2 * votes <= len(holders):
        return None
    content, words, spans = holders[0]
    run = runs[0]
    shown = " ".join(content[spans[run.start, 0] : spans[run.stop - 1, 1]].split())
    return Passage(
        words=" ".join(words[run.start : run.stop]),
        edge=found.edge,
        shown=shown.replace(BLANK, "")[:SHOWN],
    )


def _followed(holders: Sequence[_Holder], runs: list[range], forwards: bool) -> list[range]:
    """The runs, grown inwards for as long as most of their texts agree."""
    extra = 0
    while True:
        places = [run.stop + extra if forwards else run.start - extra - 1 for run in runs]
        if not all(0 <= n < len(holder.words) for holder, n in zip(holders, places, strict=True)):
            break
        following = Counter(holder.words[n] for holder, n in zip(holders, places, strict=True))
        if following[holders[0].words[places[0]]] <= len(holders) * MOST:
            break
        extra += 1
    if forwards:
        return [range(run.start, run.stop + extra) for run in runs]
    return [range(run.start - extra, run.stop) for run in runs]


def _trimmed(holders: Sequence[_Holder], runs: list[range], at_start: bool) -> list[range]:
    """The runs without their few innermost words, if those are on the text's own lines."""
    for overrun in range(min(_OVERRUN + 1, len(runs[0]))):
        shorter = [run[: len(run) - overrun] if at_start else run[overrun:] for run in runs]
        gaps = [
            holder.gap(run.stop if at_start else run.start)
            for holder, run in zip(holders, shorter, strict=True)
        ]
        if 2 * sum("\n" in gap for gap in gaps) > len(gaps):
            return shorter
    return runs


def _is_apart(found: Recurrence, holder: _Holder, run: range) -> bool:
    """Whether, in this text, the passage is no part of the work."""
    gap = holder.gap(run.stop if found.edge == "start" else run.start)
    is_greeting = len(run) < SHORTEST_WITH_SLACK or (
        len(run) < LONG and gap.startswith(_ADDRESSING)
    )
    if found.edge == "start" and is_greeting:
        return False
    if found.authors == 1 and _times(holder.words, run) > 1 and "\n\n" not in gap.replace("\r", ""):
        return False
    if _is_verse(holder, run, found.edge == "start"):
        own_stanza = gap.count("\n") > 1
        is_refrain = _times(holder.words, run) > 1 or (
            found.authors == 1 and len(_lines_of(holder, run)) > 1
        )
        return own_stanza and not is_refrain
    if "\n" in gap or len(run) >= LONG:
        return True
    # Within a line, only what nearly all of an author's texts have is more than a formula.
    if found.author_share < MOST:
        return False
    ends_sentence = bool(_SENTENCE_END.search(gap))
    if found.edge == "start":
        return ends_sentence and len(run) >= DISTINCTIVE - 2
    return len(run) >= DISTINCTIVE - 2 or (ends_sentence and len(run) >= SHORTEST_WITH_SLACK)


def _times(words: list[str], run: range) -> int:
    """How often the text has this run of its words."""
    return f" {'  '.join(words)} ".count(f" {'  '.join(words[run.start : run.stop])} ")


def _lines_of(holder: _Holder, run: range) -> list[str]:
    passage = holder.content[holder.spans[run.start, 0] : holder.spans[run.stop - 1, 1]]
    return [line.strip() for line in passage.split("\n") if line.strip()]


def _is_verse(holder: _Holder, run: range, at_start: bool) -> bool:
    """Whether the passage's lines and those beside it are short, even, and start with capitals."""
    reach = 2 * (_NEIGHBOURS + 1) * _LONGEST_VERSE
    if at_start:
        stop = holder.spans[run.stop - 1, 1]
        beside = holder.content[stop : stop + reach].split("\n")[1:]
    else:
        start = holder.spans[run.start, 0]
        beside = holder.content[max(start - reach, 0) : start].split("\n")[-2::-1]
    beside = [line.strip() for line in beside if any(map(str.isalpha, line))][:_NEIGHBOURS]
    if len(beside) < _NEIGHBOURS - 1:
        return False
    usual = median(map(len, beside))
    own = median(map(len, _lines_of(holder, run)))
    even = sum(abs(len(line) - usual) <= _VERSE_SPREAD * usual for line in beside)
    return (
        usual <= _LONGEST_VERSE
        and even >= len(beside) - 1
        and abs(own - usual) <= _VERSE_SPREAD * usual
        and not any(line[0].islower() for line in beside)
    )
