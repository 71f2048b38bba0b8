"""Respelling texts: by the rules learnt from a corpus, and towards that corpus's own words."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from math import log, log1p
from statistics import fmean
from typing import NamedTuple, TypedDict

import numpy as np

from stylodist.counting.twins import ENDING, Edit, edited, is_old_twin, twins_between

COMMON_WORDS = 3000  # Twins are sought among so many of the most frequent words.
LEAST_PAIRS = 4  # Fewer pairs with one edit are met by chance.
LEAST_OLD_PAIRS = 2  # For u and v, or i and j.
LEAST_WEIGHT = 0.003  # The share of words that a rule must touch. Colour and color reach a third.
LEAST_OWN_WEIGHT = 0.01  # The same in one text, which has less to show.
HEAVY = 0.03  # No chance words make such a share of a text.
STRAY = 0.05  # Up to this share of a word's uses may be in the spelling of the other side.
EDITION_RULES = 3  # Editions that differ in so many rules differ in more than can be listed.
EDITION_WEIGHT = 0.01  # The share of words that their twins make, beside the weightiest rule's.
# The same in one text, beside a corpus. Plays in folio spelling against modern ones, and the
# reverse, had .0043 to .045. Of 37 novels, one in dialect had .0033, and the next .0003.
OWN_EDITION_WEIGHT = 0.004
WELL_KNOWN = 10  # Uses in the corpus. A rarer word is often missing from a text by chance.
EXAMPLES = 12
LACKING = 0.0005  # A letter in fewer of a corpus's words is not one of its own.
_LONGEST_CHAIN = 4  # Edits in one word, as from uiuaue to vivave.
_LEAST_GAIN = log(5)  # An unknown word is respelt if its trigrams become five times as common.
_MOST_FORMS = 200  # Tried for one word.


class Fold(TypedDict):
    """Letters that are counted as others, in every word."""

    old: str
    new: str
    final: bool  # Whether only at the end of a word.


class OwnSpelling(NamedTuple):
    """How one text's spelling differs from a corpus's."""

    words: dict[str, str]  # Its words, and the corpus's spelling of each.
    examples: list[tuple[str, str]]
    is_another_edition: bool  # Whether it differs by more than a few rules.


def with_folds(text: str, folds: Iterable[Fold]) -> str:
    """A text or word with the folds made, in small letters and in capitals."""
    for fold in folds:
        cased = {fold["old"].upper(): fold["new"].capitalize(), fold["old"]: fold["new"]}
        for old, new in cased.items():
            if not fold["new"] or fold["final"]:  # A word must not vanish: it has a place.
                end = r"(?![^\W\d_])" if fold["final"] else ""
                text = re.sub(rf"{re.escape(old)}(?<=[^\W\d_].){end}", new, text)
            else:
                text = text.replace(old, new)
    return text


def with_words(content: str, spans: np.ndarray, words: Sequence[str]) -> str:
    """The text with another word in each span, in the case of the word that was there."""
    pieces = []
    done = 0
    for (start, stop), word in zip(spans.tolist(), words, strict=True):
        old = content[start:stop]
        if old.isupper() and len(old) > 1:
            word = word.upper()
        elif old[0].isupper():
            word = word.capitalize()
        pieces += [content[done:start], word.replace("'", "’") if "’" in old else word]
        done = stop
    return "".join([*pieces, content[done:]])


class _Twin(NamedTuple):
    usual: str  # The corpus's spelling.
    in_ending: bool


class Lexicon:
    """A known corpus's words with their counts, against which one text's spelling is judged."""

    def __init__(self, counts: Mapping[str, int], words: Sequence[str] = ()) -> None:
        """`words` are all that the texts to be judged have."""
        self.counts = counts
        self.total = max(sum(counts.values()), 1)
        common = sorted(counts, key=lambda word: (-counts[word], word))[:COMMON_WORDS]
        self.letters: Counter[str] = Counter()
        for word in common:
            for letter in set(word):
                self.letters[letter] += counts[word]
        # For each word that the corpus all but lacks, the common ones that are one edit from it.
        self._twins: dict[str, list[tuple[Edit, _Twin]]] = defaultdict(list)
        if not words:
            return
        twins = twins_between(words, common)
        own_counts = np.array([counts.get(word, 0) for word in words])[twins.words]
        stray = own_counts <= STRAY * np.array([counts[word] for word in common])[twins.others]
        for word, other, after, edit in zip(*(c[stray].tolist() for c in twins[:4]), strict=True):
            twin = _Twin(common[other], after < ENDING)
            self._twins[words[word]].append((twins.distinct_edits[edit], twin))

    def spelling_of(self, text: Mapping[str, int]) -> OwnSpelling:
        """How a text, given as counts, spells words that the corpus has."""
        size = sum(text.values())
        by_edit: dict[Edit, dict[str, _Twin]] = defaultdict(dict)
        for word, count in text.items():
            for edit, twin in self._twins.get(word, ()):
                # The text mostly lacks the usual form, and has this one about as often instead.
                expected = self._expected(twin, size)
                is_steady = count <= 4 * expected + 2
                if is_steady and 2 * text.get(twin.usual, 0) <= min(count, expected):
                    by_edit[edit][word] = twin
        # The commonest pair is left out of a rule's weight: it may be a hero's name.
        weights = {
            edit: sum(sorted(text[word] for word in twins)[:-1]) / size
            for edit, twins in by_edit.items()
            if len(twins) >= (LEAST_OLD_PAIRS if is_old_twin(edit) else LEAST_PAIRS)
        }
        rules = []
        explained: set[str] = set()
        for edit in sorted(weights, key=lambda edit: (-len(by_edit[edit]), edit)):
            twins = by_edit[edit]
            is_new = 2 * len(explained.intersection(twins)) < len(twins)  # Þat is not also hat.
            if is_new and self._is_spelling(edit, twins, weights[edit], size):
                rules.append(edit)
                explained.update(twins)
        # A word that the text uses no more than the corpus does is not another in disguise.
        unusual = (w for w in text if text[w] * self.total > 2 * self.counts.get(w, 0) * size)
        respelt = ((word, self.respelt(word, rules)) for word in unusual) if rules else ()
        words = {word: new for word, new in respelt if new != word}
        strange = self._of_another_edition(by_edit, explained, text, size)
        pairs = strange or {word: new for word, new in words.items() if new in self.counts}
        examples = sorted(pairs.items(), key=lambda pair: (-text[pair[0]], pair))[:EXAMPLES]
        return OwnSpelling(words, examples or list(words.items())[:EXAMPLES], bool(strange))

    def _expected(self, twin: _Twin, size: int) -> float:
        """How often a text of this size would use the corpus's spelling."""
        return self.counts[twin.usual] * size / self.total

    def _of_another_edition(
        self,
        by_edit: Mapping[Edit, Mapping[str, _Twin]],
        explained: set[str],
        text: Mapping[str, int],
        size: int,
    ) -> dict[str, str]:
        """The words that the rules leave, with their twins, if they are many and varied."""
        weights = []
        inner_rules = 0
        replaced: dict[str, tuple[float, str]] = {}  # For each missed word: how often, and by what.
        for twins in by_edit.values():
            missed = {
                twin: (min(text[word], self._expected(twin, size)), word)
                for word, twin in twins.items()
                if word not in self.counts
                and word not in explained
                and self.counts[twin.usual] >= WELL_KNOWN
                and 1 <= self._expected(twin, size) <= 4 * text[word]
            }
            if len(missed) >= LEAST_PAIRS - 1:
                weights.append(sum(uses for uses, _ in missed.values()))
                inner_rules += sum(not twin.in_ending for twin in missed) > 1
                for twin, replacement in missed.items():
                    replaced[twin.usual] = max(replacement, replaced.get(twin.usual, replacement))
        rest = sum(uses for uses, _ in replaced.values())
        if not explained:  # One kind alone may be grammar.
            rest -= max(weights, default=0)
        if len(weights) < EDITION_RULES or inner_rules < 2 or rest < OWN_EDITION_WEIGHT * size:
            return {}
        return {word: usual for usual, (_, word) in replaced.items()}

    def _lacks(self, letter: str) -> bool:
        return len(letter) == 1 and self.letters[letter] < LACKING * self.total

    def _is_spelling(
        self, edit: Edit, twins: Mapping[str, _Twin], weight: float, size: int
    ) -> bool:
        """Whether an edit is the text's rule, and not new words or other forms of known ones."""
        if is_old_twin(edit):
            return weight >= LEAST_WEIGHT
        # Only a word that the text would be expected to use shows anything by its absence.
        missed = [twin for twin in twins.values() if self._expected(twin, size) >= 1]
        if self._lacks(edit.old):
            return weight >= LEAST_WEIGHT and (len(missed) >= LEAST_OLD_PAIRS or weight >= HEAVY)
        inside = [twin for twin in missed if not twin.in_ending]
        return weight >= LEAST_OWN_WEIGHT and len(missed) >= LEAST_PAIRS and len(inside) > 1

    def respelt(self, word: str, rules: Sequence[Edit]) -> str:
        """The corpus's commonest word that the rules make of this one; or else the likeliest."""
        forms = {word}
        newest = forms
        for _ in range(_LONGEST_CHAIN):
            newest = {
                new for form in newest for edit in rules for new in edited(form, edit)
            } - forms
            forms = forms | newest
            if len(forms) > _MOST_FORMS:
                break
        best = max(sorted(forms - {""}), key=lambda form: self.counts.get(form, 0))
        if self.counts.get(word, 0) <= STRAY * self.counts.get(best, 0) and best in self.counts:
            return best
        if word in self.counts:
            return word
        best = max(sorted(forms - {""}), key=self._familiarity)
        gain = (self._familiarity(best) - self._familiarity(word)) * len(word)
        return best if gain >= _LEAST_GAIN else word

    def _familiarity(self, word: str) -> float:
        """How like the corpus's words this is: the mean log count of its letter trigrams there."""
        return fmean(log1p(self._trigrams[trigram]) for trigram in _trigrams_of(word))

    @cached_property
    def _trigrams(self) -> Counter[str]:
        return Counter(trigram for word in self.counts for trigram in _trigrams_of(word))


def _trigrams_of(word: str) -> list[str]:
    padded = f" {word} "
    return [padded[start : start + 3] for start in range(len(word))]
