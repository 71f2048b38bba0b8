"""The best cell of a grid, and figures for the headline that its choice does not flatter."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from stylodist.learn.arrays import winners
from stylodist.learn.calibration import TAIL
from stylodist.learn.model import HeldOut
from stylodist.learn.scores import (
    balanced_cases,
    balanced_weights,
    interval_over_deals,
    regression_scores,
)
from stylodist.studies.classify.rows import Subset
from stylodist.studies.classify.tables import stacked_deals


def leader_of(
    subset: Subset, folds: Sequence[pd.DataFrame], held_out: Sequence[HeldOut]
) -> tuple[int, dict[str, Any]]:
    """The best cell's number, and the figures if each fold takes the cell best on the others.

    Both lists run over the cells. The others are those of its own deal, which test other works.
    """
    merits = np.array([table["auc"] if subset.classes else -table["mae"] for table in folds])
    merits = np.nan_to_num(merits)  # Cells × splits.
    repeats = folds[0]["repeat"].to_numpy()
    on_other_folds = merits @ (repeats[:, None] == repeats) - merits
    chosen = on_other_folds.argmax(axis=0)
    if subset.classes:
        aucs = np.array([folds[cell]["auc"].iloc[split] for split, cell in enumerate(chosen)])
        answers = [winners(held_out[cell].scores[split]) for split, cell in enumerate(chosen)]
        figures = _class_figures(subset, pd.Series(aucs, index=repeats), answers)
    else:
        estimates = [held_out[cell].scores[split][:, 0] for split, cell in enumerate(chosen)]
        figures = _number_figures(subset, estimates)
    return int(merits.sum(axis=1).argmax()), figures


def _class_figures(subset: Subset, aucs: pd.Series, answers: list[np.ndarray]) -> dict[str, Any]:
    """`aucs` has each fold's, indexed by its deal.

    Accuracy is taken over whole deals: a fold may lack the rarest classes, which are the hardest.
    """
    tested = np.concatenate([split.test for split in subset.deals[0]])
    cases = balanced_cases(subset.target[tested], subset.cases[tested])
    classes = len(np.unique(subset.target[tested]))
    deal_aucs = aucs.groupby(level=0).mean()
    accuracies = [
        float(balanced_weights(subset.target[rows]) @ (answered == subset.target[rows]))
        for rows, answered in stacked_deals(subset, answers)
    ]
    # The variance of an AUC is at most that of a rate among the smaller class's cases (Birnbaum and
    # Klose 1957). Two classes have only one AUC between them, and many have nearly one each.
    auc_low, auc_high = interval_over_deals(list(deal_aucs), cases * (classes - 1) / classes)
    low, high = interval_over_deals(accuracies, cases)
    return {
        "auc": deal_aucs.mean(),
        "auc_sd": aucs.std(),
        "auc_low": auc_low,
        "auc_high": auc_high,
        "balanced_accuracy": np.mean(accuracies),
        "balanced_accuracy_low": low,
        "balanced_accuracy_high": high,
        "chance": 1 / classes,
        "signal": auc_low > 0.5 or low > 1 / classes,
    }


def _number_figures(subset: Subset, estimates: list[np.ndarray]) -> dict[str, Any]:
    """Chance is the error of always answering with the median of the known rows."""
    median = np.median(subset.target[subset.rows])
    deals = []
    errors = []
    for repeat, (rows, estimated) in enumerate(stacked_deals(subset, estimates)):
        numbers = subset.target[rows]
        deals.append(regression_scores(numbers, estimated))
        columns = {"error": abs(estimated - numbers), "chance": abs(median - numbers)}
        errors.append(pd.DataFrame(columns).assign(case=subset.cases[rows], repeat=repeat))
    table = pd.concat(errors)
    table["gain"] = table["chance"] - table["error"]
    means = pd.DataFrame(deals).mean()
    margin = _margin(table, "error")
    return {
        **means.to_dict(),
        "mae_low": max(means["mae"] - margin, 0),
        "mae_high": means["mae"] + margin,
        "chance": table["chance"].mean(),
        "signal": table["gain"].mean() > _margin(table, "gain"),
    }


def _margin(table: pd.DataFrame, column: str) -> float:
    """Half of the 95% interval of a column's mean.

    Its variance is the cluster-robust one over the cases (Liang and Zeger 1986), plus that between
    the deals.
    """
    deviations = (table[column] - table[column].mean()).groupby(table["case"].to_numpy()).sum()
    cases = len(deviations)
    if cases < 2:
        return np.nan
    variance = cases / (cases - 1) * (deviations**2).sum() / len(table) ** 2
    between_deals = np.nan_to_num(table.groupby("repeat")[column].mean().var())
    return float(stdtrit(cases - 1, 1 - TAIL) * np.sqrt(variance + between_deals))
