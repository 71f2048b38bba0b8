"""LambdaG (Nini et al., arXiv 2403.08462): how much likelier a text's grammar is under one author.

The Kneser–Ney models of one question share a small trie, in which an n-gram's parent lacks its
first token. It holds the questioned text, and of a model's own only what bears on that.
"""

from typing import NamedTuple

import numpy as np

from stylodist.jit import inline, kernel

# The paper's settings: the n-grams' order, Kneser–Ney's discount, and how many reference models.
ORDER = 10
DISCOUNT = 0.75
REFERENCES = 30
# The known text's own model is one noisy draw, so ten others add only a tenth to that noise. Long
# texts, where the noise is slight and the models are slow, get as few as that.
FEWEST_REFERENCES = 10
REFERENCE_SENTENCES = 1500  # In all of the reference models together.
START = 0  # The symbols that pad a sentence. Tokens are numbered after them.
END = 1
PARENT, SYMBOL, SLOT, WEIGHT, FOLLOWING, FOLLOWERS = range(6)
"""A node's columns. As a context, it has the weight and the number of its followers. Below the
highest order, a weight is the number of different tokens that came before."""


class Sentences(NamedTuple):
    symbols: np.ndarray  # Each sentence's tokens, and its end.
    edges: np.ndarray  # Sentence s has the places edges[s]:edges[s + 1].

    @classmethod
    def of(cls, tokens: np.ndarray, sizes: np.ndarray) -> "Sentences":
        """From the token ids of sentences, end to end, and the sentences' sizes."""
        symbols = np.insert(tokens.astype(np.uint32) + END + 1, np.cumsum(sizes), END)
        return cls(symbols, np.append(0, np.cumsum(sizes + 1)))

    def evidence(self, known: np.ndarray, questioned: np.ndarray, draws: np.ndarray) -> np.ndarray:
        """ln P(known's model) − the mean ln P(reference models), for each token and sentence end.

        The arguments number sentences, and `draws` has a row of them for each reference model.
        """
        models = np.vstack([draws, known])
        questioned_size = (self.edges[questioned + 1] - self.edges[questioned]).sum()
        model_sizes = (self.edges[models + 1] - self.edges[models]).sum(axis=1)
        most_nodes = ORDER * int(questioned_size + model_sizes.max() + 1) + 1
        nodes = np.empty((most_nodes, FOLLOWERS + 1), np.uint32)
        slots = np.zeros(1 << most_nodes.bit_length(), np.uint32)
        total = np.zeros(questioned_size)
        _evidence(self.symbols, self.edges, questioned, models, nodes, slots, total)
        return total


def draw(pool: np.ndarray, size: int, random: np.random.Generator) -> np.ndarray:
    """For each reference model, `size` different sentences of the pool."""
    count = min(max(REFERENCE_SENTENCES // max(size, 1), FEWEST_REFERENCES), REFERENCES)
    return _draw(pool.copy(), random.random((count, size)))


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
    symbols: np.ndarray,
    edges: np.ndarray,
    questioned: np.ndarray,
    models: np.ndarray,
    nodes: np.ndarray,
    slots: np.ndarray,
    total: np.ndarray,
) -> None:
    """Add each token's evidence to `total`. The last model is the known text's."""
    asked = _padded(symbols, edges, questioned)
    size = 1  # Node 0 is the empty n-gram.
    paths = np.zeros((len(asked), ORDER + 1), np.uint32)  # The n-grams that end at each place.
    for place in range(ORDER - 1, len(asked)):
        if asked[place] != START or asked[place + 1] != START:
            for order in range(ORDER):
                node = _child(nodes, slots, size, paths[place, order], asked[place - order])
                paths[place, order + 1] = node
                size = max(size, node + 1)
    for number in range(len(models)):
        for node in range(size):
            nodes[node, WEIGHT] = nodes[node, FOLLOWING] = nodes[node, FOLLOWERS] = 0
        grown = _count(nodes, slots, size, _padded(symbols, edges, models[number]))
        for node in range(size, grown):
            slots[nodes[node, SLOT]] = 0
        share = 1.0 if number == len(models) - 1 else -1 / (len(models) - 1)
        token = 0
        for place in range(len(asked)):
            if asked[place] != START:
                total[token] += share * np.log(_chance(nodes, paths[place - 1], paths[place]))
                token += 1


@inline
def _chance(nodes: np.ndarray, contexts: np.ndarray, grams: np.ndarray) -> float:
    """The probability of a token by interpolated Kneser–Ney, from the lowest order up."""
    chance = 1 / (nodes[0, FOLLOWERS] + 1)
    for order in range(ORDER):
        following = nodes[contexts[order], FOLLOWING]
        followers = nodes[contexts[order], FOLLOWERS]
        if not following:
            break
        kept = max(nodes[grams[order + 1], WEIGHT] - DISCOUNT, 0)
        chance = (kept + DISCOUNT * followers * chance) / following
    return chance


@kernel
def _padded(symbols: np.ndarray, edges: np.ndarray, sentences: np.ndarray) -> np.ndarray:
    """Some sentences end to end, each after enough starts to fill an n-gram."""
    size = 0
    for sentence in sentences:
        size += ORDER + edges[sentence + 1] - edges[sentence]
    padded = np.zeros(size, np.uint32)
    size = 0
    for sentence in sentences:
        size += ORDER
        for place in range(edges[sentence], edges[sentence + 1]):
            padded[size] = symbols[place]
            size += 1
    return padded


@inline
def _child(nodes: np.ndarray, slots: np.ndarray, size: int, parent: int, symbol: int) -> int:
    """The node of a longer n-gram: found by open addressing, or else made as node `size`."""
    last = np.uint32(len(slots) - 1)
    mixed = np.int64(parent) * 0x9E3779B1 + np.int64(symbol) * 0x85EBCA6B  # Large odd numbers.
    slot = np.uint32((mixed >> 9) & last)
    while slots[slot]:
        node = slots[slot]
        if nodes[node, PARENT] == parent and nodes[node, SYMBOL] == symbol:
            return node
        slot = np.uint32(slot + 1) & last
    slots[slot] = size
    nodes[size, PARENT] = parent
    nodes[size, SYMBOL] = symbol
    nodes[size, SLOT] = slot
    nodes[size, WEIGHT] = nodes[size, FOLLOWING] = nodes[size, FOLLOWERS] = 0
    return size


@kernel
def _count(nodes: np.ndarray, slots: np.ndarray, asked: int, text: np.ndarray) -> int:
    """The number of nodes, after the text's n-grams have been counted into them.

    It goes as far as a context is among the first `asked` nodes, and one order more.
    """
    size = asked
    opening = np.zeros(ORDER + 1, np.uint32)
    for order in range(1, ORDER):
        opening[order] = _child(nodes, slots, size, opening[order - 1], START)
    before = opening.copy()
    path = opening.copy()
    for place in range(len(text)):
        if text[place] == START:
            continue
        if text[place - 1] == START:
            for order in range(ORDER):
                before[order] = opening[order]
        top = 0
        while top < ORDER and (top < 2 or before[top - 1] < asked):
            node = _child(nodes, slots, size, path[top], text[place - top])
            top += 1
            path[top] = node
            size = max(size, node + 1)
        for order in range(top, 0, -1):
            gram = path[order]
            context = before[order - 1]
            nodes[gram, WEIGHT] += 1
            nodes[context, FOLLOWING] += 1
            if nodes[gram, WEIGHT] > 1:
                break
            nodes[context, FOLLOWERS] += 1
        for order in range(1, top + 1):
            before[order] = path[order]
    return size
