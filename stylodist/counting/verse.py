"""The metre, feet and stanza of Russian verse."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from functools import cache
from itertools import groupby
from threading import Lock
from typing import Any, NamedTuple

import numpy as np

from stylodist.counting.typography import plain

METRES = {  # The syllables in a foot, and which of them is strong.
    "iamb": (2, 1),
    "trochee": (2, 0),
    "dactyl": (3, 0),
    "amphibrach": (3, 1),
    "anapaest": (3, 2),
}
FIT = 0.85  # The least share of stresses on strong syllables in a classical metre.
RUN = 20  # So many stresses together, of which under half fit, are a passage in another metre.
_NAMES = {
    "iamb": ("iamb", "я"),
    "trochee": ("troch", "х"),
    "dactyl": ("dactyl", "дактиль"),
    "amphibrach": ("amphibrach", "аф", "амф"),
    "anapaest": ("anapaest", "anapest", "ан"),
}
STANZAS = {2: "couplet", 3: "tercet", 4: "quatrain", 5: "quintain", 6: "sestet", 8: "octave"}
_WORD = re.compile(r"[а-я]+")
_VOWEL = re.compile(r"[аеиоуыэюяё]")
# These lose their stress in verse as readily as a word of one syllable does.
_WEAK = frozenset(
    "его ее ему она они оно меня тебя себя тебе себе моя мое мои моей моих мою твоя твое твои"  # noqa: SIM905
    " твоей твоих твою своей своих свою свои свое уже или если чтобы перед через между когда"
    " это эта этот эти этой было были была".split()
)
_ALONE = Lock()  # A worker's threads share one stress model.

Stresses = Mapping[str, int]  # The stressed syllable of each word whose stress is not in doubt.


class Form(NamedTuple):
    metre: str
    feet: str  # The usual number in a line; empty outside the classical metres.
    stanza: str


def scan(poems: Sequence[str]) -> list[Form]:
    lines = [_lines(poem) for poem in poems]
    with _ALONE:
        stresses = _stresses({word for poem in lines for line in poem for word in line})
    return [
        Form(*metre_of(own, stresses), stanza_of(poem))
        for own, poem in zip(lines, poems, strict=True)
    ]


def stated(metadata: Mapping[str, str]) -> dict[str, str]:
    """What metadata says of the form. A metre may be written iamb, iamb_4, ямб or Я4ж."""
    form = {name: metadata[name].lower() for name in ("feet", "stanza") if metadata.get(name)}
    if label := (metadata.get("metre") or metadata.get("meter") or "").lower():
        name, feet = re.findall(r"([^\W\d_]*)[\W_]*(\d*)", label)[0]
        known = (m for m, starts in _NAMES.items() if name.startswith(starts))
        metre = next(known, "dactyl" if name in ("д", "дв") else "other")
        form = {"metre": metre, "feet": feet if metre != "other" else ""} | form
    return form


def metre_of(lines: Sequence[Sequence[str]], stresses: Stresses) -> tuple[str, str]:
    """The polysyllables' stresses vote, since a word of one syllable may stand anywhere."""
    votes, ends = [], []
    for line in lines:
        place, last = 0, None
        for word in line:
            if syllables := len(_VOWEL.findall(word)):
                known = syllables > 1 and word in stresses
                last = place + (stresses[word] if known else syllables - 1)
                votes += [last] * (known and word not in _WEAK)
                place += syllables
        ends += [] if last is None else [last]
    places = np.array(votes)
    fits = {name: places % foot == strong for name, (foot, strong) in METRES.items()}
    fits["anapaest"] |= places == 0  # Its lines often open with a stress.
    metre = max(fits, key=lambda name: fits[name].sum())
    # A stress may be misjudged in any poem, which matters only in a short one.
    if not votes or fits[metre].sum() + 0.5 < FIT * len(votes):
        return "other", ""
    if len(votes) > RUN and np.convolve(fits[metre], np.ones(RUN), "valid").min() < RUN / 2:
        return "other", ""
    foot, strong = METRES[metre]
    return metre, str(Counter((end - strong) // foot + 1 for end in ends).most_common(1)[0][0])


def stanza_of(poem: str) -> str:
    filled = [any(map(str.isalpha, line)) for line in plain(poem).split("\n")]
    sizes = [len(list(run)) for is_verse, run in groupby(filled) if is_verse]
    sizes = sizes[1:] if sizes[:1] == [1] and len(sizes) > 1 else sizes  # A title.
    if sizes in ([4, 4, 3, 3], [8, 6], [4, 4, 6], [4, 4, 4, 2]):
        return "sonnet"
    usual, count = Counter(sizes or [0]).most_common(1)[0]
    if len(sizes) < 2 or usual == 1:
        return "unbroken"
    return STANZAS.get(usual, f"{usual}-line") if count >= 0.8 * len(sizes) else "free"


def _lines(poem: str) -> list[list[str]]:
    """A line with foreign words is left out, since its syllables cannot be counted."""
    lines = plain(poem).replace("\u0301", "").lower().split("\n")
    return [_WORD.findall(line) for line in lines if not re.search("[a-z]", line)]


def _stresses(words: Collection[str]) -> Stresses:
    """Each word is asked once, out of context. Homographs are in doubt, so they have no vote."""
    asked = sorted(word for word in words if len(_VOWEL.findall(word)) > 1 and len(word) < 40)
    if not asked:
        return {}
    accentor, found = _accentor(), {}
    asked = [word for word in asked if word not in accentor.homosolver.homodict]
    for start in range(0, len(asked), 500):
        some = asked[start : start + 500]
        for word, marked in zip(some, accentor.accentor(" ".join(some)).split(), strict=True):
            if marked.count("+") == 1:
                found[word] = len(_VOWEL.findall(marked.partition("+")[0]))
    return found


@cache
def _accentor() -> Any:
    from silero_stress import load_accentor

    return load_accentor()
