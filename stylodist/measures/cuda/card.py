"""A graphics card: its arrays, its compiled kernels, and the blocks that stay on it."""

from collections import OrderedDict
from collections.abc import Callable
from functools import cache
from pathlib import Path
from threading import RLock
from typing import Any

import numpy as np

from stylodist.errors import StylodistError
from stylodist.measures.minima import ZERO

THREADS = 256
SIDE = 16  # As in kernels.cu.
# No fused multiply-add, so that a pair gives the same bits from either side, as on the CPU.
OPTIONS = ("--std=c++17", "--fmad=false")
_TYPES = {"uint32": "unsigned int", "float32": "float", "float64": "double"}

Launch = Callable[[tuple[int, ...], tuple[int, ...], tuple[Any, ...]], None]


def patch_of(dtype: np.dtype, terms: int) -> int:
    """As many sums to a thread as its registers hold."""
    return 8 if dtype.itemsize * terms == 4 else 4


def source_of(functions: str, dtype: np.dtype, terms: int, filled: bool) -> str:
    head = (
        f"typedef {_TYPES[dtype.name]} value;\n#define ZERO {ZERO!r}\n"
        f"#define PATCH {patch_of(dtype, terms)}\n#define FILLED {int(filled)}\n"
    )
    template = Path(__file__).with_name("kernels.cu").read_text("utf-8")
    return head + template.replace("// MEASURE", functions)


class Card:
    """`xp` is CuPy, or anything that acts like it. One task uses a card at a time."""

    def __init__(self, xp: Any, memory: int) -> None:
        self.xp, self.memory, self.lock = xp, memory, RLock()
        self._modules: dict[str, Any] = {}
        self._resident: OrderedDict[str, dict[str, Any]] = OrderedDict()

    def kernel(self, source: str, name: str) -> Launch:
        if source not in self._modules:
            self._modules[source] = self.xp.RawModule(code=source, options=OPTIONS)
        return self._modules[source].get_function(name)

    def resident(self, token: str, arrays: Callable[[], dict[str, np.ndarray]]) -> dict[str, Any]:
        """A block's arrays on the card. The longest unused leave when a third of it is full."""
        if token not in self._resident:
            self._resident[token] = {name: self.xp.asarray(x) for name, x in arrays().items()}
        self._resident.move_to_end(token)
        kept = self._resident[token]
        while self._resident and self._size() > self.memory // 3:
            self._resident.popitem(last=False)
        return kept

    def _size(self) -> int:
        return sum(x.nbytes for arrays in self._resident.values() for x in arrays.values())


@cache
def open_card() -> Card:
    """This process's card, once it has compiled and run a kernel and multiplied two matrices."""
    try:
        import cupy
    except ImportError:
        raise StylodistError(
            'CuPy is not installed. Install it with: python -m pip install "stylodist[gpu]"'
        ) from None
    try:
        ones = cupy.ones((2, 2))
        float((ones @ ones).sum())
        return Card(cupy, int(cupy.cuda.Device().mem_info[0]))
    except Exception as error:  # A missing driver, card or library: each has a type of its own.
        raise StylodistError(f"CuPy cannot use an NVIDIA card: {error}") from None


def card_problem() -> str | None:
    try:
        open_card()
    except StylodistError as error:
        return str(error)
    return None
