"""Which pairs must be held out together."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np

from stylodist.audit.findings import Finding
from stylodist.audit.shared import groups_of
from stylodist.corpus.pairs import Pair

LARGEST = 0.6  # The most of either class that one group may hold.
Ties = list[tuple[int, Hashable]]  # Pairs, each with something that it may share with others.


def groups_for_folds(
    pairs: Sequence[Pair], texts: np.ndarray, kin: Any
) -> tuple[np.ndarray, list[Finding]]:
    """The strictest grouping that leaves enough folds. `kin` says which texts share text."""
    own, same = np.unique(texts), np.array([bool(pair.same) for pair in pairs])
    links = list(zip(*kin[own][:, own].nonzero(), strict=True))
    known, questioned = groups_of(len(own), links)[np.searchsorted(own, texts)].T.tolist()
    ties: dict[str, Ties] = {  # In the order in which they are given up.
        "authors or works": [(n, ("by", a)) for n, p in enumerate(pairs) for a in p.authors if a],
        "group": [(n, ("in", pair.group)) for n, pair in enumerate(pairs) if pair.group],
        "questioned text": list(enumerate(questioned)),
        "known text": list(enumerate(known)),
    }
    kept, lost = [name for name in ties if ties[name]], list[str]()
    while True:
        first: dict[Hashable, int] = {}
        joined = [(n, first.setdefault(key, n)) for name in kept for n, key in ties[name]]
        groups = groups_of(len(pairs), joined)
        largest = max(np.bincount(groups[side]).max() / side.sum() for side in (same, ~same))
        if largest <= LARGEST or not kept:
            break
        lost.append(kept.pop(0))
    message = (
        f"These figures are optimistic. Pairs with the same {' or '.join(lost)} could not be kept"
        " on one side, since that ties too many together. Expect worse on new authors."
    )
    return groups, [Finding("optimistic", message)] * bool(lost)
