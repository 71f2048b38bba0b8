"""Stylometry with honest error rates: every measure, word count and fragment length at once."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from stylodist.errors import StylodistError

if TYPE_CHECKING:
    from stylodist.api.functions import demo, load, run, sweep
    from stylodist.api.result import Result

__version__ = "0.1.0"
__all__ = ["Result", "StylodistError", "demo", "load", "run", "sweep"]


def __getattr__(name: str) -> Any:
    """Import on first use, so that `import stylodist` is instant."""
    if name not in __all__:
        raise AttributeError(f"module 'stylodist' has no attribute '{name}'")
    module = "result" if name == "Result" else "functions"
    return getattr(import_module(f"stylodist.api.{module}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
