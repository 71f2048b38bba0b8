"""Measures of a text's register that need no labels, and no knowledge of its language.

Texts differ most in kind along Biber's (1988) first dimension, from the informational to the
involved. Talk and story have short words, many marks, quotations and questions, and names that
keep coming back. Exposition has the opposite.
"""

from typing import NamedTuple

import numpy as np

from stylodist.block import Counts
from stylodist.learn.pairs.documents import RATES, Documents

MEASURES = (*RATES, "function words", "unusual words", "recurring names")
INVOLVEMENT = {
    "word length": -1.0,
    "punctuation": 1.0,
    "quotation marks": 2.0,
    "questions and exclamations": 1.0,
    "capitals": 1.0,
    "recurring names": 1.5,
}
"""The weights of z-scores. The larger went to what parted novels from essays best."""

AS_THEY_ARE = ("word length", "type–token ratio", "function words", "unusual words")
COMMONEST = 200  # Tokens, whose rates show the kinds that the measures miss, such as verse.
UNUSUAL_SHARE = 0.1  # A word is unusual if under this share of other authors' passages hold it.
RECURRENCES = 3  # An unusual word that comes this often in a passage is mostly a name.
SPREAD_FLOOR = 0.005  # Under an sd, for a measure such as digits that a reference may lack.
MOST_DEVIATIONS = 4  # So that one measure, which an edition may have set, cannot decide alone.
NOBODY = -1  # The author of a text that is not from the reference.


class Registers(NamedTuple):
    """Pairs × sides × …, for the reference's pairs and then for others."""

    measures: np.ndarray  # Of `MEASURES`.
    offsets: np.ndarray  # Of the commonest tokens' √frequency from other authors' mean, in sd.
    labelled: int
    authors: int  # Of the reference's pairs.

    @property
    def z_scores(self) -> np.ndarray:
        """The measures among the reference's on the same side, once their skew is taken out."""
        even = np.where(np.isin(MEASURES, AS_THEY_ARE), self.measures, np.sqrt(self.measures))
        length = MEASURES.index("sentence length")
        even[:, :, length] = np.log(self.measures[:, :, length])
        reference = even[: self.labelled]
        return np.asarray((even - reference.mean(axis=0)) / (reference.std(axis=0) + SPREAD_FLOOR))

    @property
    def involvement(self) -> np.ndarray:
        """Pairs × sides, in sd of the reference's passages on that side."""
        weights = np.array([INVOLVEMENT.get(name, 0) for name in MEASURES])
        sums = self.z_scores.clip(-MOST_DEVIATIONS, MOST_DEVIATIONS) @ weights
        return np.asarray(sums / (sums[: self.labelled].std(axis=0) + SPREAD_FLOOR))


def registers_of(documents: Documents, texts: np.ndarray, authors: np.ndarray) -> Registers:
    """The registers of pairs' texts. Each passage of the reference is set against other authors'.

    `texts` and `authors` are pairs × sides. Pairs whose authors are NOBODY come last.
    """
    labelled = np.count_nonzero(authors[:, 0] != NOBODY)
    pool = np.unique(texts[:labelled])
    style = documents.rates(pool)[texts]
    counts = documents.token_counts.take(texts.ravel())
    unusual = _unusual_words(counts, documents.is_word, authors.ravel())
    common = counts.take(slice(None), documents.widespread(pool, COMMONEST))
    roots = np.sqrt(common.frequencies().toarray()).reshape(*texts.shape, -1)
    offsets = np.stack([_offsets(roots[:, side], authors[:, side]) for side in (0, 1)], axis=1)
    offsets /= offsets[:labelled].std(axis=(0, 1)) + 1e-9
    measures = np.dstack([style, unusual.reshape(*texts.shape, -1)])
    return Registers(measures, offsets, int(labelled), len(np.unique(authors[:labelled])))


def _unusual_words(counts: Counts, is_word: np.ndarray, authors: np.ndarray) -> np.ndarray:
    """Rows × two shares of the words: the unusual ones, and those of them that recur."""
    matrix = counts.matrix
    in_reference = authors != NOBODY
    holding = np.bincount(matrix[in_reference].indices, minlength=len(is_word))
    shares = np.empty((len(authors), 2))
    for author in np.unique(authors):
        rows = authors == author
        own = matrix[rows]
        others_holding = holding
        if author != NOBODY:
            others_holding = holding - np.bincount(own.indices, minlength=len(is_word))
        others = np.count_nonzero(in_reference & ~rows)
        is_unusual = (is_word & (others_holding < UNUSUAL_SHARE * others)).astype(int)
        words = np.maximum(own @ is_word.astype(int), 1)
        shares[rows, 0] = own @ is_unusual / words
        shares[rows, 1] = own.multiply(own >= RECURRENCES) @ is_unusual / words
    return shares


def _offsets(roots: np.ndarray, authors: np.ndarray) -> np.ndarray:
    """Each row less the mean of the reference's other authors."""
    offsets = np.zeros_like(roots)
    for author in np.unique(authors):
        others = (authors != author) & (authors != NOBODY)
        offsets[authors == author] = roots[authors == author] - roots[others].mean(axis=0)
    return offsets
