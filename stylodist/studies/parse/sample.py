"""A sentence to draw."""

from collections.abc import Sequence

import pandas as pd
import pyarrow as pa

from stylodist.corpus.text import Text

WORDS = 10


def sample_sentence(texts: Sequence[Text], parses: Sequence[pa.Table]) -> pd.DataFrame:
    """Of the first few hundred sentences, the one nearest to a size that fits the page."""
    columns = ["sentence", "id", "form", "lemma", "upos", "head", "deprel"]
    words = pd.concat(
        own.select(columns).slice(0, 2000).to_pandas().assign(text=text.id)
        for text, own in zip(texts[:20], parses, strict=False)
    )
    sizes = words.groupby(["text", "sentence"]).id.transform("size")
    nearest = words[(sizes - WORDS).abs().to_numpy() == (sizes - WORDS).abs().min()]
    first = nearest.groupby(["text", "sentence"], sort=False).ngroup() == 0
    return nearest[first].head(2 * WORDS).astype({"head": "Int64"}).reset_index(drop=True)
