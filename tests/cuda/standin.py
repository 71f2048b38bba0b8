"""A stand-in for CuPy: NumPy behind a wall like a card's, and kernels run on the CPU."""

import ctypes
import subprocess
from hashlib import sha256
from pathlib import Path
from threading import Event
from types import SimpleNamespace

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

EXPORTS = (
    "\nEXPORT(sums, true) EXPORT(finish, false)\n#ifdef INTERVAL\nEXPORT(exact, false)\n#endif\n"
)


def inside(value):
    if isinstance(value, tuple | list):
        return type(value)(map(inside, value))
    assert not isinstance(value, np.ndarray), "an array on the host met one on the card"
    return value.array if isinstance(value, OnCard) else value


def outside(value):
    if isinstance(value, tuple | list):
        return type(value)(map(outside, value))
    return OnCard(value) if isinstance(value, np.ndarray) else value


def on_card(function):
    def call(*arguments, **options):
        return outside(function(*inside(arguments), **{k: inside(v) for k, v in options.items()}))

    return call


class OnCard(NDArrayOperatorsMixin):
    def __init__(self, array):
        self.array = array

    def __array__(self, *_, **__):
        raise AssertionError("an array left the card without asnumpy")

    def __array_ufunc__(self, ufunc, method, *arguments, **options):
        assert "where" not in options, "CuPy's ufuncs have no `where`"
        return on_card(getattr(ufunc, method))(*arguments, **options)

    def __array_function__(self, function, types, arguments, options):
        return on_card(function)(*arguments, **options)

    def __getattr__(self, name):
        if name.startswith("__"):
            raise AttributeError(name)
        value = getattr(self.array, name)
        return on_card(value) if callable(value) else outside(value)

    def __getitem__(self, key):
        return outside(self.array[inside(key)])

    def __setitem__(self, key, value):
        self.array[inside(key)] = inside(value)

    def __len__(self):
        return len(self.array)


class StandIn:
    def __init__(self, compiler, folder):
        self.compiler = compiler
        self.folder = folder
        self.freed = Event()
        self.add = SimpleNamespace(at=on_card(np.add.at))

    def get_default_memory_pool(self):
        return SimpleNamespace(free_all_blocks=self.freed.set)

    def __getattr__(self, name):
        return on_card(getattr(np, name))

    def asarray(self, value, dtype=None):
        return OnCard(np.array(value.array if isinstance(value, OnCard) else value, dtype))

    def asnumpy(self, value):
        return value.array.copy()

    def empty(self, shape, dtype):
        return OnCard(np.full(shape, 77, dtype))

    def RawModule(self, code, options):
        library = self.folder / f"{sha256(code.encode()).hexdigest()}.so"
        if not library.exists():
            flags = ["-std=c++17", "-O1", "-ffp-contract=off", "-shared", "-fPIC", "-x", "c++", "-"]
            source = Path(__file__).with_name("shim.h").read_text() + code + EXPORTS
            subprocess.run(
                [self.compiler, *flags, "-o", library], input=source.encode(), check=True
            )
        return Module(ctypes.CDLL(str(library)))


class Module:
    def __init__(self, library):
        self.library = library

    def get_function(self, name):
        def launch(grid, block, arguments):
            given, wanted = inside(arguments), (ctypes.c_int * 32)()
            count = getattr(self.library, f"describe_{name}")(wanted)
            kinds = [100 * (x.ndim > 0) + 10 * (x.dtype.kind == "f") + x.itemsize for x in given]
            assert kinds == wanted[:count], "CuPy would pass these bytes without a word"
            assert min(grid) > 0
            assert all(x.flags.c_contiguous for x in given)
            cells = [np.array(x.ctypes.data if x.ndim else x) for x in given]
            pointers = (ctypes.c_void_p * count)(*(cell.ctypes.data for cell in cells))
            getattr(self.library, f"launch_{name}")(*(*grid, 1)[:2], *block, pointers)

        return launch
