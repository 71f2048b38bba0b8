"""The report of `segment`."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd

from stylodist.errors import counted
from stylodist.learn.models import title_of
from stylodist.report.findings import notes_of
from stylodist.report.page import Passage, Report, Section, Table
from stylodist.report.style import PUBLISHED
from stylodist.studies.segment.figures import looks_of, ribbon, stretch_heading
from stylodist.studies.segment.wording import hand_names, headline, lead

Tables = Mapping[str, pd.DataFrame]
TITLE = "Who wrote which part"
BY_TEXT = ("segments", "seams", "divisions", "detection", "scores", "passages")
MOST_ROWS = 300  # Of a table on the page. Its file has all.
MOST_LEADING_ROWS = 25  # Of the table that a terminal shows too.
MOST_TEXTS = 12  # That are shown in full.


def compose(tables: Tables) -> Report:
    summaries = list(tables["summary"].itertuples())
    divided = [summary for summary in summaries if summary.basis]
    notes = notes_of(tables["findings"])
    if len(summaries) == 1:
        return replace(_report_of(tables, divided[0], "ribbon"), findings=notes)
    reports = [_report_of(tables, s, f"ribbon-{n}") for n, s in enumerate(divided[:MOST_TEXTS], 1)]
    sections = []
    for summary, report in zip(divided, reports, strict=False):
        opening = " ".join([report.headline, *report.lead])
        sections.append(replace(report.sections[0], heading=str(summary.text), text=opening))
        sections.append(Section("Its stretches", report.legend, report.table))
        sections += report.sections[1:]
    segments = dict(list(tables["segments"].groupby("text")))
    rows = [
        [str(s.text), headline(segments[s.text], s) if s.basis else f"Not divided: {s.note}"]
        for s in summaries[:MOST_ROWS]
    ]
    with_seams = sum(len(stretches) > 1 for stretches in segments.values())
    return Report(
        title=TITLE,
        subject=counted(len(summaries), "text"),
        headline=f"Seams were found in {with_seams:,} of {counted(len(segments), 'text')}.",
        lead=["Each text has error rates of its own, which are in summary.csv."],
        table=Table(["Text", "Result"], rows),
        legend=f"The report shows up to {MOST_TEXTS} texts in full. segments.csv has them all.",
        findings=notes,
        sections=sections,
    )


def _report_of(tables: Tables, summary: Any, figure: str) -> Report:
    own = {name: tables[name][tables[name]["text"] == summary.text] for name in BY_TEXT}
    names = hand_names(own["segments"], summary)
    has_candidates = summary.basis == "candidates"
    against = f", against {counted(summary.candidates, 'candidate')}" if has_candidates else ""
    legend = "Words are counted from the start of the text."
    if has_candidates:
        legend += " The probability is that most of the stretch is by that hand."
    if len(own["segments"]) > MOST_LEADING_ROWS:
        legend += f" These are the first {MOST_LEADING_ROWS} stretches; segments.csv has all."
    ribbon_section = Section(
        "Along the text",
        "A triangle marks each seam, and its bar shows where the seam may lie."
        if own["seams"]["drawn"].all()
        else "The triangles mark the strongest change, which is too weak to be a seam.",
        figure=figure,
        draw=partial(ribbon, own, names),
    )
    return Report(
        title=TITLE,
        subject=f"{summary.text}: {counted(summary.words, 'word')}{against}",
        headline=headline(own["segments"], summary),
        lead=lead(summary),
        table=_stretches(own["segments"].head(MOST_LEADING_ROWS), names, has_candidates),
        legend=legend,
        findings=[],
        sections=[ribbon_section, *_sections(own, summary, names)],
        formats=PUBLISHED,
        leading_sections=1,
    )


def _stretches(segments: pd.DataFrame, names: Mapping[str, str], has_candidates: bool) -> Table:
    columns = {
        "From word": segments["first_word"].map("{:,}".format),
        "Words": segments["words"].map("{:,}".format),
        "Hand": segments["hand"].map(names),
        "Probability": segments["probability"].map(_probability),
        "Opening": segments["opening"].str[:44],
    }
    if not has_candidates:
        del columns["Probability"]
    return _table(columns)


def _sections(own: Tables, summary: Any, names: Mapping[str, str]) -> Iterator[Section]:
    yield Section(
        "The text",
        "Each stretch has its hand's colour. At a seam stand the common words that change most.",
        passages=list(_passages(own, names)),
    )
    seams = own["seams"].head(MOST_ROWS)
    if len(seams):
        yield _seams(seams, summary)
    divisions = own["divisions"].head(MOST_ROWS)
    if len(divisions):
        columns = {
            "Division": divisions["level"].map(lambda n: "\u2003" * (n - 1)) + divisions["title"],
            "From word": divisions["first_word"].map("{:,}".format),
            "Words": divisions["words"].map("{:,}".format),
            "Main hand": divisions["hand"].map(names),
            "Its share": divisions["share"].map("{:.0%}".format),
        }
        text = "The hand that has most of each division. All are in divisions.csv."
        yield Section("By the text's own divisions", text, _table(columns))
    if summary.basis == "candidates":
        yield _method(own["detection"], summary)
    else:
        yield Section(
            "Method",
            f"The text was cut into blocks of {summary.length:,} words, each described by its most"
            " widespread features. Divisive clustering parted the blocks into groups, with a"
            " penalty for each seam, and a ridge discriminant placed the seams. Strength is a"
            " split's size over the size that nine books in ten by one author stay below.",
        )


def _seams(seams: pd.DataFrame, summary: Any) -> Section:
    columns = {
        "At word": seams["word"].map("{:,}".format),
        "May lie from": seams["low"].map("{:,}".format),
        "To": seams["high"].map("{:,}".format),
        "Strength": seams["strength"].map("{:.2f}".format),
        "Division": seams["division"],
        "What follows": seams["opening"],
    }
    if summary.basis == "candidates":
        del columns["Strength"]
    if (seams["division"] == "").all():
        del columns["Division"]
    if seams["drawn"].all():
        return Section(
            "The seams", "If a seam is real, it most likely lies in its range.", _table(columns)
        )
    text = "It is too weak to be a seam: one author's book often changes as much."
    return Section("The strongest change", text, _table(columns))


def _passages(own: Tables, names: Mapping[str, str]) -> Iterator[Passage]:
    looks = looks_of(own["segments"])
    contents = own["passages"].groupby("first_word")["passage"].agg("".join)
    seams = own["seams"].set_index("word")
    for first, hand in own["segments"][["first_word", "hand"]].to_numpy():
        note = ""
        if first in seams.index:
            before, after = seams.loc[first, ["commoner_before", "commoner_after"]]
            note = f"Commoner before: {before or '–'}\u2003Commoner after: {after or '–'}"
        heading = stretch_heading(names[hand], first)
        yield Passage(heading, note, contents.get(first, "").strip(), looks[hand].colour)


def _method(detection: pd.DataFrame, summary: Any) -> Section:
    text = (
        f"Windows of {summary.length:,} words were scored by {title_of(summary.method)},"
        " and the Viterbi algorithm found the best sequence of hands. Its penalty for a change, and"
        " all the error rates, come from made-up collaborations: stretches of about"
        f" {summary.typical_stretch:,} words, spliced from known works that the model had not"
        f" seen. There {summary.held_out_accuracy:.0%} of the words went to the right hand. The"
        " figure at the top of this report allows for the real model's having those works to learn"
        " from too. The table says how often one candidate's stretch was found in another's work."
    )
    columns = {
        "Words in the stretch": detection["words"].map("{:,}".format),
        "Found": detection["found"].map("{:.0%}".format),
    }
    return Section("Method, and how far to trust it", text, _table(columns))


def _probability(value: float) -> str:
    return "–" if pd.isna(value) else f"{min(value, 0.99):.0%}"


def _table(columns: Mapping[str, pd.Series]) -> Table:
    return Table(list(columns), pd.DataFrame(columns).to_numpy().tolist())
