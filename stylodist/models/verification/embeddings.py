"""Sentence embeddings, from a sentence-transformers model."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from stylodist.errors import StylodistError


def embed(texts: Sequence[str], model: str) -> np.ndarray:
    """Of unit length. A model reads only a text's first few hundred words."""
    starts = [text[:4000] for text in texts]
    return np.asarray(
        _load(model).encode(starts, normalize_embeddings=True, show_progress_bar=False)
    )


@lru_cache(1)
def _load(model: str) -> Any:
    from sentence_transformers import SentenceTransformer
    from transformers.utils.logging import disable_progress_bar

    disable_progress_bar()
    try:
        return SentenceTransformer(model, device="cpu")
    except (OSError, ValueError) as error:
        raise StylodistError(f"embeddings: cannot load {model}: {error}") from None
