"""One real case: pairs cut from a reference corpus at its lengths, and its own verdict."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from stylodist.audit.findings import Finding
from stylodist.corpus.pairs import Pair
from stylodist.corpus.text import Corpus
from stylodist.counting.layers import marked
from stylodist.counting.layers import printed as as_printed
from stylodist.counting.streams import tokenise
from stylodist.counting.tokenizers import Tokenizer, spaced
from stylodist.engine.annotating import read_contents
from stylodist.engine.auditing import audit, copies_in
from stylodist.engine.graph import task
from stylodist.engine.reading import tokenise_corpus
from stylodist.engine.session import Session
from stylodist.errors import StylodistError, listing
from stylodist.learn.pairs.comparing import grammar_evidence
from stylodist.studies.verify.settings import VerifySettings
from stylodist.studies.verify.trial import Trial

LONGEST, SHORTEST = (5000, 2500), 20  # Of a known and of a questioned passage, in words.
PAIRS, WORDS, PASSAGES = 600, 2_000_000, 8  # At most: calibration pairs, their words, the case's.
DECISIVE = 3  # A likelihood ratio within this factor of 1 is no answer.


class Case(NamedTuple):
    train: list[Pair]
    asked: list[Pair]  # Passages of the known and the questioned texts.
    lengths: tuple[int, int]
    works: int
    authors: int
    copied: bool
    findings: list[Finding]

    @property
    def independent(self) -> int:
        """A few authors say little of all the others, however many pairs are cut from them."""
        return min(self.works, self.authors**2)


def open_case(
    session: Session, settings: VerifySettings, known: Corpus, questioned: Corpus, reference: Corpus
) -> Case:
    sides = known, questioned, reference
    groups, unusable, copied, found = _copies(session, sides)
    authors = np.array([text.author for text in reference.texts])
    first, second, contents = (read_contents(session, side.texts, True) for side in sides)
    own, works = [_words(" ".join(side)) for side in (first, second)], list(map(_words, contents))
    for name, words in zip(("known", "questioned"), own, strict=True):
        if len(words) < SHORTEST:
            raise StylodistError(
                f"{name}: {SHORTEST} words are needed, and it has {len(words)}. In a script without"
                " spaces, a phrase between punctuation marks counts as one."
            )
    sizes = np.array(list(map(len, works))) * ~unusable
    table = pd.DataFrame({"author": authors, "group": groups, "size": sizes}).query("size > 0")
    lengths = _lengths(table, list(map(len, own)))
    train = list(_cut_pairs(table, works, lengths, settings))
    count = min(PASSAGES, max(-(-len(words) // n) for words, n in zip(own, lengths, strict=True)))
    passages = (_passages(words, n, count) for words, n in zip(own, lengths, strict=True))
    asked = [
        Pair(f"{n}", a, b, None, "the case")
        for n, (a, b) in enumerate(zip(*passages, strict=True), 1)
    ]
    used = table[table["size"] >= min(lengths)]
    return Case(train, asked, lengths, used.group.nunique(), used.author.nunique(), copied, found)


def verdict(case: Case, answers: pd.DataFrame) -> pd.DataFrame:
    """The passages are not independent evidence, so their ratios are averaged, not multiplied."""
    ratio = answers.log_ratio.mean()
    answer = "same author" if ratio > 0 else "different authors"
    row = {
        "answer": "inconclusive" if abs(ratio) < np.log(DECISIVE) or case.copied else answer,
        "log10_lr": np.nan if case.copied else ratio / np.log(10),
        "score": np.nan if case.copied else 1 / (1 + np.exp(-ratio)),
        "bound": np.exp(answers.bound.max()),
        "known_words": case.lengths[0],
        "questioned_words": case.lengths[1],
        "passages": len(answers),
        "reference_authors": case.authors,
        "reference_works": case.works,
    }
    return pd.DataFrame([row])


def coloured(trial: Trial) -> pd.DataFrame:
    """LambdaG's evidence, as log₁₀, for each stretch between spaces of the first passage."""
    row, printed = np.array([trial.labelled]), trial.settings.typography == "printed"
    against = trial.against(row, np.arange(trial.labelled))
    node = task(grammar_evidence, trial.read.documents, against=against, seed=trial.settings.seed)
    terms = trial.session.gather(node)[0][0][0] / np.log(10)
    content, tokenizer = trial.contents[trial.texts[row[0], 1]], Tokenizer(printed=printed)
    pieces = content.split()
    places = (as_printed if printed else marked)(
        tokenise([content], tokenizer), [content], tokenizer
    ).places
    assert places is not None
    before = np.append(0, np.cumsum(terms))[places]
    edges = np.minimum(tokenise(pieces, tokenizer).offsets, len(before) - 1)
    return pd.DataFrame({"word": pieces, "evidence": np.diff(before[edges])})


def _copies(
    session: Session, sides: Sequence[Corpus]
) -> tuple[np.ndarray, np.ndarray, bool, list[Finding]]:
    """The reference's groups, which of its texts cannot serve, and whether the case is a copy."""
    known, questioned, others = (
        tokenise_corpus(session, side.texts, Tokenizer(unspaced=True)) for side in sides
    )
    texts, (groups, found) = sides[2].texts, audit(session, sides[2], others)
    theirs, asked = (
        np.isin(
            groups, [group for own in copies_in(session, others, groups, side) for group in own]
        )
        for side in (known, questioned)
    )
    # Whoever wrote a copy of the known text is its author, not one of the others.
    authors = np.array([text.author for text in texts])
    unusable = asked | np.isin(
        authors, [*(text.author for text in sides[0].texts), *authors[theirs]]
    )
    if unusable.any():
        left = listing((texts[number].id for number in np.flatnonzero(unusable).tolist()), 10)
        message = "Left out of the reference, as the known author's or sharing the case's text"
        found.insert(0, Finding("reference-copy", f"{message}: {left}."))
    if copied := any(copies_in(session, known, np.zeros(len(known.sizes), int), questioned)):
        message = "The questioned text shares text with the known one, which shows copying."
        found.insert(0, Finding("questioned-copy", f"{message} Remove the shared passages."))
    return groups, unusable, copied, found


def _lengths(table: pd.DataFrame, sizes: Sequence[int]) -> tuple[int, int]:
    """The case's own, or as long as most of the reference's works and authors can give."""
    longest = table.groupby(["author", "group"])["size"].max().sort_values(ascending=False)
    second = longest.groupby("author").nth(1).sort_values(ascending=False).to_numpy()
    if len(second) < 2 or second[1] < SHORTEST:
        raise StylodistError(
            "reference: two or more authors besides the known one need two separate works each."
            " Ten or more such authors are better."
        )
    most = max(int(min(second[len(second) // 2], longest.quantile(0.25))), SHORTEST)
    return min(sizes[0], LONGEST[0], most), min(sizes[1], LONGEST[1], most)


def _cut_pairs(
    table: pd.DataFrame,
    works: Sequence[pa.Array],
    lengths: tuple[int, int],
    settings: VerifySettings,
) -> Iterator[Pair]:
    """Half by one author, from separate works. Authors are dealt into sets that no pair leaves."""
    random = np.random.default_rng(settings.seed)
    table = table[table["size"] >= max(lengths)]
    own = dict(list(table.groupby("author")))
    shuffled = random.permutation(list(own)).tolist()
    names = sorted(shuffled, key=lambda name: own[name].group.nunique() < 2)
    twice = [name for name in names if own[name].group.nunique() > 1]
    sets = max(min(settings.folds, len(names) // 2, len(twice)), 1)
    words = table["size"].sum()
    count = int(np.clip(min(WORDS, 2 * words) // sum(lengths), PAIRS // 3, PAIRS))

    def passage(name: str, length: int, other_than: int = -1) -> tuple[str, int]:
        choices = own[name][own[name].group != other_than]
        text = choices.index[random.integers(len(choices))]
        start = int(random.integers(len(works[text]) - length + 1))
        return _passage(works[text], start, length), choices.group[text]

    for number in range(count):
        same, name = number % 2 == 0, twice[number // 2 % len(twice)]
        fellows = [n for n in names[names.index(name) % sets :: sets] if n != name]
        other = name if same else fellows[random.integers(len(fellows))]
        known, group = passage(name, lengths[0])
        questioned, _ = passage(other, lengths[1], group if same else -1)
        yield Pair(f"{number + 1}", known, questioned, same, f"a passage by {name}", (name, other))


def _words(content: str) -> pa.Array:
    """The stretches between spaces. As Python strings, they would take five times the memory."""
    text = pa.array([spaced(content).encode(errors="replace")], pa.large_string())
    words = pc.utf8_split_whitespace(text).values
    return words.filter(pc.not_equal(words, ""))


def _passage(words: pa.Array, start: int, length: int) -> str:
    return " ".join(words[start : start + length].to_pylist())


def _passages(words: pa.Array, length: int, count: int) -> list[str]:
    starts = np.linspace(0, len(words) - length, count).astype(int)
    return [_passage(words, start, length) for start in starts]
