from xml.etree import ElementTree

import pytest
from scipy.stats import spearmanr

import stylodist
from tests import reference
from tests.corpora import SMALL, invented, write

AUTHORS = ["<script>alert(1)<", "$x^$ & \x1b[31m", "Толстой", "एक " + "very long " * 6 + "name"]
FIGURES = {
    *("mean-tpr", "mean-rank", "heat-map", "confusion"),
    *("tpr-by-mfw", "tpr-by-length", "rank-scatter"),
}


@pytest.fixture
def saved(tmp_path):
    return stylodist.sweep(write(tmp_path / "c", invented(AUTHORS)), out=tmp_path / "out", **SMALL)


def test_names_stay_text(saved):
    assert "<script" not in (saved.folder / "report.html").read_text()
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
        ([f"{AUTHORS[3]} {n}" for n in range(70)], SMALL | {"lengths": "100:500:20"}),
    ],
    ids=["usual", "one setting", "no mfw", "many authors"],
)
@pytest.mark.filterwarnings("ignore:Glyph|Matplotlib currently")
def test_nothing_is_clipped(tmp_path, authors, job):
    for name, figure in stylodist.sweep(write(tmp_path, invented(authors)), **job).figures.items():
        drawn, (width, height) = figure.get_tightbbox(), figure.get_size_inches()
        assert min(drawn.x0, drawn.y0, width - drawn.x1, height - drawn.y1) > -0.01, name


def test_a_corpus_without_signal_is_called_so(tmp_path):
    result = stylodist.sweep(write(tmp_path, invented(difference=0, seed=1)), **SMALL)
    assert "does not show that any setting does better" in result.report.lead[0]
    assert result.summary.best.iloc[-1] > result.summary.held_out.iloc[-1] + 0.1
