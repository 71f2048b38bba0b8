"""The report of `parse`."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from stylodist.errors import counted
from stylodist.report.findings import notes_of
from stylodist.report.numbers import percent
from stylodist.report.page import Report, Section, Table
from stylodist.report.style import COLOURS, WIDTH, Figure, label, laid_out

SHOWN = 15


def compose(tables: Mapping[str, pd.DataFrame]) -> Report:
    texts = tables["texts"]
    headlines = []
    lead = []
    sections = []
    if (verse := tables.get("verse")) is not None:
        metres = verse.metre.value_counts()
        headlines.append(
            f"The commonest metre is {metres.index[0]} ({percent(metres.iloc[0] / len(verse))})."
        )
        lead.append(
            "Metre is found from guessed stresses. Mixed and non-classical verse is called other,"
            " and a poem of a few lines may be misjudged."
        )
        forms = verse.astype({"feet": "str"}).fillna("–").value_counts(["metre", "feet"])
        rows = [(metre, feet, f"{count:,}") for (metre, feet), count in forms.head(SHOWN).items()]
        table = Table(("Metre", "Feet", "Poems"), rows)
        legend = "verse.csv has each poem."
        counts = verse.stanza.value_counts().head(SHOWN)
        sections += [
            Section("Metres", legend, table),
            Section(
                "Stanzas",
                "As blank lines mark them.",
                None,
                "stanzas",
                partial(bars, counts, "Poems"),
            ),
        ]
    if "tags" in tables:
        headlines.insert(
            0, f"{texts.tokens.sum():,} tokens in {texts.sentences.sum():,} sentences."
        )
        lead.insert(
            0,
            f"{(~texts.cached).sum():,} of the texts were parsed now, and {texts.cached.sum():,}"
            " came from the cache or from CoNLL-U. A parser errs more on verse and on old"
            " spelling, so check the sample in the report.",
        )
        rows = [
            (r.text, f"{r.sentences:,}", f"{r.tokens:,}") for r in texts.head(SHOWN).itertuples()
        ]
        table = Table(("Text", "Sentences", "Tokens"), rows)
        legend = "words.parquet has every token, and conllu/ is a corpus for the other commands."
        counts = tables["tags"].set_index("upos").tokens.nlargest(25)
        tags = Section(
            "Parts of speech", "In the whole corpus.", None, "tags", partial(bars, counts, "Tokens")
        )
        sections = [*sample_sections(tables), tags, *sections]
    else:
        sections = sections[1:]
    return Report(
        title="The parsed corpus",
        subject=f"{counted(len(texts), 'text')}.",
        headline=" ".join(headlines),
        lead=lead,
        table=table,
        legend=legend,
        findings=notes_of(tables["findings"]),
        sections=sections,
    )


def sample_sections(tables: Mapping[str, pd.DataFrame]) -> list[Section]:
    if (words := tables.get("sample")) is None or words.empty:
        return []
    text = (
        f"From {words.text.iloc[0]}. Each word has its lemma, its tag and an arrow from its head."
    )
    return [Section("A parsed sentence", text, None, "sentence", partial(tree, words))]


def tree(words: pd.DataFrame) -> Figure:
    place = {number: x for x, number in enumerate(words.id)}
    heads = [place.get(head, -1) for head in words["head"].fillna(-1)]
    arcs = sorted((abs(x - head), x, head) for x, head in enumerate(heads) if head >= 0)
    tops, levels = np.zeros(len(words)), {}
    for _, x, head in arcs:  # An arc passes over the shorter ones that it spans.
        span = slice(min(x, head), max(x, head))
        tops[span] = levels[x] = tops[span].max(initial=0) + 1
    height, font = tops.max() + 1.6, min(9.0, 100 / len(words))
    figure = Figure((WIDTH, 0.9 + 0.32 * height))
    axes = figure.add_axes((0.01, 0.01, 0.98, 0.98))
    axes.set(xlim=(-0.6, len(words) - 0.4), ylim=(-2.4, height))
    axes.set_axis_off()
    most = int(WIDTH * 72 / len(words) / (0.62 * font))
    centred: Any = {"ha": "center", "va": "center", "size": font}
    for x, word in enumerate(words.itertuples()):
        lines = ((word.form, "#1d232a"), (word.lemma, "#59636e"), (word.upos, COLOURS[2]))
        for row, (text, colour) in enumerate(lines):
            axes.text(x, -0.45 - 0.7 * row, label(text, max(most, 10)), color=colour, **centred)
        if word.deprel != "_":
            level, start = levels.get(x, height - 0.6), heads[x] + 0.12 * np.sign(x - heads[x])
            if x in levels:
                axes.plot([start, start, x], [0, level, level], color=COLOURS[0], linewidth=0.9)
            arrow = {"arrowstyle": "-|>", "color": COLOURS[0], "linewidth": 0.9, "shrinkA": 0}
            axes.annotate("", (x, 0), (x, level), arrowprops=arrow)
            middle, box = (x + start) / 2 if x in levels else x, {"color": "white", "pad": 0.6}
            axes.text(middle, level, label(word.deprel, 12), color=COLOURS[0], bbox=box, **centred)
    return figure


def bars(counts: pd.Series, what: str) -> Figure:
    figure, axes = laid_out(0.8 + 0.2 * len(counts))
    axes.barh(range(len(counts)), counts, color=COLOURS[0])
    axes.set_yticks(range(len(counts)), [label(name) for name in counts.index])
    axes.set(xlabel=what, ylim=(len(counts) - 0.4, -0.6))
    return figure
