"""The features that decide a verdict, and passages that show them."""

import re
import unicodedata
from collections.abc import Sequence

import numpy as np
import pandas as pd

from stylodist.block import Counts
from stylodist.engine.features import Counted
from stylodist.learn.discriminant import Discriminant

FOR, AGAINST, CONTEXT = 12, 4, 60


def key_features(
    model: Discriminant, parts: Sequence[Counted], counts: Sequence[Counts], pair: np.ndarray
) -> pd.DataFrame:
    """What most moves the model from the second author of a pair to the first, and back."""
    first, second = pair
    pulls = model.inputs(counts).mean(axis=0) * (model.weights[:, first] - model.weights[:, second])
    order = np.argsort(-pulls, kind="stable")
    top = order[:FOR][pulls[order[:FOR]] > 0], order[-AGAINST:][pulls[order[-AGAINST:]] < 0]
    table = pd.DataFrame(
        {
            "family": np.repeat([p.family.unit for p in parts], [len(p.tokens) for p in parts]),
            "feature": [token for part in parts for token in part.tokens.to_pylist()],
            "weight": pulls.round(9),
            "in_text": np.concatenate([part.frequencies().mean(axis=0) for part in counts]),
            "in_nearest": model.rates[first],
            "in_runner_up": model.rates[second],
        }
    )
    return table.iloc[np.concatenate(top)]


def passages(content: str, features: pd.DataFrame) -> list[str]:
    """The first use of each feature in a plain text; empty for one that is not spelt there."""
    content, found = unicodedata.normalize("NFC", " ".join(content.split())), []
    for family, feature, used in features[["family", "feature", "in_text"]].itertuples(False):
        pieces = [re.escape(token).replace("…", r"\.\.\.?") for token in feature.split(" ")]
        pattern = r"\W{0,4}?".join(pieces)
        if family != "chars":
            pattern = r"\W{0,4}?".join(rf"\b{p}\b" if p[:1].isalpha() else p for p in pieces)
        spelt = used and family in ("words", "chars", "function-words", "punctuation", "lemmas")
        if spelt and (match := re.search(pattern, content, re.I)):
            start, stop = match.span()
            before, after = content[max(start - CONTEXT, 0) : start], content[stop : stop + CONTEXT]
            before = before.partition(" ")[2] if start > CONTEXT else before
            found.append(f"…{before}⟦{match[0]}⟧{after.rpartition(' ')[0] or after}…")
        else:
            found.append("")
    return found
