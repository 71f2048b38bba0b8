"""What either way of dividing a text gives. Places are counted in words."""

from typing import Any, NamedTuple

import pandas as pd

from stylodist.studies.segment.places import Placed


class Answer(NamedTuple):
    text: Placed
    stretches: pd.DataFrame  # first_word, words, hand, and with candidates: author, and so on.
    seams: pd.DataFrame  # word, low, high, drawn, and without candidates: strength.
    scores: pd.DataFrame  # A column for each curve, with the word as the index.
    summary: dict[str, Any]
    found: dict[int, float]  # How often an inserted stretch is found, by its words.
