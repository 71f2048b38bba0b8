"""Whether `attribute`'s stated figures hold for works and authors that the whole job never saw.

Five rounds. Each takes a fifth of the authors out of the candidates, and one work from each of
the rest, and gives all of those as disputed texts.
"""

import pandas as pd

import stylodist
from benchmarks.timing import header, row
from stylodist.corpus.opening import open_corpus
from stylodist.corpus.text import read


def main(corpus, words):
    texts = pd.DataFrame(
        {"id": text.id, "author": text.author, "text": read(text)[0]}
        for text in open_corpus(corpus).texts
    )
    turn, work = texts.author.factorize()[0] % 5, texts.groupby("author").cumcount()
    works, rounds = texts.groupby("author").id.transform("size"), []
    for number in range(5):
        asked = (turn == number) | ((work == number % works) & (works > 1))
        disputed = texts[asked].assign(outsider=turn[asked] == number)
        if words:
            middles = (t.split() for t in disputed.text)
            disputed["text"] = [" ".join(t[max(len(t) - words, 0) // 2 :][:words]) for t in middles]
        result = stylodist.attribute(
            texts[~asked], disputed[["id", "text"]], measures="cosine-delta", quiet=True
        )
        truth = disputed.set_index("id")[["author", "outsider"]]
        rounds.append(result.verdicts.join(truth, on="text", rsuffix="_true"))
    found = pd.concat(rounds)
    outsiders, own = found[found.outsider], found[~found.outsider]
    named = own[own.author != ""]
    right = named.author == named.author_true
    header("Figure", "Value")
    row("Outsiders' works given no name", f"{(outsiders.author == '').sum()} of {len(outsiders)}")
    row("Candidates' works given no name", f"{len(own) - len(named)} of {len(own)}")
    row("Named works that were wrong", f"{(~right).sum()} of {len(named)}")
    stated = named[["expected_error", "error_low", "error_high"]].mean()
    row("Stated error, on average", "{:.3f} ({:.3f} to {:.3f})".format(*stated))
    second = named.runner_up == named.author_true
    brier = (named.probability - right) ** 2 + (named.runner_up_probability - second) ** 2
    brier += ~(right | second)
    constant = 1 - 1 / (0.8 * texts.author.nunique())
    row("Brier score of the two leading probabilities", f"{brier.mean():.3f}")
    row("Brier score of a constant forecast", f"{constant:.3f}")
