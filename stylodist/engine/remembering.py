"""Finished fits, kept in the store so that a job which is run again resumes."""

import time
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from threading import Lock
from typing import Any

from stylodist.engine.archiving import UnsupportedValueError, archived, restored
from stylodist.engine.graph import Node
from stylodist.engine.session import Session
from stylodist.engine.store import Store, key
from stylodist.source import fingerprint

SAVED_AFTER_SECONDS = 2.0  # A shorter stage is not worth resuming, and saves nothing.
LARGEST_BYTES = 2**27  # Saving a result takes twice its memory again.
LIBRARIES = ("numpy", "scipy", "numba", "pandas", "scikit-learn", "torch", "catboost")


def gather_remembered(session: Session, nodes: Sequence[Node], stage: str) -> list[Any]:
    """The tasks' results, in order: from the store, or else computed and put there."""
    store = session.store
    names = [key("fit", node.key, _software()) for node in nodes]
    results = _recalled(store, names)
    todo = [number for number in range(len(nodes)) if number not in results]
    unsaved: list[int] = []
    lock = Lock()
    began = time.monotonic()
    with session.stage(stage, len(todo)) as advance:

        def receive(place: int, result: Any) -> None:
            with lock:
                results[todo[place]] = result
                unsaved.append(todo[place])
                while unsaved and time.monotonic() - began >= SAVED_AFTER_SECONDS:
                    number = unsaved.pop()
                    _save(store, names[number], results[number])
            advance(1)

        if todo:
            session.each([nodes[number] for number in todo], receive)
    if len(unsaved) < len(todo):
        store.trim()
    return [results[number] for number in range(len(nodes))]


def _recalled(store: Store, names: Sequence[str]) -> dict[int, Any]:
    present = store.present(names)
    results = {}
    for number, name in enumerate(names):
        if name in present:
            with suppress(ValueError, TypeError, KeyError):  # Then it is computed.
                if arrays := store.get(name):
                    results[number] = restored(arrays)
    return results


def _save(store: Store, name: str, result: Any) -> None:
    with suppress(UnsupportedValueError):  # Then it is computed again.
        arrays = archived(result)
        if sum(array.nbytes for array in arrays.values()) <= LARGEST_BYTES:
            store.put(name, arrays)


@cache
def _software() -> str:
    """What shapes a fit, beside what its task's key covers."""
    parts = [fingerprint("learn", "studies", "clustering", "audit", "jit.py")]
    for library in LIBRARIES:
        with suppress(PackageNotFoundError):
            parts.append(f"{library} {version(library)}")
    return ", ".join(parts)
