"""Stylometry with honest error rates: every measure, word count and fragment length at once."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from stylodist.errors import (
    CancelledError,
    DamagedResultError,
    FolderInUseError,
    KeptElsewhereError,
    StylodistError,
)

if TYPE_CHECKING:
    from stylodist.api.attributor import Attributor
    from stylodist.api.caching import cache
    from stylodist.api.functions import (
        attribute,
        classify,
        contrast,
        demo,
        distances,
        explore,
        features,
        inspect,
        load,
        parse,
        run,
        segment,
        sweep,
        verify,
    )
    from stylodist.api.matrix import Matrix
    from stylodist.api.result import Result
    from stylodist.api.submitting import cancel, status, submit
    from stylodist.api.transformer import StyleFeatures
    from stylodist.engine.session import Session
    from stylodist.measures.cuda.checkup import check_gpu
    from stylodist.measures.custom import define_measure
    from stylodist.results.submitted import JobStatus

__version__ = "0.3.0"
__all__ = [
    "Attributor",
    "CancelledError",
    "DamagedResultError",
    "FolderInUseError",
    "JobStatus",
    "KeptElsewhereError",
    "Matrix",
    "Result",
    "Session",
    "StyleFeatures",
    "StylodistError",
    "attribute",
    "cache",
    "cancel",
    "check_gpu",
    "classify",
    "contrast",
    "define_measure",
    "demo",
    "distances",
    "explore",
    "features",
    "inspect",
    "load",
    "parse",
    "run",
    "segment",
    "status",
    "submit",
    "sweep",
    "verify",
]
_HOMES = {
    "Attributor": "api.attributor",
    "JobStatus": "results.submitted",
    "Matrix": "api.matrix",
    "Result": "api.result",
    "Session": "engine.session",
    "StyleFeatures": "api.transformer",
    "cache": "api.caching",
    "cancel": "api.submitting",
    "check_gpu": "measures.cuda.checkup",
    "define_measure": "measures.custom",
    "status": "api.submitting",
    "submit": "api.submitting",
}


def __getattr__(name: str) -> Any:
    """Import on first use, so that `import stylodist` is instant."""
    if name not in __all__:
        raise AttributeError(f"module 'stylodist' has no attribute '{name}'")
    return getattr(import_module(f"stylodist.{_HOMES.get(name, 'api.functions')}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
