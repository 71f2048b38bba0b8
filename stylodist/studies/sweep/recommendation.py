"""The setting to use, what to expect of it, and the command that uses it."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from stylodist.learn.tally import (
    TIE,
    Setting,
    Tally,
    author_rates,
    choose,
    intervals,
    rates_without_groups,
)
from stylodist.measures.catalogue import MEASURES
from stylodist.studies.counting_settings import FamilySettings
from stylodist.studies.job import Settings
from stylodist.studies.sweep.settings import SweepSettings
from stylodist.studies.sweep.trial import Trial

NEAR_ENOUGH = 0.01  # A longer fragment is not recommended for a smaller gain than this.


def shortest_near_best(rates: np.ndarray) -> np.ndarray:
    """Along the first axis, of ascending lengths: the first that is near enough to the best."""
    return np.asarray((rates >= rates.max(axis=0) - NEAR_ENOUGH).argmax(axis=0))


def recommendation_table(
    trials: Sequence[Trial], chosen: Trial, settings: SweepSettings, vocabulary: int
) -> pd.DataFrame:
    """One row: the best setting at the chosen length, with the choice of length held out too.

    Holding it out scores some works at a longer length, which must not flatter the chosen one.
    So the figure is never above that length's own.
    """
    tally = chosen.tally
    choice = choose(tally, np.arange(len(tally.settings)), chosen.scored)
    cells = np.arange(len(tally.sizes))
    own = tally.correct[choice.held_out, cells]
    nested = _rates_at_held_out_lengths(trials, chosen) * tally.sizes
    both = Tally(
        [], np.stack([own, nested]), tally.sizes, tally.authors, tally.groups, tally.author_count
    )
    rows = np.repeat(np.arange(2)[:, None], len(cells), axis=1)
    estimates = np.array([author_rates(both, row, chosen.scored).mean() for row in rows])
    lower = int(estimates[1] < estimates[0] - TIE)
    low, high = intervals(both, rows, chosen.scored, settings.seed)[:, lower]
    setting = tally.settings[choice.overall]
    row = {
        "measure": setting.measure,
        "mfw": setting.mfw,
        "length": chosen.length,
        "held_out": estimates[lower],
        "held_out_low": min(low, estimates[lower]),
        "held_out_high": max(high, estimates[lower]),
        "candidates": len(np.unique(chosen.authors)),
        "chance": chosen.chance,
        "edge": _edge(chosen, setting, vocabulary),
        "hold_out": settings.hold_out,
        "command": _next_command(settings, setting, chosen.length),
    }
    return pd.DataFrame([row])


def _rates_at_held_out_lengths(trials: Sequence[Trial], chosen: Trial) -> np.ndarray:
    """For each cell of the chosen length, its TPR at the length that the other groups recommend.

    A work that cannot be scored at that length takes the longest at which it can.
    """
    common = trials[-1].scored
    group_count = int(chosen.work_groups.max()) + 1
    without = []
    rates = np.full((len(trials), len(chosen.cell_ids)), np.nan)
    for trial, row in zip(trials, rates, strict=True):
        tally = trial.tally
        every_setting = np.arange(len(tally.settings))
        held_out = choose(tally, every_setting, common).held_out
        without.append(rates_without_groups(tally, held_out, common, group_count))
        if (trial.scored != common).any():
            held_out = choose(tally, every_setting, trial.scored).held_out
        cell_rates = tally.correct[held_out, np.arange(len(held_out))] / tally.sizes
        cell_rates[~trial.scored[tally.authors]] = np.nan
        _, ours, theirs = np.intersect1d(chosen.cell_ids, trial.cell_ids, return_indices=True)
        row[ours] = cell_rates[theirs]
    recommended = shortest_near_best(np.array(without))[chosen.tally.groups]
    result = rates[[trial.length for trial in trials].index(chosen.length)]
    for number, row in enumerate(rates):
        result = np.where((number <= recommended) & ~np.isnan(row), row, result)
    return np.nan_to_num(result)


def _edge(trial: Trial, setting: Setting, vocabulary: int) -> str:
    """`smallest` or `largest` if the MFW is at an end of the grid beyond which it might gain."""
    if setting.mfw is None or len(trial.mfw) < 2:
        return ""
    tally = trial.tally
    everywhere = np.full(len(tally.sizes), list(tally.settings).index(setting))
    if author_rates(tally, everywhere, trial.scored).mean() > 1 - TIE:
        return ""
    if setting.mfw == trial.mfw[-1] and setting.mfw < vocabulary:
        return "largest"
    if setting.mfw == trial.mfw[0] and setting.mfw > 1:
        return "smallest"
    return ""


def _next_command(settings: SweepSettings, setting: Setting, length: int) -> str:
    """The `attribute` command that reads and counts as the sweep did, with the setting.

    It is empty for a user's own measure, which the command line cannot name.
    """
    if setting.measure.partition(":")[0] not in MEASURES:
        return ""
    words = ["stylodist attribute CORPUS --disputed TEXT --method", setting.measure]
    if setting.mfw:
        words.append(f"--mfw {setting.mfw}")
    words.append(f"--length {length}")
    reading = [name for name in FamilySettings.model_fields if name not in Settings.model_fields]
    saved = settings.saved()
    for name in ["features", *reading, "hold_out"]:
        if getattr(settings, name) == SweepSettings.model_fields[name].get_default():
            continue
        words.append("--" + name.replace("_", "-"))
        if name in settings.paths():
            words.append(name.upper())
        elif saved.get(name) is not True:
            words.append(_quoted(saved.get(name, name.upper())))
    return " ".join(words)


def _quoted(value: object) -> str:
    """A value as a word that both Windows and Unix shells take, or else a placeholder."""
    text = ",".join(map(str, value)) if isinstance(value, list) else str(value)
    if re.fullmatch(r"[\w.:+-]+", text):
        return text
    return "VALUE" if re.search(r"[\"$`\\!%\n]", text) else f'"{text}"'
