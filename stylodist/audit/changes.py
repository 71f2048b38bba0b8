"""What cleaning did to a corpus, and which editions it is from, as values and findings."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple
from unicodedata import combining

import numpy as np

from stylodist.audit.findings import NAMED, Detail, Finding
from stylodist.audit.spelling import Rule, Spellings, sides_of
from stylodist.corpus.text import Text
from stylodist.counting.cleaning import ANOTHER_EDITION, Cleaning
from stylodist.counting.streams import Change
from stylodist.errors import counted, listing

EXAMPLES = 4  # Pairs of spellings in a message.
QUOTED = 90  # Characters of a passage in a message.
_LEFT_OUT = ("recurring passage", "quoted reply", "disclaimer", "signature", "running head")


class Editions(NamedTuple):
    """Two sets of texts whose spelling differs in more than can be folded."""

    sides: np.ndarray  # For each text: 0, 1, or −1 if it has too few telling words.
    examples: list[tuple[str, str]]  # A word as side 0 spells it, and as side 1 does.


def editions_of(texts: int, cleaning: Cleaning, changes: Sequence[Change]) -> Editions | None:
    """Each text's edition, if they differ.

    Where a known corpus is all of one edition, that is side 0, and only other texts can be on 1.
    """
    if markers := cleaning.get("markers"):
        uses = np.zeros((texts, 2))
        for change in changes:
            if change.kind.startswith("side "):
                uses[change.text, int(change.kind[-1])] = change.words
        examples = [(first, second) for first, second in markers["twins"]]
        return Editions(sides_of(markers, uses), examples)
    strangers = [change for change in changes if change.kind == ANOTHER_EDITION]
    if not strangers:
        return None
    sides = np.isin(np.arange(texts), [change.text for change in strangers]).astype(np.int64)
    pairs = (pair.partition("/") for pair in strangers[0].shown.split(", "))
    return Editions(sides, [(known, own) for own, _, known in pairs])


def edition_findings(texts: Sequence[Text], editions: Editions | None) -> Iterator[Finding]:
    if editions is None:
        return
    pairs = editions.examples[:EXAMPLES]
    sides = []
    details = []
    for side in (0, 1):
        spellings = ", ".join(pair[side] for pair in pairs)
        own = editions.sides == side
        if own.any():
            sides.append(f"{spellings} in {_whose(texts, own)}")
        details += [Detail(texts[n].id, f"edition {side + 1}: {spellings}") for n in _where(own)]
    details += [Detail(texts[n].id, "edition unclear") for n in _where(editions.sides < 0)]
    if len(sides) == 1:
        sides.append(f"not {', '.join(pair[int(editions.sides.max() < 1)] for pair in pairs)}")
    yield Finding(
        "editions",
        f"The texts are from two editions, which spell differently: {'; but '.join(sides)}. They"
        " differ in too much to be folded, so a text will resemble its edition more than its"
        " author. Use texts in one spelling.",
        details,
    )


def spelling_findings(
    texts: Sequence[Text], spellings: Spellings, units: np.ndarray
) -> Iterator[Finding]:
    """The rules that were folded, and those that were only seen."""
    if folded := [*spellings.letter_rules, *spellings.word_rules]:
        smaller = _smaller_side(folded[0], units)
        yield Finding(
            "spelling",
            f"The texts differ in spelling, so these were counted as one: {_named(folded)}. The"
            f" first sets apart {_whose(texts, smaller)}. --spelling keep counts them apart.",
            [detail for rule in folded for detail in _rule_details(texts, rule, units)],
        )
    light = spellings.light_rules
    if light and not spellings.markers:
        yield Finding(
            "variant-spelling",
            f"Some words are spelt in two ways: {_named(light)}. The first sets apart"
            f" {_whose(texts, _smaller_side(light[0], units))}. They are few, and may be the"
            " authors' own, so they were counted apart.",
            [detail for rule in light for detail in _rule_details(texts, rule, units)],
        )


def change_findings(texts: Sequence[Text], changes: Sequence[Change]) -> Iterator[Finding]:
    """What was left out, joined or respelt in single texts."""
    by_kind: dict[str, list[Change]] = defaultdict(list)
    for change in changes:
        by_kind[change.kind].append(change)
    if left_out := [change for kind in _LEFT_OUT for change in by_kind[kind]]:
        yield _boilerplate(texts, left_out)
    if respelt := by_kind["respelt"]:
        names = listing((texts[change.text].id for change in respelt), NAMED)
        yield Finding(
            "spelling",
            f"Respelt as the known texts spell ({listing(respelt[0].shown.split(', '), EXAMPLES)}):"
            f" {names}. --spelling keep counts the words as they stand.",
            [Detail(texts[c.text].id, f"{counted(c.words, 'word')}: {c.shown}") for c in respelt],
        )
    if broken := sorted(by_kind["broken words"], key=lambda change: -change.words):
        total = sum(change.words for change in broken)
        yield Finding(
            "broken-words",
            f"Joined {counted(total, 'word')} that a line's end had broken, such as"
            f" “{broken[0].shown}”, in {listing((texts[c.text].id for c in broken), NAMED)}.",
            [Detail(texts[c.text].id, f"{c.words:,} joined, such as {c.shown}") for c in broken],
        )


def _boilerplate(texts: Sequence[Text], changes: Sequence[Change]) -> Finding:
    sorts: dict[tuple[str, str], list[Change]] = defaultdict(list)
    for change in changes:
        sorts[change.kind, change.shown if change.kind == _LEFT_OUT[0] else ""].append(change)
    parts = []
    for (kind, passage), own in sorted(sorts.items(), key=lambda s: -sum(c.words for c in s[1])):
        shown = own[0].shown if len(own[0].shown) <= QUOTED else f"{own[0].shown[:QUOTED]}…"
        what = f"“{shown}”" if passage else f"a {kind}, such as “{shown}”,"
        parts.append(f"{what} in {counted(len({change.text for change in own}), 'text')}")
    words = Counter[tuple[int, str, str]]()
    for change in changes:
        shown = change.shown.strip("0123456789 ") if change.kind == "running head" else change.shown
        words[change.text, change.kind, shown] += change.words
    return Finding(
        "boilerplate",
        f"Left out {counted(words.total(), 'word')} of boilerplate: {listing(parts, 3)}. It would"
        " pass for style, and tie unrelated texts together. --boilerplate keep counts it.",
        [
            Detail(texts[text].id, f"{kind}, {counted(count, 'word')}: {shown}")
            for (text, kind, shown), count in sorted(words.items())
        ],
    )


def _named(rules: Sequence[Rule]) -> str:
    return listing((_name(rule) for rule in rules), EXAMPLES)


def _name(rule: Rule) -> str:
    # A dotted circle carries an accent that stands alone.
    old, new = ("◌" + side if side and combining(side[0]) else side for side in rule.edit)
    letters = f"{new} and {old}" if new else f"with {old} and without"
    return f"{letters} ({', '.join(f'{second}/{first}' for first, second in rule.pairs[:3])})"


def _smaller_side(rule: Rule, units: np.ndarray) -> np.ndarray:
    sides = rule.sides[units]
    return np.asarray(min(sides > 0, sides < 0, key=np.count_nonzero))


def _rule_details(texts: Sequence[Text], rule: Rule, units: np.ndarray) -> Iterator[Detail]:
    for side, sign in enumerate((1, -1)):
        spellings = ", ".join(pair[side] for pair in rule.pairs[:EXAMPLES])
        for text in _where(rule.sides[units] == sign):
            yield Detail(texts[text].id, f"spells {spellings}")


def _where(flags: np.ndarray) -> list[int]:
    return list(np.flatnonzero(flags).tolist())


def _whose(texts: Sequence[Text], chosen: np.ndarray) -> str:
    """Some texts, by their authors: "Ann (3 of 3 texts), Bob (1 of 4 texts)"."""
    everyone = Counter(text.author for text in texts)
    authors = Counter(texts[number].author for number in _where(chosen))
    nameless = [texts[number].id for number in _where(chosen) if not texts[number].author]
    named = [f"{name} ({n} of {everyone[name]} texts)" for name, n in authors.most_common() if name]
    return listing([*named, *nameless], NAMED)
