"""What a classification will take."""

from collections.abc import Sequence

import numpy as np

from stylodist.counting.fragments import Fragments
from stylodist.counting.notation import Family
from stylodist.learn.models.gaussian import MOST_KERNEL_ROWS
from stylodist.learn.models.inputs import is_narrow
from stylodist.learn.models.linear import Logistic, Ridge
from stylodist.learn.models.neighbours import NearestNeighbour
from stylodist.studies.classify.grid import Cell, families_of
from stylodist.studies.classify.settings import ClassifySettings
from stylodist.studies.classify.target import Target
from stylodist.studies.folds import usual_repeats
from stylodist.studies.plan import Plan

# Heaps' law, fitted to English novels: n tokens of a family hold about 6 · n^0.65 distinct ones.
HEAPS_FACTOR = 6
HEAPS_POWER = 0.65
NARROW_FEATURES = 150  # At most, in a short list of rates.
COUNT_BYTES = 8  # For each entry of the counts.
SCALED_BYTES = 28  # For its training copy, its scaled copy, and what scaling needs meanwhile.
WEIGHT_BYTES = 12  # For each feature and class of a linear model.
SCORE_BYTES = 4
BYTES_PER_PAIR = {"model": 32, "svc-rbf": 20, "best": 20, "ensemble": 20}  # Of training rows.
DISTANCE_BYTES = 16  # For each test row and training row.
LINEAR_SECONDS = 1e-7  # For each entry in a fit,
CLASS_SECONDS = 1.5e-9  # and for each entry and class.
OTHER_SECONDS = 2e-6  # For each entry in a fit of any other model, very roughly.
SMALLER = "Use a longer --length, fewer features, --mfw, or a linear model such as logistic."


def plan_of(
    settings: ClassifySettings,
    target: Target,
    grid: Sequence[Cell],
    more_families: Sequence[Family],
    fragments: Fragments,
    threads: int,
) -> Plan:
    """Estimates from the rows' lengths alone, since nothing has been counted yet."""
    lengths = fragments.stops - fragments.starts
    rows = len(lengths)
    classes = 1 if target.is_regression else target.values.nunique()
    families = [*families_of(grid), *more_families]
    entries = {family: _distinct(family, lengths).sum() for family in families}
    repeats = settings.repeats or usual_repeats(len(np.unique(fragments.texts)), lengths.sum())
    splits = settings.folds * repeats * len(settings.min_lines)
    task_memory = 0.0
    seconds = 0.0
    for cell in grid:
        model = cell.model
        cell_entries = sum(entries[family] for family in model.families)
        width = sum(_distinct(family, lengths.sum()) for family in model.families)
        memory = float(SCALED_BYTES * cell_entries)
        if isinstance(model, Logistic | Ridge):
            memory += WEIGHT_BYTES * classes * min(width, (settings.mfw or width) * len(families))
            seconds += splits * cell_entries * (LINEAR_SECONDS + CLASS_SECONDS * classes)
        else:
            seconds += splits * cell_entries * OTHER_SECONDS
        if isinstance(model, NearestNeighbour):
            memory += DISTANCE_BYTES * rows**2 / settings.folds
        elif model.name == "model" or rows <= MOST_KERNEL_ROWS:
            memory += BYTES_PER_PAIR.get(model.name, 0) * rows**2
        task_memory = max(task_memory, memory)
    scores = SCORE_BYTES * rows * classes * repeats * len(grid)
    return Plan(
        fragments={fragments.length: rows},
        tasks=splits * len({cell.model.batch for cell in grid}),
        task_memory=task_memory,
        result_memory=COUNT_BYTES * sum(entries.values()) + scores,
        disk=2e6 + 300 * rows,  # The figures, and a line for each row in a few tables.
        core_seconds=seconds,
        threads=threads,
        remedy=SMALLER,
    )


def _distinct(family: Family, words: np.ndarray) -> np.ndarray:
    """About how many different features so many words hold."""
    tokens = words * float(family.per_word)
    most = NARROW_FEATURES if is_narrow(family) else HEAPS_FACTOR * tokens**HEAPS_POWER
    return np.asarray(np.minimum(tokens, most))
