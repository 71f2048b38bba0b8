"""The choice between the CPU and a card."""

from collections.abc import Sequence

from stylodist.engine.session import Session
from stylodist.errors import StylodistError
from stylodist.measures.cuda.device import Gpu
from stylodist.measures.declaration import Measure


def choose_gpu(session: Session, device: str, measures: Sequence[Measure]) -> Gpu | None:
    """None for the CPU. Asking for the GPU gets it or an error, never a silent CPU."""
    if device == "cpu":
        return None
    try:
        if problem := session.runner.card_problem():
            raise StylodistError(f"--device gpu: {problem}")
        return Gpu.of(measures)
    except StylodistError:
        if device == "gpu":
            raise
        return None
