"""The tasks that fit a vocabulary, and the check that they fit in memory."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from stylodist.counting import pruning, vocabulary
from stylodist.counting.families import grams_of
from stylodist.counting.notation import Family
from stylodist.counting.streams import Layer, Stream
from stylodist.counting.vocabulary import Selection
from stylodist.engine.graph import Node, task
from stylodist.engine.memory import USABLE_SHARE, check_memory, computer_memory, size
from stylodist.engine.reading import Tokenised
from stylodist.engine.runner import Embedded
from stylodist.engine.session import Session
from stylodist.errors import StylodistError

# Pruning reads the n-grams twice. Below these, merging their names takes less time than that.
PRUNED_OCCURRENCES = 3_000_000
PRUNED_LETTERS = 7  # Shorter runs of letters are few, however large the corpus.
# The peak bytes for each distinct feature of a batch, measured on word n-grams of English novels.
MERGED_BYTES = 110  # While all the batches' features are merged and ranked, beside their names.
MERGED_NAME_COPIES = 4  # In the tallies, joined, made distinct, and in rank order.
TALLIED_BYTES = 60  # While one batch is tallied, beside its names.
TALLIED_NAME_COPIES = 2  # By size, and joined.
RANK_BYTES = 4  # Kept for the rest of the job.
WORD_BYTES = 12  # Six letters of two bytes: more than most languages take.
SAMPLE_WORDS = 200_000  # Few enough to tally in any memory.
SHORTER = "Use shorter n-grams, fewer sizes of them, or fewer texts."


class Density(NamedTuple):
    """How many distinct features a family makes of a text."""

    features_per_word: float
    name_bytes: float  # Of one feature.


def fitting(corpus: Tokenised, family: Family, selection: Selection) -> Node:
    """A task that gives the family's `Ranking`, and the ranks of each batch's features."""
    if not _worth_pruning(corpus, family, selection):
        tallies = [task(vocabulary.tally, stream, family=family) for stream in corpus.streams]
        return task(vocabulary.fit, tallies, selection=selection, family=family)
    hashed = [
        task(pruning.hash_features, stream, family=family, selection=selection)
        for stream in corpus.streams
    ]
    listed = task(pruning.shortlist, hashed, selection=selection)
    batches = [
        task(pruning.tally_shortlisted, stream, listed, family=family) for stream in corpus.streams
    ]
    return task(pruning.fit_shortlisted, batches, listed, selection=selection, family=family)


def _worth_pruning(corpus: Tokenised, family: Family, selection: Selection) -> bool:
    occurrences = int(corpus.sizes.sum()) * family.per_word
    mostly_rare = family.longest >= (PRUNED_LETTERS if family.spelt else 2)
    # Where so many are wanted that the list reaches those that occur once, all of them tie.
    few_wanted = selection.most is not None and selection.most < occurrences / 50
    return few_wanted and mostly_rare and occurrences > PRUNED_OCCURRENCES


def check_vocabularies_fit(
    session: Session, corpus: Tokenised, families: Sequence[Family], selection: Selection
) -> None:
    """Refuse n-grams that are too many. A sample is counted only if the worst case is."""
    ngrams = [family for family in families if family.longest > 1]
    embedded = isinstance(session.runner, Embedded)
    at_once = session.threads if embedded else 1

    def peak_bytes(density_of: Callable[[Family], Density]) -> float:
        return sum(
            _peak_bytes(
                corpus,
                density_of(family),
                selection.most if _worth_pruning(corpus, family, selection) else None,
                at_once,
            )
            for family in ngrams
        )

    def if_all_distinct(family: Family) -> Density:
        return Density(family.per_word, family.longest * WORD_BYTES)

    def sampled(family: Family) -> Density:
        stream, _ = max(corpus.batches(), key=lambda batch: corpus.sizes[batch[1]].sum())
        return session.gather(task(_density, stream, family=family))[0]

    if embedded:
        memory = USABLE_SHARE * computer_memory()
    else:  # The merge runs on one worker, which cannot have more than all of them have.
        memory = session.threads * session.runner.capacity()[1]
    if peak_bytes(if_all_distinct) <= memory:
        return
    needed = peak_bytes(sampled)
    what = f"counting {'+'.join(map(str, ngrams))}"
    if embedded:
        check_memory(needed, what, SHORTER)
    elif needed > memory:
        raise StylodistError(
            f"{what} would need {size(needed)} on one worker, and the workers have {size(memory)}"
            f" in all. {SHORTER}"
        )


def _peak_bytes(corpus: Tokenised, density: Density, most: int | None, at_once: int) -> float:
    """With `most`, the features are pruned to that many."""
    batch_words = np.sort(np.add.reduceat(corpus.sizes, corpus.firsts))
    features = batch_words.sum() * density.features_per_word
    tallied_at_once = batch_words[-at_once:].sum() * density.features_per_word
    tallying = tallied_at_once * (TALLIED_BYTES + TALLIED_NAME_COPIES * density.name_bytes)
    merged_bytes = MERGED_BYTES + MERGED_NAME_COPIES * density.name_bytes
    if most is None:
        return max(tallying, features * merged_bytes)
    listed = min(features, most * len(batch_words))
    return tallying + features * (pruning.HASHED_BYTES + RANK_BYTES) + listed * merged_bytes


def _density(stream: Stream, family: Family) -> Density:
    """Of the stream's opening. A longer text repeats itself more, so this errs on the high side."""
    words = max(1, min(SAMPLE_WORDS, len(stream.ids)))
    layers = {name: _opening(layer, words) for name, layer in stream.layers.items()}
    sample = stream._replace(ids=stream.ids[:words], offsets=np.array([0, words]), layers=layers)
    names = grams_of(sample, family, named=True).names
    assert names is not None
    return Density(len(names) / words, names.nbytes / max(len(names), 1))


def _opening(layer: Layer, words: int) -> Layer:
    if layer.places is None:
        return layer._replace(ids=layer.ids[:words])
    places = layer.places[: words + 1]
    return layer._replace(ids=layer.ids[: places[-1]], places=places)
