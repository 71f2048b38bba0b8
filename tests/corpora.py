"""Invented corpora."""

from itertools import product

import numpy as np

WORDS = np.array(["".join(letters) for letters in product("bdgklmnprst", "aeiou", "lmnrs", "aeo")])
SMALL = {"lengths": [150, 300], "mfw": [10, 40, 120], "quiet": True}


def invented(authors=("Ann", "Bob", "Cy"), works=3, words=900, seed=0, difference=0.35):
    """Texts by name. Each author bends Zipf's law a little, and each work a little more."""
    random, texts = np.random.default_rng(seed), {}
    for author in authors:
        style = random.lognormal(0, difference, len(WORDS)) / np.arange(1, len(WORDS) + 1)
        for work in range(works):
            weights = style * random.lognormal(0, 0.2, len(WORDS))
            size = int(words * random.uniform(0.7, 1.3))
            texts[f"{author}_{work}"] = " ".join(
                random.choice(WORDS, size, p=weights / weights.sum())
            )
    return texts


def write(folder, texts):
    for name, text in texts.items():
        path = folder / f"{name}.txt"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return folder
