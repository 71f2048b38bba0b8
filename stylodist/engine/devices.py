"""The choice between the CPU and a card."""

import warnings
from collections.abc import Sequence
from typing import TYPE_CHECKING

from stylodist.engine.graph import task
from stylodist.engine.session import Session
from stylodist.errors import CancelledError, StylodistError
from stylodist.measures.declaration import Measure

if TYPE_CHECKING:
    from stylodist.measures.cuda.device import Gpu


def choose_gpu(
    session: Session, device: str, measures: Sequence[Measure], searching: bool = False
) -> "Gpu | None":
    """A card that agrees with the CPU on the measures' matrices or searches; or None for the CPU.

    Asking for the GPU gets it or an error, never a silent CPU. `auto` takes a card only if it is
    also faster, and where there is a card it says which it took.
    """
    if device == "cpu":
        return None
    if problem := session.runner.card_problem():
        if device == "gpu":
            raise StylodistError(f"--device gpu: {problem}")
        return None
    searching = searching or any(measure.interval for measure in measures)  # Matrices have none.
    if device == "gpu":
        return _proved(session, measures, searching)
    try:
        gpu = _proved(session, measures, searching)
        speed = _speed(session, gpu, measures, searching)
    except CancelledError:
        raise
    except StylodistError as error:
        warnings.warn(f"--device auto took the CPU, because {error}", stacklevel=2)
        return None
    chosen = "GPU" if speed > 1 else "CPU"
    warnings.warn(
        f"--device auto took the {chosen}. In a short trial the GPU gave the same results,"
        f" at {speed:.2g} times the speed of the CPU. Give --device to choose without this trial.",
        stacklevel=2,
    )
    return gpu if speed > 1 else None


def _proved(session: Session, measures: Sequence[Measure], searching: bool) -> "Gpu":
    """The card, once it has run the measures' kernels. Other workers prove theirs on first use."""
    from stylodist.measures.cuda.device import Gpu
    from stylodist.measures.cuda.proof import exercise

    gpu = Gpu.of(measures)
    proofs = [
        task(exercise, measure=measure, gpu=gpu, searching=searching, on_gpu=True)
        for measure in measures
    ]
    session.gather(*proofs, stage="Checking the GPU")
    return gpu


def _speed(session: Session, gpu: "Gpu", measures: Sequence[Measure], searching: bool) -> float:
    """How many times faster one card is than all the session's threads."""
    from stylodist.measures.cuda import proof

    one_core = 0.0
    card = 0.0
    for measure in measures:  # One at a time, so that no race waits for another.
        node = task(proof.race, measure=measure, gpu=gpu, searching=searching, on_gpu=True)
        (times,) = session.gather(node)
        one_core += times.one_core
        card += times.card
    return one_core / session.threads / card
