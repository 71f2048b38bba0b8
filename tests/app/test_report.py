"""A report as a colleague gets it: one file, opened without the app."""

import re

import pandas as pd
import pytest

import stylodist
from stylodist.studies import excerpts
from tests.app.using import press
from tests.corpora import invented, punctuated

MARKUP = "<img src=x onerror=alert(1)>"
TEXTS = punctuated(invented(("Ann", "Bob", MARKUP), works=4, words=1500, difference=0.5))
TABLE = pd.DataFrame(
    {
        "id": list(TEXTS),
        "author": [name[:-2] for name in TEXTS],
        "genre": ["ode", "tale"] * 6,
        "year": range(1800, 1812),
        "text": [text.capitalize() for text in TEXTS.values()],
    }
)
CONTENTS = dict(zip(TABLE.id, TABLE.text, strict=True))
QUICK = {"quiet": True, "figure_formats": "svg"}


def opened(visit, result):
    return visit((result.folder / "report.html").as_uri())


def point_at(page, result, figure, x, y, axes=0):
    """Move the pointer to where Matplotlib has these coordinates. Returns the lines shown."""
    drawn = result.figures[figure]
    drawn.draw_without_rendering()
    across, up = (drawn.axes[axes].transData - drawn.transFigure).transform((x, y))
    image = page.locator(f"img[data-figure='{figure}']")
    box = image.bounding_box()
    image.hover(position={"x": across * box["width"], "y": (1 - up) * box["height"]})
    return page.locator(".tip").inner_text().splitlines()


def passage_clicked(page):
    page.mouse.down()
    page.mouse.up()
    return page.locator(".reader blockquote").first.inner_text().removesuffix(" …")


@pytest.fixture(scope="module")
def explored(tmp_path_factory):
    return stylodist.explore(TABLE, mfw=100, out=tmp_path_factory.mktemp("out"), **QUICK)


def test_points_leaves_and_cells_are_named(visit, explored):
    page = opened(visit, explored)
    point = explored.coordinates.iloc[0]
    assert point.label.startswith(MARKUP)
    assert point_at(page, explored, "mds", point.mds1, point.mds2)[0] == point.label
    assert CONTENTS[point.label].startswith(passage_clicked(page))
    visit.look(page, "page-map")
    page.keyboard.press("Escape")
    leaf = explored.figures["dendrogram"].axes[0].texts[5]
    assert point_at(page, explored, "dendrogram", 0, leaf.get_position()[1])[0] == leaf.get_text()
    row, column, value = point_at(page, explored, "heat-map", 7, 2)
    cell = explored.picture.iloc[2 * len(TABLE) + 7]
    assert (row, column, value) == (cell.row, cell.column, f"Distance: {cell.distance:.3g}")
    assert page.locator("img:not([data-figure])").count() == 0


def test_a_tree_is_recoloured_by_any_column(visit, explored):
    page = opened(visit, explored)
    tree = page.locator("section", has=page.locator("img[data-figure=dendrogram]"))
    dots = tree.locator(".overlay i")
    for column, colours in (("year", 12), ("genre", 2), ("as drawn", 0)):
        tree.get_by_label("Colour by").select_option(column)
        shown = dots.evaluate_all("dots => dots.map(dot => getComputedStyle(dot).color)")
        assert len(set(shown)) == colours
        tree.locator("img").evaluate("image => image.decode()")
        tree.scroll_into_view_if_needed()
        visit.look(page, f"page-tree-{column}")


def test_tables_sort_and_filter_and_words_show_their_passages(visit, tmp_path):
    result = stylodist.contrast(TABLE, primary="Ann", out=tmp_path, **QUICK)
    page = opened(visit, result)
    rows = page.locator("main > .wide tbody tr:visible")

    def zetas():
        return [float(each) for each in rows.locator("td:nth-child(2)").all_inner_texts()]

    before = zetas()
    press(page, "Zeta")
    assert zetas() == sorted(before) != before
    word = result.zeta.word[0]
    page.get_by_label("Filter the rows").fill(word)
    assert rows.count() == 1
    press(rows, word)
    assert page.locator(".reader mark").first.inner_text().lower() == word
    visit.look(page, "page-word")
    first = result.excerpts[result.excerpts.key == word].iloc[0]
    name, number = first.source.split(", word ")
    assert name.startswith("Ann")
    assert re.findall(r"\w+", TEXTS[name]).index(word) + 1 == int(number.replace(",", ""))


def test_a_stretch_shows_its_passage(visit, tmp_path):
    text = {"joint": f"{TEXTS['Ann_3']} {TEXTS['Bob_3']}"}
    known = TABLE[~TABLE.id.str.endswith("3")]
    result = stylodist.segment(text, known, out=tmp_path, **QUICK)
    page = opened(visit, result)
    last = result.segments.iloc[-1]
    assert point_at(page, result, "ribbon", last.first_word + last.words / 2, 0.5)[0][:3] == "Bob"
    assert passage_clicked(page) == text["joint"][last.start : last.stop].strip()
    visit.look(page, "page-stretch")


def test_a_fragment_shows_its_opening(visit, tmp_path):
    disputed = {"letter": TEXTS["Bob_3"]}
    known = TABLE[TABLE.id != "Bob_3"]
    settings = {"length": 200, "measures": "burrows", "mfw": 100}
    result = stylodist.attribute(known, disputed, out=tmp_path, **settings, **QUICK)
    page = opened(visit, result)
    start = int(point_at(page, result, "rolling", 0.4, 0.3)[0].rpartition(" ")[2])
    words = re.findall(r"\w+", TEXTS["Bob_3"])
    assert abs((start + 100) / len(words) - 0.4) < 0.05
    assert re.findall(r"\w+", passage_clicked(page)) == words[start - 1 :][:120]
    visit.look(page, "page-fragment")


def test_a_large_corpus_gives_its_words_as_counted(explored, monkeypatch):
    monkeypatch.setattr(excerpts, "MOST_BYTES", 20_000)
    mixed = stylodist.explore(TABLE, mfw=100, spelling="keep", quiet=True).excerpts
    assert 0 < mixed.source.str.endswith("as they were counted").sum() < len(TABLE)
    for passage, as_written in zip(
        mixed.passage[: len(TABLE)], explored.excerpts.passage, strict=False
    ):
        assert re.findall(r"\w+", passage.lower()) == re.findall(r"\w+", as_written.lower())
