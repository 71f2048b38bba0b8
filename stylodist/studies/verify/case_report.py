"""The words of the report on one case."""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from stylodist.errors import counted
from stylodist.learn.pairs.kinds import MARKED
from stylodist.report.page import Section, Table
from stylodist.studies.verify import figures

Tables = Mapping[str, pd.DataFrame]
SHADE_QUANTILE = 0.95  # Of the words' evidence, which gets the full colour.
_UNLIKE = {  # The subject of a sentence, its verb, and the rest.
    "known": ("the known text", "differs", "in kind from the reference"),
    "questioned": ("the questioned text", "differs", "in kind from the reference"),
    "both": ("both texts", "differ", "in kind from the reference"),
    "each other": ("the two texts", "differ", "in register"),
}
_BOTH_KINDS = "a reference in which three or more authors each wrote both kinds"
_REMEDIES = {
    "known": f"Look for known texts of the questioned text's kind, or for {_BOTH_KINDS}",
    "questioned": f"Look for known and reference texts of its kind, or for {_BOTH_KINDS}",
    "both": "Look for reference texts of the same kind as the case's",
    "each other": "Look for known texts that are more like the questioned one",
}
_UNITS = {  # Of the measures: a factor, and what it gives.
    "word length": (1, "letters"),
    "sentence length": (1, "words"),
    "type–token ratio": (100, "different words in 100"),
    "capitals": (100, "in 100 characters"),
    "digits": (100, "in 100 characters"),
    "involvement": (1, "sd"),
}


def subject(case: Any, pairs: int) -> str:
    """What was compared with what."""
    return (
        f"{case.known_total:,} known and {case.questioned_total:,} questioned words, compared in"
        f" {counted(case.passages, 'pair')} of passages of {case.known_words:,} and"
        f" {case.questioned_words:,} words. The ratio is calibrated on {pairs:,} such pairs from"
        f" {case.reference_works:,} works by {case.reference_authors:,} other authors."
    )


def opening(case: Any, tables: Tables, trust: str) -> tuple[str, list[str]]:
    """The headline, and the paragraphs under it."""
    if case.reason == "copy":
        why = "That shows copying, not authorship. Remove the shared passages, and run it again."
        return "Inconclusive: the two share text.", [why]
    if case.reason == "language":
        headline = "Inconclusive: the texts seem to be in another language than the reference"
        why = "Beside texts in another language, any two texts would look like one author's."
        return f"{headline}, so there is no evidence either way.", [why]
    if case.reason == "kind":
        return _of_another_kind(case, tables["registers"])
    if case.log10_lr == 0:
        why = "The reference cannot tell authors apart at this length."
        return "Inconclusive: there is no evidence either way.", [why, trust]
    same = case.log10_lr > 0
    if case.reason:
        headline = "Inconclusive: the evidence is too weak either way."
    else:
        favoured = "the same author" if same else "different authors"
        headline = f"The style gives {case.strength} support for {favoured}."
    lead = [
        _ratio_in_words(case, tables["held_out"]),
        f"{trust} The reference can support a ratio of at most about {case.bound:,.0f}.",
        "A ratio is the weight of this evidence, not the probability of authorship. A subject"
        " that the two texts share, and the reference lacks, makes it too high.",
    ]
    if case.matched:
        lead.insert(1, "The reference holds two kinds of text. Only pairs like this one were used.")
    if case.unlike in _UNLIKE:
        texts, verb, rest = _UNLIKE[case.unlike]
        caution = f"{texts.capitalize()} {verb} somewhat {rest}, but not enough to explain this."
        lead.insert(1, caution)
    return f"{headline} The likelihood ratio is {_ratio_with_interval(case)}.", lead


def ratio_table(case: Any) -> Table:
    """The verbal scale, with the case's place in it marked."""
    steps = [
        ("under 3", "inconclusive"),
        ("3 to 10", "weak"),
        ("10 to 100", "moderate"),
        ("100 to 1,000", "moderately strong"),
    ]
    names = [name for _, name in steps]
    return Table(("Ratio, either way", "Support"), steps, names.index(case.strength or names[0]))


def sections(case: Any, tables: Tables) -> Iterator[Section]:
    """The evidence on the case itself."""
    yield Section(
        "Are the texts of one kind?",
        "Genre, register and medium change a text more than its author does. These measures show"
        " them. Involvement sums up the others: it is high in talk and story, and low in"
        " exposition. The band is where 95% of the reference's passages are expected.",
        _registers(tables["registers"]),
        figure="register",
        draw=partial(figures.register, tables["registers"]),
    )
    if case.reason not in ("", "weak"):
        return
    if case.passages > 1:
        yield Section(
            "Passage by passage",
            "Both texts are read from start to end. Their passages are not independent evidence,"
            " so the case's ratio is their geometric mean, not their product.",
            figure="passages",
            draw=partial(figures.passages, tables["passages"], case.log10_lr),
        )
    evidence = tables["evidence"]
    reach = evidence["evidence"].abs().quantile(SHADE_QUANTILE) or 1.0
    shades = (evidence["evidence"] / reach).clip(-1, 1)
    yield Section(
        "Where the evidence lies",
        "This is the first questioned passage. By LambdaG, blue and underlined words follow the"
        " known author's grammar more than the reference's, and orange ones less. Only the"
        " commonest words and marks are seen as themselves.",
        shaded=list(zip(evidence["word"], shades, strict=True)),
    )


def _of_another_kind(case: Any, registers: pd.DataFrame) -> tuple[str, list[str]]:
    if case.unlike == "both":
        effect = "Two people's texts of a kind that the reference lacks can look like one person's."
    else:
        effect = "One person's texts of two kinds can look like two people's."
    texts, verb, rest = _UNLIKE[case.unlike]
    if case.kind_distance < MARKED:
        verb = "may differ"
    return f"Inconclusive: {texts} {verb} {rest}, and that alone could explain the evidence.", [
        f"{effect} No evidence is claimed either way. {_largest_differences(case, registers)}",
        f"{_REMEDIES[case.unlike]}.",
    ]


def _largest_differences(case: Any, registers: pd.DataFrame) -> str:
    z_scores = registers.set_index("measure").drop("involvement")
    known = z_scores["known_z"]
    questioned = z_scores["questioned_z"]
    differences, start = {
        "known": (known, "Beside the reference, the known text is"),
        "questioned": (questioned, "Beside the reference, the questioned text is"),
        "both": (known + questioned, "Beside the reference, the texts are"),
        "each other": (questioned - known, "Beside the known text, the questioned one is"),
    }[case.unlike]
    largest = differences[differences.abs().nlargest(3).index]
    first, second, third = (f"{'high' if z > 0 else 'low'} in {n}" for n, z in largest.items())
    return f"{start} {first}, {second} and {third}."


def _ratio_with_interval(case: Any) -> str:
    """As so many to 1, for the side that it favours."""
    side = np.sign(case.log10_lr)
    low, high = sorted([side * case.low, side * case.high])
    ratio = f"{_times(abs(case.log10_lr))} to 1"
    if case.reason:
        ratio += " for the same author" if side > 0 else " for different authors"
    return f"{ratio} (95% interval {_times(low)} to {_times(high)})"


def _ratio_in_words(case: Any, held_out: pd.DataFrame) -> str:
    same = case.log10_lr > 0
    if same:
        sides = "the known author wrote the text than if someone like the reference authors did"
    else:
        sides = "someone like the reference authors wrote the text than if the known author did"
    opposite = held_out["log10_lr"][held_out["same"] != same]
    misled = int((opposite * np.sign(case.log10_lr) >= abs(case.log10_lr)).sum())
    return (
        f"The evidence is about {_times(abs(case.log10_lr))} times likelier if {sides}. Of"
        f" {len(opposite):,} reference pairs where the opposite was true, {misled:,} got a ratio"
        " as strong."
    )


def _times(log10_ratio: float) -> str:
    """Rounded down, so that no ratio is shown in a higher step of the scale than its own."""
    ratio = 10**log10_ratio
    return f"{np.floor(ratio):,.0f}" if ratio >= 10 else f"{np.floor(10 * ratio) / 10:.1f}"


def _registers(registers: pd.DataFrame) -> Table:
    rows = []
    for row in registers.itertuples():
        factor, unit = _UNITS.get(row.measure, (100, "in 100 words"))
        known, questioned, low, high = (
            f"{factor * value:.1f}"
            for value in (row.known, row.questioned, row.reference_low, row.reference_high)
        )
        rows.append((f"{row.measure} ({unit})", known, questioned, f"{low} to {high}"))
    return Table(("Measure", "Known", "Questioned", "95% of the reference"), rows, len(rows) - 1)
