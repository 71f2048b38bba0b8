"""What the report says first: the result, how sure it is, and what it may be instead."""

from typing import Any

import pandas as pd

from stylodist.report.numbers import decimal, percent, ranged
from stylodist.studies.folds import unseen_rows

PROMISING_AUC = 0.8  # Above this, a result that chance could give is blamed on the few works.
PROMISING_R2 = 0.5
GOOD_ACCURACY = 0.8  # Below this, classes are only partly told apart.


def amount(number: float) -> str:
    """A number in the column's own unit, to about three digits."""
    if pd.isna(number):
        return "–"
    return f"{number:,.0f}" if abs(number) >= 100 else f"{number:.3g}"


def headline(about: Any, best: Any) -> str:
    """One or two sentences. `about` and `best` are rows of `about` and `leaders`."""
    sentence = _number_headline(about, best) if about.regression else _class_headline(about, best)
    if about.follows_authors and not about.authors_held_out:
        return (
            f"{sentence} Authors were not held out, and {about.column} goes with the author, so"
            " this may only be the authors' own styles."
        )
    return sentence


def lead(about: Any, best: Any, cells: int, control: pd.DataFrame | None) -> list[str]:
    """The paragraphs under the headline."""
    unseen = unseen_rows(about.hold_out, about.authors_held_out)
    if about.regression:
        sentences = [
            f"The model was tried on {unseen}. Always answering with the median would miss by"
            f" {amount(best.chance)}. R² is {decimal(best.r2)}, where 1 is perfect and 0 is no"
            " better than the mean."
        ]
    else:
        accuracy = best.balanced_accuracy, best.balanced_accuracy_low, best.balanced_accuracy_high
        sentences = [
            f"The model's balanced accuracy is {ranged(*accuracy)} on {unseen}, where chance gives"
            f" {percent(best.chance)}. An AUC of 1 is perfect, and 0.5 is chance."
        ]
    cases = "authors" if about.authors_held_out else "works"
    deals = " and for the luck of the folds" if best.repeats > 1 else ""
    sentences.append(f"The 95% intervals allow for the number of {cases}{deals}.")
    if cells > 1:
        sentences.append(
            "Each fold takes the row that was best on the other folds, so the choice does not"
            f" flatter these figures. Over all folds, {best.model} on {best.features} leads."
        )
    if control is None or not best.signal:
        return [" ".join(sentences)]
    measure = "an R²" if about.regression else "an AUC"
    plain, printed = control["r2" if about.regression else "auc"]
    return [
        " ".join(sentences),
        f"With every word masked, punctuation alone gives {measure} of {decimal(plain)}, and the"
        f" typography as printed gives {decimal(printed)}. Punctuation may be the editor's as"
        " well as the author's, so weigh the result against these.",
    ]


def _class_headline(about: Any, best: Any) -> str:
    auc = f"an AUC of {decimal(best.auc)} ({decimal(best.auc_low)} to {decimal(best.auc_high)})"
    if about.target:
        subject = f"{about.target} is"
        told = "told from the rest"
    else:
        subject = (
            "the authors are" if about.column == "author" else f"the values of {about.column} are"
        )
        told = "told apart"
    if best.signal:
        subject = subject if about.target else subject[0].upper() + subject[1:]
        partly = " partly" if best.balanced_accuracy < GOOD_ACCURACY else ""
        accuracy = f"a balanced accuracy of {percent(best.balanced_accuracy)}"
        return f"{subject}{partly} {told}, with {auc if best.auc_low > 0.5 else accuracy}."
    if best.auc >= PROMISING_AUC:
        cases = "authors" if about.authors_held_out else "works"
        return (
            f"There are too few {cases} to know whether {subject} {told}: chance could give {auc}."
        )
    return f"No signal was found: {subject} {told} no better than chance allows, with {auc}."


def _number_headline(about: Any, best: Any) -> str:
    error = f"{amount(best.mae)} on average ({amount(best.mae_low)} to {amount(best.mae_high)})"
    if best.signal:
        return f"The estimates of {about.column} miss by {error}."
    if best.r2 >= PROMISING_R2:
        cases = "authors" if about.authors_held_out else "works"
        return (
            f"There are too few {cases} to know whether {about.column} can be estimated. The"
            f" estimates miss by {error}."
        )
    return (
        f"No signal was found: the estimates of {about.column} miss by {error}, which is not"
        " clearly better than a constant guess."
    )
