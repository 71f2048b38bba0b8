import subprocess
import sys

import pytest

from stylodist import StylodistError
from stylodist.corpus.text import Text
from stylodist.studies.holding import NO_VALUE, column_codes


def texts_with(*genres):
    return [
        Text(f"t{number}", "AB"[number % 2], "Poems", "", 0, "", metadata={"Genre": genre})
        for number, genre in enumerate(genres)
    ]


def test_values_are_compared_as_a_reader_would():
    texts = texts_with("Poésie", "drama", "poe\u0301sie ", "", " ")
    assert list(column_codes(texts, "genre")) == [1, 0, 1, NO_VALUE, NO_VALUE]


def test_two_authors_works_of_one_name_stay_apart():
    texts = texts_with("a", "a", "a")
    assert list(column_codes(texts, "work")) == list(column_codes(texts, "author")) == [0, 1, 0]


def test_a_column_that_is_unknown_or_empty_is_named():
    with pytest.raises(StylodistError, match=r"--hold-out: unknown column 'Genra'.*mean 'Genre'"):
        column_codes(texts_with("a"), "Genra")
    with pytest.raises(StylodistError, match="'Genre' is empty for every text"):
        column_codes(texts_with("", ""), "genre")


def test_it_loads_nothing_heavy():
    code = "import sys, stylodist.studies.holding; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
