"""Cross-validation on labelled pairs, and answers for others. Pairs and folds run as tasks."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from stylodist.audit.findings import Finding
from stylodist.block import Counts
from stylodist.corpus.pairs import Pair
from stylodist.counting.parsing.finding import Parser
from stylodist.engine.graph import Node, task
from stylodist.engine.session import Session
from stylodist.errors import StylodistError, listing
from stylodist.learn.pairs.comparing import Compared, compare
from stylodist.learn.pairs.documents import STYLE, Against
from stylodist.learn.pairs.verifiers import Evidence, answer
from stylodist.learn.splits import assign_folds
from stylodist.studies.verify.groups import groups_for_folds
from stylodist.studies.verify.reading import Read, read_documents, unwrapped
from stylodist.studies.verify.settings import VerifySettings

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

    session: Session
    settings: VerifySettings
    pairs: Sequence[Pair]
    labelled: int
    texts: np.ndarray  # Pairs × two.
    contents: list[str]
    read: Read

    @classmethod
    def of(
        cls,
        session: Session,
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
        read = read_documents(session, settings, list(numbers), names, parser, baselines)
        for pair, side in np.argwhere(read.sizes[texts] == 0)[:1]:
            raise StylodistError(
                f"{pairs[pair].place}: its {('first', 'second')[side]} text has no words."
            )
        return cls(session, settings, pairs, len(train), texts, list(numbers), read)

    def run(self, independent: int | None = None) -> Tried:
        settings, count = self.settings, self.labelled
        same = np.array([bool(pair.same) for pair in self.pairs])
        groups, findings = groups_for_folds(self.pairs[:count], self.texts[:count], self.read.kin)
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
        parts = self.session.gather(*nodes, stage="Comparing")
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
        results = self.session.gather(*[n for _, n in jobs], stage="Calibrating")
        answers = pd.concat(
            pd.DataFrame(about).assign(
                score=own.score(raw), log_ratio=own.log_ratio(raw), bound=max(own.bounds)
            )
            for (about, _), (raw, own) in zip(jobs, results, strict=True)
        )
        answers = answers.sort_values("pair", kind="stable", ignore_index=True)
        if len(foreign := count + np.flatnonzero(_foreign(compared, count))):
            answers.loc[answers.pair.isin(foreign), ["score", "log_ratio"]] = 0.5, 0.0
            places = listing(dict.fromkeys(self.pairs[row].place for row in foreign.tolist()))
            message = (
                f"No evidence is claimed for {places}. Both texts have few of the other texts'"
                " common words. Are they in another language?"
            )
            findings.append(Finding("foreign", message))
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


def _foreign(compared: Compared, labelled: int) -> np.ndarray:
    """Which of the pairs to answer hold under half of the usual share of the commonest words.

    Beside texts in another language, any two texts would look like one author's.
    """
    shares = compared.style[:, :, STYLE.index("function words")]
    return np.asarray(shares[labelled:].max(axis=1) < np.median(shares[:labelled]) / 2)


def _evidence(words: Sequence[Counts], texts: np.ndarray, rest: Any) -> Evidence:
    both = None
    for matrix, totals in words:
        both = Counts(matrix[texts[:, 0]] + matrix[texts[:, 1]], totals[texts].sum(axis=1))
    return Evidence(rest[0], both, *rest[1:])
