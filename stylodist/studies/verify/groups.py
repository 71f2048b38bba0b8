"""Which pairs must be held out together."""

from collections.abc import Hashable, Iterable, Sequence
from typing import Any

import numpy as np

from stylodist.audit.findings import Finding
from stylodist.audit.shared import groups_of
from stylodist.corpus.pairs import Pair

LARGEST = 0.6  # The most of either class that one group may hold, or little is left to train on.
Ties = list[tuple[int, Hashable]]  # Pairs, each with something that it may share with others.


def groups_for_folds(
    pairs: Sequence[Pair], texts: np.ndarray, shares_text: Any
) -> tuple[np.ndarray, list[Finding]]:
    """Each pair's group, by the strictest grouping that leaves enough folds."""
    same = np.array([bool(pair.same) for pair in pairs])
    ties = {name: own for name, own in _ties(pairs, texts, shares_text).items() if own}
    given_up = []
    while True:
        groups = _tied_together(len(pairs), ties.values())
        largest = max(np.bincount(groups[rows]).max() / rows.sum() for rows in (same, ~same))
        if largest <= LARGEST or not ties:
            break
        given_up.append(next(iter(ties)))
        del ties[given_up[-1]]
    if not given_up:
        return groups, []
    message = (
        f"These figures are optimistic. Pairs with the same {' or '.join(given_up)} could not be"
        " kept on one side, since that ties too many together. Expect worse on new authors."
    )
    return groups, [Finding("optimistic", message)]


def _ties(pairs: Sequence[Pair], texts: np.ndarray, shares_text: Any) -> dict[str, Ties]:
    """What pairs may have in common, in the order in which it is given up."""
    distinct = np.unique(texts)
    links = list(zip(*shares_text[distinct][:, distinct].nonzero(), strict=True))
    copy_groups = groups_of(len(distinct), links)[np.searchsorted(distinct, texts)]
    numbered = list(enumerate(pairs))
    return {
        "authors or works": [
            (number, ("by", name)) for number, pair in numbered for name in pair.authors if name
        ],
        "group": [(number, ("in", pair.group)) for number, pair in numbered if pair.group],
        "questioned text": list(enumerate(copy_groups[:, 1].tolist())),
        "known text": list(enumerate(copy_groups[:, 0].tolist())),
    }


def _tied_together(count: int, ties: Iterable[Ties]) -> np.ndarray:
    first_with: dict[Hashable, int] = {}
    links = [(pair, first_with.setdefault(shared, pair)) for own in ties for pair, shared in own]
    return groups_of(count, links)
