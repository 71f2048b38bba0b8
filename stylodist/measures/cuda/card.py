"""A graphics card: its arrays, its compiled kernels, and the blocks that stay on it."""

from collections import OrderedDict
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from threading import RLock, Timer
from typing import Any

import numpy as np

from stylodist.errors import StylodistError
from stylodist.measures.minima import ZERO

THREADS = 256
SIDE = 16  # As in kernels.cu.
# No fused multiply-add, so that a pair gives the same bits from either side, as on the CPU.
OPTIONS = ("--std=c++17", "--fmad=false")
IDLE_SECONDS = 2.0  # Longer than the gaps between one job's tasks.
REMEDY = "Run the job with --device cpu. `stylodist check-gpu` tests the card."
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

    def __init__(self, xp: Any, memory: int, name: str = "unnamed") -> None:
        self.xp = xp
        self.memory = memory
        self.name = name
        self.proved: set[tuple[str, str]] = set()  # The kernels that agreed with the CPU.
        self._lock = RLock()
        self._idle: Timer | None = None
        self._modules: dict[str, Any] = {}
        self._resident: OrderedDict[str, dict[str, Any]] = OrderedDict()

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """Hold the card for a task. Its memory is given back once no other task follows.

        A worker, or an array that is computed later, cannot know which task is a job's last.
        """
        with self._lock:
            if self._idle:
                self._idle.cancel()
            try:
                yield
            except StylodistError:
                raise
            except Exception as error:  # The driver, cuBLAS and the compiler share no other type.
                cause = f"{type(error).__name__}: {str(error).strip().rstrip('.')}"
                raise StylodistError(f"the GPU failed ({cause}). {REMEDY}") from error
            finally:
                self._idle = Timer(IDLE_SECONDS, self.release)
                self._idle.daemon = True
                self._idle.start()

    def release(self) -> None:
        """Give the card's memory back to other programs."""
        with self._lock, suppress(Exception):  # A card that has failed may refuse even this.
            self._resident.clear()
            self.xp.get_default_memory_pool().free_all_blocks()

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
        device = cupy.cuda.Device()
        name = cupy.cuda.runtime.getDeviceProperties(device.id)["name"].decode()
        return Card(cupy, int(device.mem_info[0]), name)
    except Exception as error:  # A missing driver, card or library: each has a type of its own.
        raise StylodistError(f"CuPy cannot use an NVIDIA card: {error}") from None


def card_problem() -> str | None:
    """Why this process can use no card, if it cannot."""
    try:
        open_card()
    except StylodistError as error:
        return str(error)
    return None
