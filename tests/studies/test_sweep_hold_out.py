import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

import stylodist
from stylodist import StylodistError
from tests import reference
from tests.corpora import WORDS, invented, write

JOB = {"lengths": 150, "mfw": 40, "measures": "manhattan", "quiet": True}


def corpus_with(folder, texts, genres):
    write(folder, texts)
    table = pd.DataFrame({"file": [f"{name}.txt" for name in texts], "genre": genres})
    table.to_csv(folder / "metadata.csv", index=False)
    return folder


def notes(result):
    return " ".join(result.findings.message[result.findings.kind == "hold-out"])


def test_neighbours_are_the_nearest_in_another_genre(tmp_path):
    texts = invented(works=4)
    genres = ["Verse", "verse ", "prose", ""] * 3
    result = stylodist.sweep(corpus_with(tmp_path, texts, genres), hold_out="Genre", **JOB)
    found = result.neighbours
    words = list(result.wordlist.word)
    tokens = {name: text.split() for name, text in texts.items()}
    rows = [tokens[row.text][row.start : row.start + 150] for row in found.itertuples()]
    counts = [[row.count(word) for word in words] for row in rows]
    genre_of = dict(zip(texts, genres, strict=True))
    apart = np.array([genre_of[name].strip().lower() or name for name in found.text])
    distances = np.where(apart[:, None] == apart, np.inf, cdist(counts, counts, "cityblock"))
    assert list(found.neighbour) == list(distances.argmin(axis=1))
    assert "No Genre is given for Ann_3, Bob_3, Cy_3" in notes(result)
    assert "--hold-out Genre" in result.recommendation.command[0]


def test_a_subject_no_longer_passes_for_an_author(tmp_path):
    """Nobody has a style, but each author has two subjects, with two works on each."""
    random = np.random.default_rng(0)
    texts = {}
    for number in range(8):
        weights = random.lognormal(0, 1, 100)
        for work in "ab":
            words = random.choice(WORDS[:100], 900, p=weights / weights.sum())
            texts[f"{'ABCD'[number // 2]}_{number}{work}"] = " ".join(words)
    corpus = corpus_with(tmp_path, texts, [name[2] for name in texts])
    assert stylodist.sweep(corpus, **JOB).recommendation.held_out[0] > 0.95
    held = stylodist.sweep(corpus, hold_out="genre", **JOB)
    assert held.report.headline.startswith("No setting can be recommended")


def test_a_reprint_in_another_genre_neither_leaks_nor_joins_the_genres(tmp_path):
    texts = invented()
    texts["Ann_reprint"] = texts["Ann_0"][:2500]
    corpus = corpus_with(tmp_path, texts, ["verse", "prose", "prose"] * 3 + ["prose"])
    result = stylodist.sweep(corpus, hold_out="genre", **JOB)
    assert "mostly has another genre: Ann_reprint." in notes(result)
    assert set(result.neighbours.text) == set(invented())
    assert set(result.summary.authors) == {3}


def test_an_author_of_one_genre_is_not_scored_and_guessing_allows_for_it(tmp_path):
    corpus = corpus_with(tmp_path, invented(works=2), ["a", "b", "a", "b", "a", "a"])
    result = stylodist.sweep(corpus, hold_out="genre", **JOB)
    assert list(result.tpr.author[result.tpr.tpr.isna()]) == ["Cy"]
    assert "that differ in genre: Cy" in " ".join(result.findings.message)
    assert 1 / 3 < result.recommendation.chance[0] < 1 / 2


@pytest.mark.parametrize("column", ["work", "text"])
def test_a_column_that_is_held_out_already_changes_nothing(corpus, column):
    write(corpus, {"Ann_copy": invented()["Ann_0"]})
    result = stylodist.sweep(corpus, hold_out=column, **JOB)
    reference.check_sweep(result, reference.read(corpus))
    assert "changed nothing" in notes(result)


@pytest.mark.parametrize(
    ("column", "message"),
    [
        ("Author", "cannot hold out author"),
        ("genra", "unknown column 'genra'. Did you mean 'genre'"),
        ("genre", "no author has separate works with two different values of 'genre'"),
    ],
)
def test_a_column_that_cannot_be_held_out_is_refused(tmp_path, column, message):
    corpus = corpus_with(tmp_path, invented(works=2), list("aabbaa"))
    with pytest.raises(StylodistError, match=message):
        stylodist.sweep(corpus, hold_out=column, **JOB)
