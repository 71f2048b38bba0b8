"""The first words of the report: the answer, and how far to trust it."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from stylodist.errors import counted, listing
from stylodist.report.numbers import percent, ranged

FIRM = 0.9  # A name with a lower probability is given as only probable.
_UNNAMED = {
    "undecided": "undecided",
    "none": "by none of the candidates",
    "mixed": "by more than one hand",
    "not-judged": "not judged",
}
_SHIFTS = {
    "another subject": "farther from the known works in subject than they are from one another",
    "another kind": "of another kind than the known works, as in another genre or register",
}


def headline(verdicts: pd.DataFrame) -> str:
    if len(verdicts) == 1:
        return _of_one(next(verdicts.itertuples()))
    names = verdicts.author[verdicts.verdict == "named"].value_counts()
    if names.sum() == len(verdicts) and len(names) == 1:
        how = "go" if verdicts.probability.min() >= FIRM else "probably go"
        return f"All {len(verdicts):,} texts {how} to {names.index[0]}."
    parts = [f"{count:,} {'goes' if count == 1 else 'go'} to {a}" for a, count in names.items()]
    if len(parts) > 3:
        parts = [f"{names.sum():,} are given a name"]
    answers = verdicts.verdict.value_counts()
    for answer, words in _UNNAMED.items():
        if answer in answers:
            parts.append(f"{answers[answer]:,} {'is' if answers[answer] == 1 else 'are'} {words}")
    return f"Of {len(verdicts):,} texts, {listing(parts, 8)}."


def lead(verdicts: pd.DataFrame, about: Any) -> Iterator[str]:
    """The paragraphs under the headline. A terminal shows the first."""
    yield " ".join([*_trust(verdicts), *_distance(verdicts)]) or "The table gives the reasons."
    if verdicts.expected_error.notna().any():
        yield (
            f"The probabilities come from {about.title}, tried on known works that it had not"
            f" seen. {_prior(about.outsider_prior)} They do not allow for a deliberate disguise."
        )


def _of_one(row: Any) -> str:
    if row.verdict == "named":
        how = "goes" if row.probability >= FIRM else "probably goes"
        return f"{row.text} {how} to {row.author}."
    if row.verdict == "undecided":
        return f"Undecided: {row.text} leans to {row.nearest}, but {row.reason}."
    if row.verdict == "none":
        return f"None of the candidates wrote {row.text}: {row.reason}."
    if row.verdict == "mixed":
        return f"{row.text} shows more than one hand: {row.reason}."
    return f"No verdict on {row.text}: {row.reason}"


def _trust(verdicts: pd.DataFrame) -> Iterator[str]:
    """The one figure to quote, or why there is none."""
    answered = verdicts[verdicts.verdict.isin(["named", "none"])]
    if len(verdicts) == 1:
        row = next(verdicts.itertuples())
        if len(answered):
            error = ranged(row.expected_error, row.error_low, row.error_high)
            works = counted(row.error_works, "known work")
            yield f"The chance that this is wrong is {error}, by tests on {works}."
        elif pd.notna(row.expected_error):
            probability = percent(row.probability)
            yield f"The probability of {row.nearest} is {probability}, which is too low for a name."
        elif row.verdict == "mixed":
            yield "The command below shows who wrote which part."
        return
    if len(answered):
        errors = answered.expected_error
        lowest = percent(errors.min())
        highest = percent(errors.max())
        if lowest == highest:
            yield f"The chance that an answer is wrong is {highest}."
        else:
            yield (
                f"The chance that an answer is wrong is {percent(errors.mean())} on average, from"
                f" {lowest} to {highest}."
            )
    undecided = verdicts[verdicts.verdict == "undecided"]
    if len(undecided) > len(verdicts) / 2:
        yield f"The commonest reason to be undecided is that {undecided.reason.mode().iloc[0]}."


def _distance(verdicts: pd.DataFrame) -> Iterator[str]:
    shifts = []
    for distance, words in _SHIFTS.items():
        count = int((verdicts.distance == distance).sum())
        if count:
            which = "the text" if len(verdicts) == 1 else counted(count, "text")
            shifts.append(f"{which} {'is' if count == 1 else 'are'} {words}")
    if shifts:
        sentence = ", and ".join(shifts)
        yield f"{sentence[0].upper()}{sentence[1:]}. The figures allow for that."


def _prior(outsider_prior: float) -> str:
    if not outsider_prior:
        return "They assume, as was asked, that one of the candidates is the author."
    return (
        f"They start from a chance of {percent(outsider_prior)} that the author is not a candidate,"
        " and equal chances for the candidates."
    )
