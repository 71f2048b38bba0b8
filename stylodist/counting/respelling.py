"""Respelling texts: by the rules learnt from a corpus, and towards that corpus's own words."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, TypedDict

import numpy as np

from stylodist.counting.twins import ENDING, Edit, edited, is_old_twin, twins_between

COMMON_WORDS = 3000  # Twins are sought among so many of the most frequent words.
LEAST_PAIRS = 4  # Fewer pairs with one edit are met by chance.
LEAST_OLD_PAIRS = 2  # For u and v, or i and j.
LEAST_WEIGHT = 0.003  # The share of words that a rule must touch. Colour and color reach a third.
LEAST_OWN_WEIGHT = 0.01  # The same in one text, which has less to show.
STRAY = 0.05  # Up to this share of a word's uses may be in the spelling of the other side.
ANOTHER_EDITION = 0.02  # The share of words in further rules, beyond which folding cures nothing.
LACKING = 0.0005  # A letter in fewer of a corpus's words is not one of its own.
_LONGEST_CHAIN = 4  # Edits in one word, as from uiuaue to vivave.
_MOST_FORMS = 200  # Tried for one word.


class Fold(TypedDict):
    """Letters that are counted as others, in every word."""

    old: str
    new: str
    final: bool  # Whether only at the end of a word.


class OwnSpelling(NamedTuple):
    """How one text's spelling differs from a corpus's."""

    words: dict[str, str]  # Its words, and the corpus's spelling of each.
    examples: dict[Edit, list[tuple[str, str]]]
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

    def __init__(self, counts: Mapping[str, int], words: Sequence[str]) -> None:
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
        twins = twins_between(words, common)
        own_counts = np.array([counts.get(word, 0) for word in words])[twins.words]
        stray = own_counts <= STRAY * np.array([counts[word] for word in common])[twins.others]
        for word, other, after, edit in zip(*(c[stray].tolist() for c in twins[:4]), strict=True):
            twin = _Twin(common[other], after < ENDING)
            self._twins[words[word]].append((twins.distinct_edits[edit], twin))

    def spelling_of(self, text: Mapping[str, int]) -> OwnSpelling:
        """The rules by which a text, given as counts, spells words that the corpus has."""
        size = sum(text.values())
        by_edit: dict[Edit, dict[str, _Twin]] = defaultdict(dict)
        for word, count in text.items():
            for edit, twin in self._twins.get(word, ()):
                usual = twin.usual
                expected = self.counts[usual] * size / self.total
                # The two spellings together are about as frequent as the word is in the corpus.
                if text.get(usual, 0) <= count / 2 and count <= 4 * expected + 2:
                    by_edit[edit][word] = twin
        weights = {
            edit: sum(text[word] for word in twins) / size
            for edit, twins in by_edit.items()
            if len(twins) >= (LEAST_OLD_PAIRS if is_old_twin(edit) else LEAST_PAIRS)
        }
        rules = [
            edit
            for edit in sorted(weights, key=lambda edit: (-weights[edit], edit))
            if self._is_spelling(edit, by_edit[edit], weights[edit], text)
        ]
        if not rules:
            return OwnSpelling({}, {}, is_another_edition=False)
        examples = {
            edit: sorted(
                ((word, twin.usual) for word, twin in by_edit[edit].items()),
                key=lambda pair: (-text[pair[0]], pair),
            )
            for edit in rules
        }
        words = {word: new for word in text if (new := self._respelt(word, rules)) != word}
        left = {word for edit in weights for word in by_edit[edit] if word not in words}
        common_left = [word for word in left if text[word] > 1]
        is_another = sum(text[word] for word in common_left) >= ANOTHER_EDITION * size
        return OwnSpelling(words, examples, is_another)

    def _lacks(self, letter: str) -> bool:
        return len(letter) == 1 and self.letters[letter] < LACKING * self.total

    def _is_spelling(
        self, edit: Edit, twins: Mapping[str, _Twin], weight: float, text: Mapping[str, int]
    ) -> bool:
        """Whether an edit is the text's rule, and not new words or other forms of known ones."""
        if is_old_twin(edit):
            return weight >= LEAST_WEIGHT
        # Only a word that the text would be expected to use shows anything by its absence.
        size = sum(text.values())
        missed = [twin for twin in twins.values() if self.counts[twin.usual] * size >= self.total]
        if self._lacks(edit.old):
            return weight >= LEAST_WEIGHT and len(missed) >= LEAST_OLD_PAIRS
        inside = [twin for twin in missed if not twin.in_ending]
        return weight >= LEAST_OWN_WEIGHT and len(missed) >= LEAST_PAIRS and len(inside) > 1

    def _respelt(self, word: str, rules: Sequence[Edit]) -> str:
        """The corpus's most frequent word that the rules can make of this one."""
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
        for edit in rules:
            if self._lacks(edit.old) and edit.new:
                word = word.replace(*edit)
        return word
