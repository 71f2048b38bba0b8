from xml.etree import ElementTree

import numpy as np
import pytest
from scipy.stats import spearmanr

import stylodist
from tests import reference
from tests.corpora import SMALL, invented, write
from tests.report.pages import has_only_its_own_script

AUTHORS = ["<script>alert(1)<", "$x^$ & \x1b[31m", "Толстой", "एक " + "very long " * 6 + "name"]
FIGURES = {
    *("mean-tpr", "mean-rank", "heat-map", "confusion", "differences"),
    *("tpr-by-mfw", "tpr-by-length", "rank-scatter"),
}


@pytest.fixture
def saved(tmp_path):
    return stylodist.sweep(write(tmp_path / "c", invented(AUTHORS)), out=tmp_path / "out", **SMALL)


def test_names_stay_text(saved):
    assert has_only_its_own_script((saved.folder / "report.html").read_text())
    assert "\x1b" not in str(saved)
    assert {path.stem for path in (saved.folder / "figures").iterdir()} == FIGURES
    drawn = set(ElementTree.parse(saved.folder / "figures" / "confusion.svg").getroot().itertext())
    assert {"<script>alert(1)<", "$x^$ &  [31m", "Толстой"} <= drawn


def test_the_scatters_show_scipys_rho(addresses):
    result = stylodist.sweep(addresses, lengths=2000, mfw=50, measures="spearman", quiet=True)
    texts = reference.read(addresses)
    words, panels = reference.vocabulary(texts)[:1000], result.figures["rank-scatter"].axes
    for (pair, rows), axes in zip(result.ranks.groupby("pair", sort=False), panels, strict=True):
        names = rows.text.iloc[0], rows.other_text.iloc[0]
        assert (names[0].split("/")[0] == names[1].split("/")[0]) == (pair == "same author")
        rho = spearmanr(*([texts[name].count(word) for word in words] for name in names)).statistic
        assert axes.get_title().endswith(f"ρ = {rho:.3f}")


@pytest.mark.parametrize(
    ("authors", "job"),
    [
        (AUTHORS, SMALL),
        (AUTHORS[:2], {"lengths": 300, "mfw": 1, "measures": "cosine"}),
        (AUTHORS[:2], {"lengths": 300, "measures": "labbe"}),
        (AUTHORS[:2], {"lengths": 300, "mfw": 20, "measures": "labbe,jensen-shannon-delta"}),
        ([f"{AUTHORS[3]} {n}" for n in range(70)], SMALL | {"lengths": "100:500:20"}),
    ],
    ids=["usual", "one setting", "no mfw", "two measures", "many authors"],
)
@pytest.mark.filterwarnings("ignore:Glyph|Matplotlib currently")
def test_nothing_is_clipped(tmp_path, authors, job):
    for name, figure in stylodist.sweep(write(tmp_path, invented(authors)), **job).figures.items():
        drawn, (width, height) = figure.get_tightbbox(), figure.get_size_inches()
        assert min(drawn.x0, drawn.y0, width - drawn.x1, height - drawn.y1) > -0.01, name


def test_a_corpus_without_signal_is_called_so(tmp_path):
    result = stylodist.sweep(write(tmp_path, invented(difference=0, seed=1)), **SMALL)
    assert result.report.headline.startswith("No setting can be recommended")
    assert not result.report.command
    assert "does not show that any setting does better" in result.report.lead[0]
    assert result.summary.best.iloc[-1] > result.summary.held_out.iloc[-1] + 0.1


def test_the_advice_names_ties_the_grids_edge_and_the_next_command():
    job = {"lengths": 150, "mfw": [3, 60], "measures": "manhattan,soergel", "quiet": True}
    result = stylodist.sweep(invented("ABCDEF", difference=0.5), culling=10, **job)
    (chosen,) = result.recommendation.itertuples()
    (other,) = {"manhattan", "soergel"} - {chosen.measure}
    assert result.report.headline.endswith(f"does not show that it beats {other}.")
    assert f"{other} (60 MFW)" in result.report.lead[0]
    assert "The best MFW is the largest that was tried" in result.report.lead[0]
    command = f"--disputed TEXT --method {chosen.measure} --mfw 60 --length 150 --culling 10.0"
    assert f"stylodist attribute CORPUS {command}" in str(result)


def test_the_heat_map_shows_the_gap_to_each_lengths_best(saved):
    means = saved.tpr.groupby(["length", "measure", "mfw"], dropna=False).tpr.mean()
    (image,) = saved.figures["heat-map"].axes[0].images
    expected = [100 * (means[n].max() - means[n]["manhattan"]) for n in (150, 300)]
    np.testing.assert_allclose(image.get_array(), expected)
