import argparse
import os
import platform
from importlib import import_module
from importlib.metadata import version
from pathlib import Path

# These pin OpenBLAS to an older, slower kernel on some machines. Neither side should suffer them.
for name in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):
    os.environ.pop(name, None)

parser = argparse.ArgumentParser("python -m benchmarks")
commands = parser.add_subparsers(dest="name", required=True)
sweep = commands.add_parser("sweep", help="the whole command beside the best-of-breed loop")
sweep.add_argument("corpus", type=Path)
sweep.add_argument("--length", type=int, default=2500)
sweep.add_argument("--samples", type=int, default=3, help="MFW values at which to time the peers")
counting = commands.add_parser(
    "counting", help="text to counts beside CountVectorizer, on one core"
)
counting.add_argument("corpora", type=Path, nargs="+")

options = vars(parser.parse_args())
libraries = ("stylodist", "numpy", "numba", "scipy", "faiss-cpu", "simsimd", "scikit-learn")
print(f"{platform.machine()}, {os.cpu_count()} cores;", *(f"{n} {version(n)}" for n in libraries))
import_module(f"benchmarks.{options.pop('name')}").main(**options)
