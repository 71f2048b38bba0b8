"""Cross-validation on labelled pairs, and answers for others. Pairs and folds run as tasks."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from stylodist.audit.findings import Finding
from stylodist.audit.shared import groups_of
from stylodist.block import Counts
from stylodist.corpus.pairs import Pair
from stylodist.counting.parsing.finding import Parser
from stylodist.engine.graph import Node, task
from stylodist.engine.progress import gather_showing
from stylodist.engine.runner import Runner
from stylodist.errors import StylodistError, listing
from stylodist.models.folds import assign_folds
from stylodist.models.verification.comparing import Compared, compare
from stylodist.models.verification.documents import Against
from stylodist.models.verification.verifiers import Evidence, answer
from stylodist.studies.verification.reading import Read, read_documents, unwrapped
from stylodist.studies.verification.settings import VerifySettings

POOL, CHUNK = 400, 400  # Texts of each side to compare with; pairs in a task.
ASKED = -1  # The fold of the pairs to answer.


class Tried(NamedTuple):
    answers: pd.DataFrame  # pair, method, repeat, fold, score, log_ratio, bound
    compared: Compared
    words: np.ndarray  # Pairs × two texts.
    findings: list[Finding]


@dataclass(frozen=True)
class Trial:
    """The labelled pairs come first."""

    runner: Runner
    settings: VerifySettings
    pairs: Sequence[Pair]
    labelled: int
    texts: np.ndarray  # Pairs × two.
    contents: list[str]
    read: Read

    @classmethod
    def of(
        cls,
        runner: Runner,
        settings: VerifySettings,
        train: Sequence[Pair],
        asked: Sequence[Pair],
        parser: Parser | None,
    ) -> "Trial":
        pairs, printed = [*train, *asked], settings.typography == "printed"
        numbers: dict[str, int] = {}
        spans = (unwrapped(text, printed) for p in pairs for text in (p.known, p.questioned))
        texts = np.array([numbers.setdefault(s, len(numbers)) for s in spans]).reshape(-1, 2)
        names = [pairs[first // 2].place for first in np.unique(texts, return_index=True)[1]]
        baselines = bool({"tfidf", "combined"} & set(settings.compared))
        read = read_documents(runner, settings, list(numbers), names, parser, baselines)
        for pair, side in np.argwhere(read.sizes[texts] == 0)[:1]:
            raise StylodistError(
                f"{pairs[pair].place}: its {('first', 'second')[side]} text has no words."
            )
        return cls(runner, settings, pairs, len(train), texts, list(numbers), read)

    def run(self, independent: int | None = None) -> Tried:
        settings, count = self.settings, self.labelled
        same, (groups, findings) = np.array([bool(p.same) for p in self.pairs]), self._groups()
        draws = [self._folds(same[:count], groups, repeat) for repeat in range(settings.repeats)]
        chunks = [
            (own[start : start + CHUNK], np.flatnonzero(draws[0][:count] != fold))
            for fold in np.unique(draws[0])
            for own in [np.flatnonzero(draws[0] == fold)]
            for start in range(0, len(own), CHUNK)
        ]
        nodes = [
            task(compare, self.read.documents, against=self.against(*chunk), seed=settings.seed)
            for chunk in chunks
        ]
        parts = gather_showing(self.runner, nodes, "Comparing", settings.quiet)
        order = np.argsort(np.concatenate([rows for rows, _ in chunks]))
        compared = Compared(*(np.concatenate(each)[order] for each in zip(*parts, strict=True)))

        words = [self.read.words] if self.read.words else []
        jobs: list[tuple[dict[str, Any], Node]] = []
        for repeat, folds in enumerate(draws):
            evidence = task(_evidence, words, texts=self.texts, rest=(compared, same, folds))
            for method in settings.compared:
                for fold in np.unique(folds[: count if repeat else None]).tolist():
                    asked = np.flatnonzero(folds == fold)
                    rows: Any = {"training": np.flatnonzero(folds[:count] != fold), "asked": asked}
                    node = task(answer, evidence, method=method, independent=independent, **rows)
                    jobs.append(
                        ({"pair": asked, "method": method, "repeat": repeat, "fold": fold}, node)
                    )
        results = gather_showing(self.runner, [n for _, n in jobs], "Calibrating", settings.quiet)
        answers = pd.concat(
            pd.DataFrame(about).assign(
                score=own.score(raw), log_ratio=own.log_ratio(raw), bound=max(own.bounds)
            )
            for (about, _), (raw, own) in zip(jobs, results, strict=True)
        )
        answers = answers.sort_values("pair", kind="stable", ignore_index=True)
        return Tried(answers, compared, self.read.sizes[self.texts], findings)

    def against(self, rows: np.ndarray, others: np.ndarray) -> Against:
        """Some pairs against a sample of other pairs' texts. No text stands in for itself."""
        random, pools, allowed = np.random.default_rng(self.settings.seed), [], []
        kin = self.read.kin[self.texts[rows, 0]] + self.read.kin[self.texts[rows, 1]]
        authors = np.array([pair.authors for pair in self.pairs])
        for side in (0, 1):
            chosen = others[random.permutation(np.unique(self.texts[others, side], True)[1])[:POOL]]
            pools.append(self.texts[chosen, side])
            apart = kin[:, pools[-1]].toarray() == 0
            strangers = apart & (
                (authors[rows, :1] != authors[chosen, side]) | (authors[rows, :1] == "")
            )
            allowed.append(np.where(strangers.any(axis=1)[:, None], strangers, apart))
            for row in rows[~apart.any(axis=1)][:1]:
                raise StylodistError(
                    f"{self.pairs[row].place} shares text with all that it could be compared with."
                    " More different texts are needed."
                )
        return Against(self.texts[rows], pools, allowed)

    def repeated(self) -> list[Finding]:
        """Which of the pairs to answer share text with the training pairs."""
        kin = self.read.kin[:, np.unique(self.texts[: self.labelled])].sum(axis=1) > 0
        seen = kin[self.texts[self.labelled :]].any(axis=1)
        ids = listing(self.pairs[self.labelled + row].id for row in np.flatnonzero(seen).tolist())
        message = (
            f"{seen.sum():,} of the pairs to answer share text with the training pairs: {ids}. No"
            " text was compared with its own copy, but scores on these may be optimistic."
        )
        return [Finding("test-copy", message)] * bool(seen.any())

    def _folds(self, same: np.ndarray, groups: np.ndarray, repeat: int) -> np.ndarray:
        count = min(self.settings.folds, len(np.unique(groups)))
        folds = assign_folds(same.astype(int), groups, count, self.settings.seed + repeat)
        return np.r_[folds, np.full(len(self.pairs) - len(same), ASKED)]

    def _groups(self) -> tuple[np.ndarray, list[Finding]]:
        """The strictest grouping that leaves enough folds."""
        count, train = self.labelled, self.pairs[: self.labelled]
        same, texts = np.array([bool(pair.same) for pair in train]), self.texts[:count]
        own = np.unique(texts)
        kin = self.read.kin[own][:, own].tocoo()
        copies = groups_of(len(own), list(zip(kin.row, kin.col, strict=True)))[
            np.searchsorted(own, texts)
        ]
        ties: dict[str, list[tuple[str, ...]]] = {
            "the same authors or works": [pair.authors for pair in train],
            "the same group": [(pair.group,) for pair in train],
            "the same questioned text": [(f"text {row[1]}",) for row in copies],
            "the same known text": [(f"text {row[0]}",) for row in copies],
        }
        given_up: list[str] = []
        for name in [*ties, ""]:
            groups = groups_of(
                count, list(_joined([ties[kind] for kind in ties if kind not in given_up]))
            )
            shares = (np.bincount(groups[side]) / side.sum() for side in (same, ~same))
            if not name or all(
                each.max() <= 0.6 and np.count_nonzero(each) >= 2 for each in shares
            ):
                break
            given_up.append(name)
        lost = [name for name in given_up if any(any(keys) for keys in ties[name])]
        message = (
            f"These figures are optimistic. Pairs with {' or '.join(lost)} could not be kept on one"
            " side, since that ties too many together. Expect worse on new authors."
        )
        return groups, [Finding("optimistic", message)] * bool(lost)


def _joined(ties: Sequence[Sequence[Sequence[str]]]) -> Iterator[tuple[int, int]]:
    first: dict[tuple[int, str], int] = {}
    for kind, rows in enumerate(ties):
        for pair, keys in enumerate(rows):
            for key in filter(None, keys):  # A text ties pairs whichever side it is on.
                yield pair, first.setdefault((-1 if key.startswith("text ") else kind, key), pair)


def _evidence(words: Sequence[Counts], texts: np.ndarray, rest: Any) -> Evidence:
    both = None
    for matrix, totals in words:
        both = Counts(matrix[texts[:, 0]] + matrix[texts[:, 1]], totals[texts].sum(axis=1))
    return Evidence(rest[0], both, *rest[1:])
