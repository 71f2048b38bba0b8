"""What a verification will take."""

import math
from collections.abc import Sequence

from stylodist.engine.session import Session
from stylodist.studies.plan import Plan
from stylodist.studies.verify.measuring import PAIRS_IN_A_TASK, POOL, WORDS_IN_A_TASK
from stylodist.studies.verify.settings import WORD_BASELINES, VerifySettings

CHARACTERS_IN_A_WORD = 6
BASELINE_CHARACTERS = 1e8  # Above this, the word baselines are compared only if they are named.
# Measured on PAN 2014's sets and on pairs cut from novels.
CHARACTER_SECONDS = 1.5e-6
PAIR_SECONDS = 3e-3
TASK_BYTES = 2.5e8  # The dense views of a pool and of a task's pairs.
COMPARED_BYTES = 20  # For each character of the texts in a task.
BASELINE_BYTES = 12  # For each character of all the texts.
CLIENT_BYTES = 3  # For each character, since it is held as given, cleaned and encoded.
ROW_BYTES = 2000  # For each pair: its measurements and its answers.
REPORT_BYTES = 1e6


def plan_of(
    session: Session, settings: VerifySettings, methods: Sequence[str], pairs: int, characters: int
) -> Plan:
    """The size of a job on so many pairs, with so many characters in all."""
    pair_characters = characters / pairs
    in_a_task = min(pairs, PAIRS_IN_A_TASK) * pair_characters
    in_a_task = min(in_a_task, max(WORDS_IN_A_TASK * CHARACTERS_IN_A_WORD, pair_characters))
    in_a_pool = min(pairs, POOL) * pair_characters
    task_memory = TASK_BYTES + COMPARED_BYTES * min(in_a_task + in_a_pool, characters)
    if set(methods) & set(WORD_BASELINES):
        task_memory = max(task_memory, BASELINE_BYTES * characters)
    fits = settings.repeats * math.comb(settings.folds + 1, 2)
    return Plan(
        fragments={0: 2 * pairs},
        tasks=max(math.ceil(characters / in_a_task), settings.folds) + fits,
        task_memory=task_memory,
        result_memory=CLIENT_BYTES * characters + ROW_BYTES * pairs * settings.repeats,
        disk=REPORT_BYTES + ROW_BYTES * pairs,
        core_seconds=CHARACTER_SECONDS * characters + PAIR_SECONDS * pairs,
        threads=session.threads,
        remedy="Give fewer or shorter pairs, or only --methods fusion.",
    )
