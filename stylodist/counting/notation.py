"""The names of feature families, such as `chars:2-4:lines`. Light, since settings import it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import combinations
from typing import NamedTuple

from stylodist.errors import StylodistError, unknown_name

LONGEST_GRAM = 12
SKELETON_WORDS = 200  # About as many as a language has function words.
_MARKED = ("marks", "lines", "printed")


class Unit(NamedTuple):
    needs: str = ""  # What must be done to a text, beyond finding its words.
    grams: bool = False  # Whether it comes in n-grams.
    variants: tuple[str, ...] = ()
    closed: bool = False  # Whether its features are a fixed list, kept even where none occurs.


UNITS = {
    "words": Unit(grams=True, variants=_MARKED),
    "chars": Unit(grams=True, variants=_MARKED),
    "masked": Unit("marked", grams=True, variants=("marks", "printed")),
    "skeleton": Unit(grams=True, variants=_MARKED),
    "typed": Unit("typed", grams=True),
    "shape": Unit("typed", grams=True),
    "punctuation": Unit("marked", closed=True),
    "function-words": Unit("tags", variants=("pronouns",)),
    "lemmas": Unit("tags", grams=True),
    "pos": Unit("tags", grams=True),
    "word-classes": Unit("tags", closed=True),
    "transitions": Unit("tags", closed=True),
    "relations": Unit("trees", grams=True),
    "verse": Unit("verse"),
}


@dataclass(frozen=True)
class Family:
    unit: str = "words"
    shortest: int = 1
    longest: int = 1
    variant: str = ""  # For function words, it may be the most letters that one has.
    kept: tuple[str, ...] = field(default=(), repr=False)
    """The words that a skeleton leaves unmasked. The known corpus chooses them."""

    @property
    def needs(self) -> str:
        """The layer that it is read from: none, marked, printed, typed, tags, trees or verse."""
        if self.variant in _MARKED:
            return "printed" if self.variant == "printed" else "marked"
        return "" if self.variant.isdigit() else UNITS[self.unit].needs

    @property
    def spelt(self) -> bool:
        return self.unit in ("chars", "masked", "typed", "shape")

    @property
    def per_word(self) -> int:
        """Roughly how many features a word of text gives."""
        return (self.longest - self.shortest + 1) * (6 if self.spelt else 1)

    def __str__(self) -> str:
        sizes = f"{self.shortest}" * (self.longest > 1)
        sizes += f"-{self.longest}" * (self.longest > self.shortest)
        return ":".join(filter(None, (self.unit, sizes, self.variant)))


def parse_family(text: str) -> Family:
    name, *parts = (part.strip() for part in text.lower().split(":"))
    if name not in UNITS:
        raise StylodistError(unknown_name("feature family", name, UNITS))
    unit, sizes = UNITS[name], re.fullmatch(r"(\d{1,3})(?:-(\d{1,3}))?", "".join(parts[:1]))
    if name == "function-words" and sizes and not sizes[2] and int(sizes[1]) and len(parts) == 1:
        return Family(name, variant=str(int(sizes[1])))
    shortest = longest = 1
    if sizes and unit.grams:
        shortest, longest, parts = int(sizes[1]), int(sizes[2] or sizes[1]), parts[1:]
    if not 1 <= shortest <= longest <= LONGEST_GRAM:
        raise StylodistError(f"n-gram sizes must run upwards, within 1 to {LONGEST_GRAM}.")
    if parts and (len(parts) > 1 or parts[0] not in unit.variants):
        stem = f"{name}:2-4" if unit.grams else name
        forms = dict.fromkeys([name, stem, *(f"{stem}:{variant}" for variant in unit.variants)])
        raise StylodistError(f"cannot read '{text}'. Write it like {' or '.join(forms)}.")
    return Family(name, shortest, longest, "".join(parts))


def parse_families(text: str) -> tuple[Family, ...]:
    """Families that are counted side by side: `words+punctuation`."""
    families = tuple(dict.fromkeys(parse_family(part) for part in re.split(r"[+,]", text)))
    for one, other in combinations(families, 2):
        low, high = max(one.shortest, other.shortest), min(one.longest, other.longest)
        if one.unit == other.unit and low <= high:
            raise StylodistError(f"{one} and {other} would count the same features twice.")
    return families


def name_of(families: Sequence[Family]) -> str:
    return "+".join(map(str, families))


def split_heading(heading: str) -> tuple[str, str]:
    """`words:the` to its unit and feature. The unit is empty if the heading names none."""
    unit, colon, name = heading.partition(":")
    return (unit, name) if colon and unit in UNITS else ("", heading)


def counts(family: Family, heading: str) -> bool:
    """Whether a feature with this heading can be one of the family's."""
    unit, name = split_heading(heading)
    size = len(name) if family.spelt else len(name.split(" "))
    fits = family.shortest <= size <= family.longest or not UNITS[family.unit].grams
    return unit in ("", family.unit) and fits
