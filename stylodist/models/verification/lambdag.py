"""LambdaG (Nini et al., arXiv 2403.08462): how much likelier a text's grammar is under one author.

Every n-gram is numbered once, so that a Kneser–Ney model is three counts in a flat array.
"""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from stylodist.jit import kernel

ORDER, DISCOUNT, REFERENCES = 10, 0.75, 30


class Sentences(NamedTuple):
    grams: np.ndarray
    """Places × orders: the n-gram that ends at each place. Column 0 is the empty one.

    A sentence has a place for its start, one for each token, and one for its end.
    """
    edges: np.ndarray  # Sentence s has the places edges[s]:edges[s + 1].
    counts: np.ndarray  # Working space, all zero between calls.

    @classmethod
    def of(cls, tokens: np.ndarray, sizes: np.ndarray) -> "Sentences":
        """From the token ids of sentences, end to end, and the sentences' sizes."""
        edges, count = np.append(0, np.cumsum(sizes + 2)), 1
        symbols = np.ones(edges[-1], np.int64)  # 0 starts a sentence, and 1 ends it.
        symbols[edges[:-1]] = 0
        symbols[np.arange(len(tokens)) + 2 * np.repeat(np.arange(len(sizes)), sizes) + 1] = (
            tokens + 2
        )
        grams, before = np.zeros((len(symbols), ORDER + 1), np.int32), np.zeros_like(symbols)
        for order in range(1, ORDER + 1):
            before[edges[:-1]] = 0
            numbered = pa.array(before << 32 | symbols).dictionary_encode()
            grams[:, order] = own = numbered.indices.to_numpy() + count
            before[1:], count = own[:-1], count + len(numbered.dictionary)
        return cls(grams, edges, np.zeros((count, 3), np.int32))

    def evidence(self, known: np.ndarray, questioned: np.ndarray, draws: np.ndarray) -> np.ndarray:
        """ln P(known's model) − the mean ln P(reference models), for each token and sentence end.

        The arguments number sentences, and `draws` has a row of them for each reference model.
        """
        return _evidence(*self, known, questioned, draws)


def draw(pool: np.ndarray, size: int, random: np.random.Generator) -> np.ndarray:
    """For each reference model, `size` different sentences of the pool."""
    return _draw(pool.copy(), random.random((REFERENCES, size)))


@kernel
def _draw(pool: np.ndarray, chances: np.ndarray) -> np.ndarray:
    draws = np.empty(chances.shape, np.int64)
    for row in range(len(draws)):
        for place in range(len(draws[row])):
            other = place + int(chances[row, place] * (len(pool) - place))
            pool[place], pool[other] = pool[other], pool[place]
            draws[row, place] = pool[place]
    return draws


@kernel
def _evidence(
    grams: np.ndarray,
    edges: np.ndarray,
    counts: np.ndarray,
    known: np.ndarray,
    questioned: np.ndarray,
    draws: np.ndarray,
) -> np.ndarray:
    """An n-gram's counts are its own weight and, as a context, its followers' weight and number.

    Below the highest order, a weight is the number of different tokens that came before.
    """
    total = np.zeros((edges[questioned + 1] - edges[questioned] - 1).sum())
    for model in range(len(draws) + 1):
        sentences = known if model == len(draws) else draws[model]
        for change in (1, -1):  # Count, score, and count back down to zero.
            for sentence in sentences:
                for place in range(edges[sentence] + 1, edges[sentence + 1]):
                    for order in range(ORDER, 0, -1):
                        gram, context = grams[place, order], grams[place - 1, order - 1]
                        counts[gram, 0] += change
                        counts[context, 1] += change
                        if counts[gram, 0] != (change > 0):
                            break
                        counts[context, 2] += change
            share, token = 1.0 if model == len(draws) else -1 / len(draws), 0
            for sentence in questioned[: len(questioned) * (change > 0)]:
                for place in range(edges[sentence] + 1, edges[sentence + 1]):
                    chance = 1 / (counts[0, 2] + 1)
                    for order in range(1, ORDER + 1):
                        context = grams[place - 1, order - 1]
                        if not counts[context, 1]:
                            break
                        own = max(counts[grams[place, order], 0] - DISCOUNT, 0)
                        chance = (own + DISCOUNT * counts[context, 2] * chance) / counts[context, 1]
                    total[token] += share * np.log(chance)
                    token += 1
    return total
