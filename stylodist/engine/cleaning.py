"""The stage that learns from a corpus what must not pass for style: editions and boilerplate."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from stylodist.audit import boilerplate, layout, spelling, survey
from stylodist.audit.shared import works_of
from stylodist.audit.spelling import NO_SPELLINGS, Spellings, WordCounts
from stylodist.corpus.text import Text
from stylodist.counting.cleaning import DOUBTFUL, Cleaning
from stylodist.counting.passages import Passage
from stylodist.counting.respelling import COMMON_WORDS
from stylodist.counting.scheme import Counting
from stylodist.counting.streams import Stream
from stylodist.engine.graph import Node, task
from stylodist.engine.reading import Tokenised
from stylodist.engine.session import Session

LEXICON = 30_000  # Words: about 99 in 100 of a novel's, in half a megabyte.
ALL_WORDS = 500_000  # More than a hundred novels have.
PASSAGES_A_TASK = 50


class Learnt(NamedTuple):
    cleaning: Cleaning
    spellings: Spellings
    units: np.ndarray  # Each text's place in the spelling rules' sides.


def first_cleaning(counting: Counting) -> Cleaning:
    """What is done to each text before anything has been learnt."""
    if counting.tokenizer.cleans and not counting.keep_boilerplate:
        return Cleaning(drop_matter=True)
    return Cleaning()


def learn_cleaning(
    session: Session, texts: Sequence[Text], tokenised: Tokenised, counting: Counting
) -> Learnt:
    """The cleaning that the corpus calls for. Its texts were read with the first cleaning."""
    cleaning = tokenised.cleaning.copy()
    units = survey.units_of([text.author for text in texts])
    spellings = NO_SPELLINGS
    if not counting.tokenizer.cleans or not tokenised.sizes.any():
        return Learnt(cleaning, spellings, units)
    if whole_words := _whole_words(session, tokenised):
        cleaning["whole_words"] = whole_words
    if not counting.keep_boilerplate and (passages := _passages(session, texts, tokenised)):
        cleaning["passages"] = passages
    if counting.folds_spelling:
        spellings = spelling.find_spellings(_word_counts(session, tokenised, units, COMMON_WORDS))
    if spellings.folds:
        cleaning["folds"] = spellings.folds
    if spellings.word_rules:
        cleaning["twins"] = _twins(session, tokenised, spellings, units)
    if spellings.markers:
        cleaning["markers"] = spellings.markers
    return Learnt(cleaning, spellings, units)


def lexicon_of(session: Session, tokenised: Tokenised, most: int = LEXICON) -> dict[str, int]:
    """The corpus's most frequent words, with their counts."""
    # Each batch offers more than are wanted, since its order is not quite the corpus's.
    batches = [task(survey.frequent_words, each, most=2 * most) for each in tokenised.streams]
    (lexicon,) = session.gather(task(survey.most_frequent, batches, most=most))
    return dict(lexicon)


def _word_counts(
    session: Session, tokenised: Tokenised, units: np.ndarray, most: int
) -> WordCounts:
    words = list(lexicon_of(session, tokenised, most))
    sought = pa.array(words, pa.large_string())
    batches = list(tokenised.batches())
    parts = session.gather(
        *(
            task(survey.counts_by_unit, each, words=sought, units=units[own])
            for each, own in batches
        )
    )
    counts = np.zeros((units.max() + 1, len(words)), np.int32)
    for part, (_, own) in zip(parts, batches, strict=True):
        counts[np.unique(units[own])] += part
    return WordCounts(words, np.ascontiguousarray(counts.T), np.bincount(units, tokenised.sizes))


def _twins(
    session: Session, tokenised: Tokenised, spellings: Spellings, units: np.ndarray
) -> dict[str, str]:
    """Each word that is counted as another, by the rules that hold only in some words."""
    twins: dict[str, str] = {}
    for rule in spellings.word_rules:
        sides = np.select([rule.sides > 0, rule.sides < 0], [0, 1], default=2)[units]
        by_side = _word_counts(session, tokenised, sides, ALL_WORDS).folded(spellings.folds)
        twins = spelling.twins_of(rule, by_side) | twins
    # A chain ends at its last word, and a pair that two rules turn both ways is left alone.
    twins = {word: twins.get(twin, twin) for word, twin in twins.items()}
    return {word: twin for word, twin in twins.items() if twin not in twins}


def _whole_words(session: Session, tokenised: Tokenised) -> list[str]:
    """The words that one text has broken at a line's end, and another has whole."""
    scans = [change for change in tokenised.changes if change.kind == DOUBTFUL]
    if not scans:
        return []
    words = sorted({word for scan in scans for word in scan.shown.split(" ")})
    sought = pa.array(words, pa.large_string())
    held = session.gather(*(task(survey.words_among, s, words=sought) for s in tokenised.streams))
    whole = {word for batch in held for word in batch}
    whole_words: set[str] = set()
    for scan in scans:
        own = [word for word in scan.shown.split(" ") if word in whole]
        if len(own) >= scan.words:
            whole_words.update(own)
    return sorted(whole_words)


def _passages(session: Session, texts: Sequence[Text], tokenised: Tokenised) -> list[Passage]:
    streams: list[Node] = tokenised.streams
    if tokenised.tokenizer.punctuation:
        streams = [task(Stream.words, stream) for stream in streams]
    edges = [task(boilerplate.edge_words, stream) for stream in streams]
    _, authors = np.unique([text.author for text in texts], return_inverse=True)
    (found,) = session.gather(
        task(boilerplate.recurrences, edges, authors=authors, works=works_of(texts))
    )
    tasks = []
    for start in range(0, len(found), PASSAGES_A_TASK):
        some = found[start : start + PASSAGES_A_TASK]
        numbers = sorted({text for each in some for text in each.texts})
        holders = session.runner.readable([texts[number] for number in numbers])
        tasks.append(
            task(
                layout.passages_of,
                found=some,
                texts=dict(zip(numbers, holders, strict=True)),
                tokenizer=tokenised.tokenizer,
                cleaning=tokenised.cleaning,
            )
        )
    passages = [passage for part in session.gather(*tasks) for passage in part] if tasks else []
    return list({(each["words"], each["edge"]): each for each in passages}.values())
