import json
import re
from collections import Counter

import pandas as pd
import pytest

import stylodist
from stylodist.counting import verse
from tests.conftest import needs

LABELS = {
    "Я": "iamb",
    "Х": "trochee",
    "Д": "dactyl",
    "Аф": "amphibrach",
    "Амф": "amphibrach",
    "Ан": "anapaest",
}


def elegies(folder):
    for line in (folder / "elegies_metre.jsonl").read_text().splitlines():
        poem = json.loads(line)
        constant = re.fullmatch(r"\D+(\d)", poem["razmer"])
        yield poem["text"], LABELS.get(poem["metre"], "other"), constant and constant[1]


def treebank(folder):
    """A poem is classical if nine tenths of its lines have one such metre, and other below 70%."""
    for document in (folder / "ru_poetry-ud-dev.conllu").read_text().split("# newdoc")[1:]:
        lines, labels = [], []
        for cells in (row.split("\t") for row in document.splitlines() if row[:1].isdigit()):
            if label := re.search(r'meter="([^\W\d]+)(\d*)', cells[9]):
                lines.append("")
                labels.append((LABELS.get(label[1], "other"), label[2]))
            if lines:
                lines[-1] += cells[1] + " " + "\n" * ("<br/>" in cells[9] or "</p>" in cells[9])
        if labels:
            ((metre, count),) = Counter(metre for metre, _ in labels).most_common(1)
            if not 0.7 <= count / len(labels) < 0.9 or metre == "other":
                feet = labels[0][1] if len(set(labels)) == 1 else None
                text = "\n".join(line.partition("\n")[0] for line in lines)
                yield text, metre if count / len(labels) >= 0.9 else "other", feet


def scanned(data):
    needs("silero_stress")
    sets = {"elegies": elegies(data("verse")), "treebank": treebank(data("treebanks"))}
    rows = [(name, *poem) for name, poems in sets.items() for poem in poems]
    table = pd.DataFrame(rows, columns=["source", "poem", "true_metre", "true_feet"])
    found = stylodist.parse(table.poem.rename("text").to_frame(), verse=True, workers=1).verse
    return table.join(found)


def test_real_poems(data):
    table = scanned(data)
    classical, right = table.true_metre != "other", table.metre == table.true_metre
    shares = right[classical].groupby(table.source).mean()
    assert shares["elegies"] >= 0.98 and shares["treebank"] >= 0.95
    constant = table[classical & table.true_feet.notna()]
    assert (constant.feet.astype("str") == constant.true_feet).groupby(
        table.source
    ).mean().min() >= 0.93
    assert right[~classical].mean() >= 0.8


@pytest.mark.parametrize(
    ("sizes", "stanza"),
    [
        ([4, 4, 4], "quatrain"),
        ([1, 2, 2], "couplet"),
        ([4, 4, 3, 3], "sonnet"),
        ([14, 14], "14-line"),
        ([3, 7, 5], "free"),
        ([12], "unbroken"),
        ([], "unbroken"),
    ],
)
def test_stanzas(sizes, stanza):
    assert verse.stanza_of("\r\n * * *\r\n".join("строка\r\n" * size for size in sizes)) == stanza


@pytest.mark.parametrize(
    ("label", "form"),
    [
        ("Х4ж", ("trochee", "4")),
        ("iamb_6", ("iamb", "6")),
        ("Ямб", ("iamb", "")),
        ("Д3м", ("dactyl", "3")),
        ("Дк3м", ("other", "")),
        ("Аф3", ("amphibrach", "3")),
        ("hexameter", ("other", "")),
    ],
)
def test_stated_metres(label, form):
    assert tuple(verse.stated({"meter": label}).values()) == form


def test_metadata_gives_the_features():
    poems = pd.DataFrame(
        {"text": ["a cat\na hat\nthe sun\nis fun", "f"], "author": "A", "metre": ["Я4", "dolnik"]}
    )
    table = stylodist.features(poems, features="verse").compute()
    assert set(table.columns[table.iloc[0] == 1]) == {
        "verse:metre=iamb",
        "verse:feet=4",
        "verse:stanza=couplet",
    }
    assert table.iloc[1]["verse:metre=other"] == 1
