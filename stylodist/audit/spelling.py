"""Twin spellings that split a corpus's texts, found from the corpus itself in any language.

Twins are frequent words one edit apart, of which a text uses nearly only one, and whose sum is
steady. One such pair may be chance (door and moor). A rule is an edit whose pairs split the
texts in the same way.
"""

from collections.abc import Sequence
from math import sqrt
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import xlogy

from stylodist.counting.cleaning import Markers
from stylodist.counting.respelling import (
    EDITION_RULES,
    EDITION_WEIGHT,
    LEAST_OLD_PAIRS,
    LEAST_PAIRS,
    LEAST_WEIGHT,
    STRAY,
    Fold,
    Lexicon,
    with_folds,
)
from stylodist.counting.twins import ENDING, Edit, is_old_twin, twins_between

OVERLAP = 0.5  # Of the rarer twin's uses, at most this share are matched by the other in a text.
OWN_SHARE = 0.5  # On its own side, a spelling has at least this share of the word's uses.
STEADY = 3.0  # A word's rate differs between the sides by at most this factor.
G_TEST = 10.0  # The likelihood-ratio statistic that a pair must reach: p is about .002.
G_WEAK = 3.84  # The same at p = .05, where there is other evidence.
MISSING = 15  # Uses of a letter that would be expected in the texts that lack it.
ABSENT = 0.05  # A letter is absent from a side that has it at this share of the other's rate.
MAKES_UP = 2.0  # There, most twins without the letter are at least so many times as frequent.
OLD_COVERAGE = 0.3  # The share of words with v or j whose twins must be seen, for less evidence.
PURE_PAIRS = 20  # So many endings that one side never uses are spelling, and not tense or gender.
PURE_EXPECTED = 10  # The uses that each would have had there.
PURE_SHARE = 0.25  # Of the rule's pairs.
ONE_WAY = 3  # Chance pairs fall either way; a rule's fall one way at least so many times as often.
MOSTLY = 0.8  # The share of a rule's pairs that show it to hold only at a word's end.
LEAST_SEEN = 0.2  # A letter's rule is credited with no more words than its twins are this share of.
EDITION_OWN_SHARE = 0.15  # Old printers mixed their spellings.
_ROUNDS = 3
_CELLS = 2**17  # Counts compared at once, which fit a core's cache.


class WordCounts(NamedTuple):
    """The frequent words in each unit: a text, or a run of one author's short texts."""

    words: list[str]
    counts: np.ndarray  # Words × units.
    sizes: np.ndarray  # All the words of each unit.

    def folded(self, folds: Sequence[Fold]) -> "WordCounts":
        """The same, with the words that the folds make equal added up."""
        rows: dict[str, int] = {}
        merged = [rows.setdefault(with_folds(word, folds), len(rows)) for word in self.words]
        counts = np.zeros((len(rows), len(self.sizes)), self.counts.dtype)
        np.add.at(counts, merged, self.counts)
        return WordCounts(list(rows), counts, self.sizes)


class Rule(NamedTuple):
    """An edit whose twins split the texts."""

    edit: Edit
    pairs: list[tuple[str, str]]  # As side 1 spells them and as side −1 does; commonest first.
    sides: np.ndarray  # For each unit: 1 for the old letters, −1 for the new, 0 if unclear.
    weight: float  # The share of words that it touches.
    fold: Fold | None  # If it holds for a letter in every word.
    may_be_grammar: bool


class Spellings(NamedTuple):
    letter_rules: list[Rule]  # Folded in every word.
    word_rules: list[Rule]  # Folded in the words that show them.
    light_rules: list[Rule]  # Too rare to matter, and perhaps the authors' own: left as they are.
    markers: Markers | None  # If the editions differ beyond that.

    @property
    def folds(self) -> list[Fold]:
        return [rule.fold for rule in self.letter_rules if rule.fold]


NO_SPELLINGS = Spellings([], [], [], None)


class _Candidates(NamedTuple):
    """The pairs of one edit that seldom meet in a text."""

    edit: Edit
    old: np.ndarray  # Each pair's word with the old letters.
    new: np.ndarray
    in_ending: np.ndarray
    final: np.ndarray
    is_patchy: bool  # Whether some texts lack its letter altogether.


def find_spellings(table: WordCounts) -> Spellings:
    """The rules by which the texts' spelling differs, and what to do about each."""
    letter_rules: list[Rule] = []
    for round_number in range(_ROUNDS + 1):  # Uiuere and uivere meet only once v is folded.
        candidates = _candidates(table)
        rules = [rule for each in candidates if (rule := _rule(table, each))]
        rules.sort(key=lambda rule: (-rule.weight, -len(rule.pairs), rule.edit))
        folding = _independent_folds(rules)
        if not folding or round_number == _ROUNDS:
            break
        letter_rules += folding
        table = table.folded([rule.fold for rule in folding if rule.fold])
    spelt = [rule for rule in rules if not rule.may_be_grammar]
    return Spellings(
        letter_rules,
        [rule for rule in spelt if rule.weight >= LEAST_WEIGHT],
        [rule for rule in spelt if rule.weight < LEAST_WEIGHT],
        _markers(table, candidates, spelt),
    )


def _independent_folds(rules: Sequence[Rule]) -> list[Rule]:
    """The weighty rules for whole letters. Of two for one letter, the better attested."""
    folding = []
    letters: set[str] = set()
    for rule in sorted(rules, key=lambda rule: -len(rule.pairs)):
        if rule.fold and rule.weight >= LEAST_WEIGHT and rule.fold["old"] not in letters:
            folding.append(rule)
            letters.update(rule.edit)
    return folding


def twins_of(rule: Rule, by_side: WordCounts) -> dict[str, str]:
    """For a rule that holds only in some words: each such word, as the larger side spells it.

    `by_side` has all the words, counted on the side of the old letters and on that of the new.
    """
    smaller = int(by_side.sizes[0] > by_side.sizes[1])
    larger = 1 - smaller
    edit = Edit(rule.edit[smaller], rule.edit[larger])
    rows = list(zip(by_side.words, by_side.counts.tolist(), strict=True))
    lexicon = Lexicon({word: counts[larger] for word, counts in rows if counts[larger]})
    peculiar = (word for word, counts in rows if counts[smaller] and not counts[larger])
    twins = {word: lexicon.respelt(word, [edit]) for word in peculiar if edit.old in word}
    twins |= {pair[smaller]: pair[larger] for pair in rule.pairs}
    return {word: twin for word, twin in twins.items() if word != twin}


def sides_of(markers: Markers, uses: np.ndarray) -> np.ndarray:
    """Each text's side, from its uses of either side's spellings; −1 where they are too few."""
    total = uses.sum(axis=1)
    expected = total * markers["threshold"]
    deviance = _g_statistic(uses, np.c_[total - expected, expected])
    sides = (uses[:, 1] > expected).astype(np.int64)
    return np.where(deviance >= G_WEAK, sides, -1)


def _patchy_letters(table: WordCounts) -> set[str]:
    """The letters that some units lack, far more than chance would have it."""
    letters = np.array(table.words)[:, None].view("U1")
    alphabet, numbers = np.unique(letters, return_inverse=True)
    holds = sparse.csr_array(
        (np.ones(letters.size), (numbers.ravel(), np.arange(len(letters)).repeat(letters.shape[1])))
    )
    uses = holds[alphabet != ""] @ table.counts
    expected = np.outer(uses.sum(axis=1), table.sizes / table.sizes.sum())
    missing = (expected * (uses == 0)).sum(axis=1)
    by_chance = (expected * np.exp(-expected)).sum(axis=1)
    return set(alphabet[alphabet != ""][missing > STEADY * by_chance + MISSING].tolist())


def _candidates(table: WordCounts) -> list[_Candidates]:
    patchy = _patchy_letters(table)
    twins = twins_between(table.words)
    least = np.array([_least_pairs(edit) for edit in twins.distinct_edits], np.int64)
    totals = table.counts.sum(axis=1)
    old_totals = totals[twins.words]
    new_totals = totals[twins.others]
    rarer = np.minimum(old_totals, new_totals)
    # Words that are too rare to meet in a text show nothing by not meeting.
    shares = table.sizes / table.sizes.sum()
    chosen = (old_totals * (shares @ shares) * new_totals >= 2) & (rarer >= 2)
    is_patchy = np.array([not patchy.isdisjoint(edit) for edit in twins.distinct_edits], bool)
    chosen |= (is_patchy | (least == LEAST_OLD_PAIRS))[twins.edits]
    chosen &= (np.bincount(twins.edits, chosen, len(least)) >= least)[twins.edits]
    pairs = np.flatnonzero(chosen)
    for some in np.array_split(pairs, 1 + len(pairs) * len(shares) // _CELLS):
        overlaps = np.minimum(table.counts[twins.words[some]], table.counts[twins.others[some]])
        chosen[some] = overlaps.sum(axis=1) <= OVERLAP * rarer[some]
    found = []
    for edit in np.flatnonzero(np.bincount(twins.edits, chosen, len(least)) >= least).tolist():
        own = chosen & (twins.edits == edit)
        after = twins.letters_after[own]
        found.append(
            _Candidates(
                twins.distinct_edits[edit],
                twins.words[own],
                twins.others[own],
                in_ending=after < ENDING,
                final=after == 0,
                is_patchy=is_patchy[edit],
            )
        )
    return found


def _least_pairs(edit: Edit) -> int:
    return LEAST_OLD_PAIRS if is_old_twin(edit) else LEAST_PAIRS


def _rule(table: WordCounts, candidates: _Candidates) -> Rule | None:
    """The edit as a rule, if enough of its pairs split the texts as the rest of them do."""
    edit = candidates.edit
    old = table.counts[candidates.old]
    new = table.counts[candidates.new]
    votes = np.sign(old - new)  # One for each pair, so that no frequent word decides alone.
    uses = _uses_by_side(old, new, np.sign(votes.sum(axis=0) - votes), table.sizes)
    # Weak evidence from each pair is enough for a rule that shows in its letter too.
    for least_g in _thresholds(candidates):
        direction = _direction(uses, OWN_SHARE, least_g)
        if is_old_twin(edit):
            agree = direction != 0  # Early print has both haue and vp.
            covered = agree.sum() >= LEAST_OLD_PAIRS and (
                old[agree].sum() >= OLD_COVERAGE * _uses_of(table, edit.old).sum()
            )
            enough = covered or (least_g == G_TEST and agree.sum() >= LEAST_PAIRS)
        else:
            agree = direction > 0
            enough = agree.sum() >= max(LEAST_PAIRS, ONE_WAY * (direction < 0).sum())
        sides = np.sign((votes * direction[:, None])[agree].sum(axis=0))
        if not enough or not (sides > 0).any() or not (sides < 0).any():
            continue
        final = bool(candidates.final[agree].mean() >= MOSTLY)
        fold = _fold(table, edit, _uses_by_side(old, new, sides, table.sizes), sides, final)
        if fold or least_g == G_TEST:
            break
    else:
        return None
    totals = (old + new).sum(axis=1)
    order = [pair for pair in np.argsort(-totals, kind="stable") if agree[pair]]
    twins = np.c_[candidates.old, candidates.new]
    twins[direction < 0] = twins[direction < 0, ::-1]
    pairs = [(table.words[first], table.words[second]) for first, second in twins[order]]
    weight = totals[agree].sum() / table.sizes.sum()
    if fold:
        letter_uses = _uses_of(table, fold["old"])
        rates = [letter_uses[sides == s].sum() / table.sizes[sides == s].sum() for s in (1, -1)]
        weight = min(max(rates), weight / LEAST_SEEN)
    in_endings = candidates.in_ending[agree].mean() > 1 / 2
    may_be_grammar = in_endings and not fold and not _is_pure(uses.counts[agree])
    return Rule(edit, pairs, sides, float(weight), fold, bool(may_be_grammar))


def _thresholds(candidates: _Candidates) -> tuple[float, ...]:
    if is_old_twin(candidates.edit):
        return 0, G_TEST
    return (G_WEAK, G_TEST) if candidates.is_patchy else (G_TEST,)


def _is_pure(counts: np.ndarray) -> bool:
    """Whether many pairs never cross sides. Dialogue brings every tense and gender into a text."""
    own = counts[:, [0, 1], [0, 1]].min(axis=1)
    crossing = counts[:, [0, 1], [1, 0]].max(axis=1)
    pure = np.count_nonzero((own >= PURE_EXPECTED) & (crossing == 0))
    return bool(pure >= max(PURE_PAIRS, PURE_SHARE * len(counts)))


class _Uses(NamedTuple):
    counts: np.ndarray  # Pairs × sides × spellings. The old letters' side and spelling are first.
    sizes: np.ndarray  # Pairs × sides: all the words there.


def _uses_by_side(old: np.ndarray, new: np.ndarray, sides: np.ndarray, sizes: np.ndarray) -> _Uses:
    on_side = np.stack([sides > 0, sides < 0], axis=-2)
    counts = [(spelling[:, None] * on_side).sum(axis=-1) for spelling in (old, new)]
    return _Uses(np.stack(counts, axis=-1), np.broadcast_to(on_side @ sizes, (len(old), 2)))


def _direction(uses: _Uses, own_share: float, least_g: float) -> np.ndarray:
    """For each pair: 1 if its spellings go with the sides, −1 if against them, and else 0."""
    by_side = uses.counts.sum(axis=2)
    total = np.maximum(by_side.sum(axis=1), 1)
    expected = by_side[:, :, None] * uses.counts.sum(axis=1)[:, None, :] / total[:, None, None]
    deviance = _g_statistic(uses.counts.reshape(-1, 4), expected.reshape(-1, 4))
    # Each side has about the uses that the other's rate foretells, give or take two.
    foretold = by_side[:, ::-1] * uses.sizes / np.maximum(uses.sizes[:, ::-1], 1)
    steady = (foretold <= STEADY * (by_side + 2)).all(axis=1) | (least_g == 0)
    shares = uses.counts / np.maximum(by_side, 1)[:, :, None]
    # Side × spelling: whether that spelling is usual on that side, and all but absent opposite.
    peculiar = (shares >= own_share) & (shares[:, ::-1] <= STRAY)
    if own_share >= OWN_SHARE and least_g:
        # Where a spelling is absent its twin makes up for it, as door does not for moor.
        rates = uses.counts / np.maximum(uses.sizes, 1)[:, :, None]
        peculiar &= rates[:, ::-1, ::-1] >= sqrt(MAKES_UP) * rates[:, :, ::-1]
    along = peculiar[:, 0, 0] | peculiar[:, 1, 1]
    against = peculiar[:, 0, 1] | peculiar[:, 1, 0]
    sound = (by_side > 0).all(axis=1) & steady & (deviance >= least_g)
    return np.where(sound, along.astype(np.int64) - against, 0)


def _g_statistic(observed: np.ndarray, expected: np.ndarray) -> np.ndarray:
    """The likelihood-ratio statistic of each row (Dunning 1993)."""
    return np.asarray(2 * (xlogy(observed, observed) - xlogy(observed, expected)).sum(axis=1))


def _uses_of(table: WordCounts, letter: str) -> np.ndarray:
    """For each unit, how many of its frequent words hold the letter."""
    return np.asarray(table.counts[[letter in word for word in table.words]].sum(axis=0))


def _fold(
    table: WordCounts, edit: Edit, uses: _Uses, sides: np.ndarray, final: bool
) -> Fold | None:
    """The rule as one for all words, if one side has the other letters in place of its letter."""
    if is_old_twin(edit):
        return Fold(old=edit.old, new=edit.new, final=False)
    for letter, other, own in ((edit.old, edit.new, 1), (edit.new, edit.old, -1)):
        if len(letter) == 1:
            letter_uses = _uses_of(table, letter)
            here = letter_uses[sides == own].sum() / table.sizes[sides == own].sum()
            there = letter_uses[sides == -own].sum() / table.sizes[sides == -own].sum()
            lacking = int(own > 0)  # The side without the letter, and the spelling without it.
            rates = uses.counts[:, :, lacking] / uses.sizes
            seen = rates[rates[:, lacking] > 0]
            makes_up = seen[:, lacking] >= MAKES_UP * seen[:, 1 - lacking]
            if there <= ABSENT * here and 2 * makes_up.sum() > len(seen):
                return Fold(old=letter, new=other, final=final and not other)
    return None


def _markers(
    table: WordCounts, candidates: Sequence[_Candidates], rules: Sequence[Rule]
) -> Markers | None:
    """The twins that tell two editions apart, if they are of too many kinds to be folded."""
    if not rules:
        return None
    first = np.concatenate([each.old for each in candidates])
    second = np.concatenate([each.new for each in candidates])
    edits = np.repeat(np.arange(len(candidates)), [len(each.old) for each in candidates])
    in_ending = np.concatenate([each.in_ending for each in candidates])
    old = table.counts[first]
    new = table.counts[second]
    sides = rules[0].sides
    for _ in range(_ROUNDS):
        uses = _uses_by_side(old, new, sides, table.sizes)
        direction = _direction(uses, EDITION_OWN_SHARE, G_TEST)
        pairs_of_edit = np.bincount(edits, direction != 0)
        agree = (direction != 0) & (pairs_of_edit[edits] >= LEAST_PAIRS)
        if not agree.any():
            return None
        twins = np.where(direction[:, None] > 0, np.c_[second, first], np.c_[first, second])[agree]
        marks = np.stack([table.counts[np.unique(own)].sum(axis=0) for own in twins.T], axis=1)
        threshold = _widest_gap(marks)
        sides = np.sign(marks[:, 1] - threshold * marks.sum(axis=1))
    totals = (old + new).sum(axis=1)
    weights = np.bincount(edits, totals * agree) / table.sizes.sum()
    inner_rules = (np.bincount(edits, agree & ~in_ending) >= LEAST_PAIRS).sum()
    if inner_rules < EDITION_RULES or weights.sum() - weights.max() < EDITION_WEIGHT:
        return None
    twins = twins[np.argsort(-table.counts.sum(axis=1)[twins].min(axis=1), kind="stable")]
    return Markers(twins=[[table.words[n] for n in pair] for pair in twins], threshold=threshold)


def _widest_gap(marks: np.ndarray) -> float:
    """The share of side 1's spellings that best parts the units: the widest gap in log odds."""
    total = marks.sum(axis=1)
    marks = marks[total >= np.median(total) / 4]
    # Half a per cent is added to either side, so that a few strays open no gap.
    smoothed = marks + 0.5 + 0.005 * marks.sum(axis=1, keepdims=True)
    odds = np.sort(np.log(smoothed[:, 1] / smoothed[:, 0]))
    widest = int(np.diff(odds).argmax()) if len(odds) > 1 else 0
    return float(1 / (1 + np.exp(-odds[widest : widest + 2].mean())))
