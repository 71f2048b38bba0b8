"""Nested values as plain arrays and JSON. Unlike a pickle, an archive can name no code to run."""

import json
import sys
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np
import pandas as pd

OUTLINE = "outline"
# Where the named tuples and dataclasses that an archive may hold are defined. They hold only data.
RECORD_MODULES = ("stylodist.learn.", "stylodist.studies.", "stylodist.counting.notation")

Arrays = dict[str, np.ndarray]


class UnsupportedValueError(TypeError):
    """An archive cannot hold this value exactly."""


def archived(value: Any) -> Arrays:
    """The value's arrays, and an outline of how they are nested."""
    arrays: Arrays = {}
    outline = json.dumps(_outline(value, arrays))
    return arrays | {OUTLINE: np.frombuffer(outline.encode(), np.uint8)}


def restored(arrays: Mapping[str, np.ndarray]) -> Any:
    """The value that was archived."""
    return _value(json.loads(arrays[OUTLINE].tobytes()), arrays)


def _outline(value: Any, arrays: Arrays) -> Any:
    """A JSON scalar as it is, and anything else as a list that begins with what it is."""
    kind = type(value)
    if value is None or kind in (bool, int, float, str):
        return value
    if isinstance(value, np.number | np.bool_) and value.dtype.kind in "biuf":
        return ["number", value.dtype.str, value.item()]
    if kind is np.ndarray and not value.dtype.hasobject:
        name = str(len(arrays))
        arrays[name] = value
        return ["array", name]
    if kind in (list, tuple):
        return [kind.__name__, *(_outline(part, arrays) for part in value)]
    if kind is dict:
        return ["dict", *(_outline(pair, arrays) for pair in value.items())]
    if kind is pd.DataFrame and value.columns.is_unique:
        columns = {name: _column(value[name]) for name in value.columns.tolist()}
        index = value.index
        labels = len(index) if index.equals(pd.RangeIndex(len(index))) else index.to_numpy()
        return ["table", _outline(columns, arrays), _outline(labels, arrays)]
    if names := _field_names(kind):
        parts = (_outline(getattr(value, name), arrays) for name in names)
        return ["record", kind.__module__, kind.__qualname__, *parts]
    raise UnsupportedValueError(kind.__name__)


def _column(column: pd.Series) -> Any:
    if isinstance(column.dtype, np.dtype) and not column.dtype.hasobject:
        return column.to_numpy()
    if str(column.dtype) not in ("str", "object"):
        raise UnsupportedValueError(str(column.dtype))
    return str(column.dtype), column.tolist()


def _value(outline: Any, arrays: Mapping[str, np.ndarray]) -> Any:
    match outline:
        case ["number", dtype, number]:
            return np.dtype(dtype).type(number)
        case ["array", name]:
            return arrays[name]
        case ["list", *parts]:
            return [_value(part, arrays) for part in parts]
        case ["tuple", *parts]:
            return tuple(_value(part, arrays) for part in parts)
        case ["dict", *pairs]:
            return dict(_value(pair, arrays) for pair in pairs)
        case ["table", columns, labels]:
            return _table(_value(columns, arrays), _value(labels, arrays))
        case ["record", module, name, *parts]:
            return _record(module, name, [_value(part, arrays) for part in parts])
        case list():
            raise UnsupportedValueError(str(outline[:1]))
    return outline


def _table(columns: Mapping[Any, Any], labels: int | np.ndarray) -> pd.DataFrame:
    index = pd.RangeIndex(labels) if isinstance(labels, int) else pd.Index(labels)
    series = {
        name: pd.Series(column[1], index, column[0]) if isinstance(column, tuple) else column
        for name, column in columns.items()
    }
    return pd.DataFrame(series, index)


def _record(module: str, name: str, parts: list[Any]) -> Any:
    """It is made without calling the class, and only if its module is already loaded."""
    kind: Any = vars(sys.modules[module]).get(name) if module in sys.modules else None
    names = _field_names(kind) if isinstance(kind, type) else ()
    if not names or len(names) != len(parts):
        raise UnsupportedValueError(name)
    if issubclass(kind, tuple):
        return tuple.__new__(kind, parts)
    record = object.__new__(kind)
    for field_name, part in zip(names, parts, strict=True):
        object.__setattr__(record, field_name, part)
    return record


def _field_names(kind: type) -> tuple[str, ...]:
    """Empty unless it is one of stylodist's own named tuples or dataclasses."""
    if not kind.__module__.startswith(RECORD_MODULES):
        return ()
    if is_dataclass(kind):
        return tuple(field.name for field in fields(kind))
    return getattr(kind, "_fields", ()) if issubclass(kind, tuple) else ()
