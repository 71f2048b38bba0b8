"""The answer for one case, and the tables that show what it rests on."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

from stylodist.counting.families import layer_of
from stylodist.counting.reading import read_stream
from stylodist.counting.streams import tokenise
from stylodist.learn.pairs import kinds as thresholds
from stylodist.learn.pairs.kinds import Kinds
from stylodist.learn.pairs.register import MEASURES
from stylodist.studies.verify.measuring import Measurer
from stylodist.studies.verify.tables import LN_10
from stylodist.studies.verify.validation import ASKED, Validation
from stylodist.studies.verify.views import Views

DECISIVE = 3  # A likelihood ratio within this factor of 1 is no answer.
SCALE = (
    (10, "weak"),
    (100, "moderate"),
    (1000, "moderately strong"),
    (10_000, "strong"),
    (1_000_000, "very strong"),
    (np.inf, "extremely strong"),
)
"""The verbal scale of the ENFSI guideline for evaluative reporting (2015), by its upper ends."""
USUAL = (0.025, 0.975)  # The range of the reference's passages that is shown.


def strength_of(log_ratio: float) -> str:
    """The support that a ln LR gives, on either side, in the words of the scale."""
    return next(words for most, words in SCALE if abs(log_ratio) < np.log(most))


def case_answers(validation: Validation, method: str, rows: np.ndarray) -> pd.DataFrame:
    """The method's answers for a case's pairs of passages."""
    answers = validation.answers
    is_asked = (answers["fold"] == ASKED) & (answers["method"] == method)
    return answers[is_asked & answers["pair"].isin(rows)]


def judge(validation: Validation, method: str, rows: np.ndarray, copied: bool) -> dict[str, Any]:
    """The verdict on the case whose pairs of passages are these rows.

    The passages are not independent evidence, so their ratios are averaged, not multiplied.
    """
    answers = case_answers(validation, method, rows)
    log_ratio, low, high = answers[["log_ratio", "low", "high"]].mean()
    same = np.array([pair.same for pair in validation.read.pairs[: validation.labelled]])
    kinds = Kinds.of(validation.read.registers, validation.measured.beyond_register, same, rows)
    reason = ""
    if copied:
        reason = "copy"
        log_ratio = low = high = np.nan
    elif validation.foreign[rows].all():
        reason = "language"
    elif kinds.could_explain(log_ratio):
        reason = "kind"
        log_ratio = low = high = 0.0
    elif abs(log_ratio) < np.log(DECISIVE):
        reason = "weak"
    answer = "same author" if log_ratio > 0 else "different authors"
    return {
        "answer": "inconclusive" if reason else answer,
        "reason": reason,
        "strength": "" if reason else strength_of(log_ratio),
        "log10_lr": log_ratio / LN_10,
        "low": low / LN_10,
        "high": high / LN_10,
        "score": expit(log_ratio),
        "bound": np.exp(answers["bound"].max()),
        "unlike": _unlike(kinds, reason == "kind", answers["log_ratio"].mean() > 0),
        "kind_distance": kinds.distance,
        "passages": len(rows),
    }


def _unlike(kinds: Kinds, withheld: bool, towards_same: bool) -> str:
    """Which text is unlike the reference: known, questioned, both, each other, or neither."""
    known, questioned = kinds.remoteness
    if not withheld and kinds.distance < thresholds.MARKED:
        return "neither"
    is_far = max(known, questioned) >= thresholds.FAR
    if min(known, questioned) >= thresholds.MARKED or (withheld and towards_same and not is_far):
        return "both"
    if max(known, questioned) < min(kinds.gap, thresholds.MARKED):
        return "each other"
    return "known" if known > questioned else "questioned"


def registers_table(validation: Validation, rows: np.ndarray) -> pd.DataFrame:
    """Each measure of register in the case's texts, beside the reference's passages."""
    registers = validation.read.registers
    measures = np.dstack([registers.measures, registers.involvement])
    z_scores = np.dstack([registers.z_scores, registers.involvement])[rows].mean(axis=0)
    own = measures[rows].mean(axis=0)
    low, high = np.quantile(measures[: validation.labelled], USUAL, axis=(0, 1))
    return pd.DataFrame(
        {
            "measure": [*MEASURES, "involvement"],
            "known": own[0],
            "questioned": own[1],
            "reference_low": low,
            "reference_high": high,
            "known_z": z_scores[0],
            "questioned_z": z_scores[1],
        }
    )


def evidence_table(validation: Validation, views: Views, row: int, seed: int) -> pd.DataFrame:
    """LambdaG's evidence, as log₁₀, for each stretch between spaces of a questioned passage."""
    read = validation.read
    terms = Measurer(read, seed).grammar(row, np.arange(validation.labelled)) / LN_10
    text = read.prepared.corpus.texts[read.texts[row, 1]]
    tokenizer = views.counting.tokenizer
    stream = read_stream([text], tokenizer, layers={views.tokens.needs})
    places = layer_of(stream, views.tokens).places
    totals = np.append(0, np.cumsum(terms))
    before_word = totals if places is None else totals[places]
    pieces = (text.data or b"").decode().split()
    edges = np.minimum(tokenise(pieces, tokenizer).offsets, len(before_word) - 1)
    return pd.DataFrame({"word": pieces, "evidence": np.diff(before_word[edges])})
