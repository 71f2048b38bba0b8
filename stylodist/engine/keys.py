"""Names for tasks that come from their content, so that equal work is known to be equal."""

import pickle
from hashlib import sha256
from types import FunctionType, SimpleNamespace
from typing import Any
from uuid import uuid4

from stylodist.measures.declaration import Measure

KEY_LENGTH = 32  # Hexadecimal digits: 128 bits.


class _ContentPickler(pickle.Pickler):
    """Writes only to be hashed. A function is named by its place, if that says what it does."""

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, Measure):
            return tuple, ([value.identity, value.interval is None, value.whole_vocabulary],)
        if hasattr(value, "py_func"):  # A Numba kernel.
            return tuple, ([value.py_func],)
        if isinstance(value, FunctionType | type) and value.__module__ == "__main__":
            raise pickle.PicklingError("a script can define the same name again")
        if isinstance(value, FunctionType) and hasattr(value, "__wrapped__"):
            return tuple, ([value.__wrapped__],)
        return NotImplemented


def content_key(*parts: object) -> str:
    """A hash of the parts; or a unique name, where one of them cannot be described."""
    digest = sha256()
    pickler = _ContentPickler(SimpleNamespace(write=digest.update), protocol=5)
    pickler.fast = True  # Otherwise the bytes depend on which equal objects are the same object.
    try:
        pickler.dump(parts)
    except (pickle.PicklingError, AttributeError, TypeError, ValueError, RecursionError):
        return uuid4().hex
    return digest.hexdigest()[:KEY_LENGTH]
