"""Sentence embeddings, from a sentence-transformers model."""

from collections.abc import Sequence
from functools import lru_cache
from threading import Lock
from typing import Any

import numpy as np

from stylodist.errors import StylodistError

OPENING = 4000  # Characters. A model reads only a text's first few hundred words.
_ALONE = Lock()  # Neither its loading nor its tokeniser is safe from a worker's other threads.


def embed(texts: Sequence[str], model: str) -> np.ndarray:
    """Each text's embedding, of unit length."""
    starts = [text[:OPENING] for text in texts]
    with _ALONE:
        vectors = _load(model).encode(starts, normalize_embeddings=True, show_progress_bar=False)
    return np.asarray(vectors)


@lru_cache(1)
def _load(model: str) -> Any:
    from sentence_transformers import SentenceTransformer
    from transformers.utils.logging import disable_progress_bar

    disable_progress_bar()
    try:
        return SentenceTransformer(model, device="cpu")
    except (OSError, ValueError) as error:
        raise StylodistError(f"embeddings: cannot load {model}: {error}") from None
