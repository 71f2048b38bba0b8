"""Invented corpora."""

from itertools import product

import numpy as np
import pandas as pd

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


def punctuated(texts):
    return {name: text.replace("e ", "e. ").replace("so ", "so, ") for name, text in texts.items()}


def pairs_of(count, seed=0, difference=0.8):
    """Every other pair is by one author, and no author is in two pairs."""
    rows = []
    for number in range(count):
        texts = punctuated(invented("AB", 2, 250, seed * 1000 + number, difference))
        rows.append(
            (f"P{number}", texts["A_0"], texts["B_1" if number % 2 else "A_1"], 1 - number % 2)
        )
    return pd.DataFrame(rows, columns=["ID", "text1", "text2", "LABEL"])


def snippets(pairs):
    return pairs.assign(TEXT=pairs.text1 + " [SNIPPET] " + pairs.text2)[["ID", "TEXT", "LABEL"]]
