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
matrices = commands.add_parser("matrices", help="one float32 matrix beside the fastest peers")
matrices.add_argument("corpus", type=Path)
matrices.add_argument("--dense", action="store_true", help="fill in the zeros, to defeat sparsity")
matrices.add_argument("--measures", default="")
gpu = commands.add_parser("gpu", help="the GPU's rates, and its results beside the CPU's")
gpu.add_argument("corpus", type=Path)
large = commands.add_parser("large", help="a matrix that is larger than memory, written to Zarr")
large.add_argument("corpus", type=Path)
large.add_argument("--rows", type=int, default=60_000)
cluster = commands.add_parser("cluster", help="one worker, two, and threads; a kill and a rerun")
cluster.add_argument("corpus", type=Path)
cluster.add_argument("--workers", type=int, nargs="*", default=[1, 2])
scale = commands.add_parser("scale", help="sampled sweeps of 75 to 750 generated works")
scale.add_argument("corpus", type=Path)
attribution = commands.add_parser("attribution", help="verdicts on works and authors held out")
attribution.add_argument("data", type=Path, help="the folder that holds the corpora")
attribution.add_argument("--parts", nargs="*", help="only these, such as pan18 or reuters")
classify = commands.add_parser("classify", help="a grid beside plain scikit-learn pipelines")
classify.add_argument("corpus", type=Path, help="the lemmatised passages")
classify.add_argument(
    "--part", choices=["accuracy", "linear", "others", "solver", "coins", "messages"], required=True
)
classify.add_argument("--models", nargs="*", help="only these of the others")
parse = commands.add_parser("parse", help="two workers beside a plain UDPipe loop")
parse.add_argument("corpus", type=Path)
parse.add_argument("model", type=Path)
verify = commands.add_parser("verify", help="accuracy on pairs and on PAN 2014, and speed")
verify.add_argument("folder", type=Path, help="with pairs/*.csv and pan14/*/; for cases, a corpus")
verify.add_argument("--part", choices=["pairs", "pan14", "cases", "kinds", "speed"], required=True)
everything = commands.add_parser("everything", help="every command, route, size and shape")
everything.add_argument("data", type=Path, help="with english, russian, verse and verification")
everything.add_argument("model", type=Path, help="a Russian UDPipe model")
everything.add_argument("--only", nargs="*", help="the rows that hold one of these words")
everything.add_argument("--routes", nargs="*", default=["python", "cluster"])
commands.add_parser("graph", help="the graph for a million fragments, and a projection")

options = vars(parser.parse_args())
libraries = ("stylodist", "numpy", "numba", "scipy", "faiss-cpu", "simsimd", "scikit-learn")
print(f"{platform.machine()}, {os.cpu_count()} cores;", *(f"{n} {version(n)}" for n in libraries))
import_module(f"benchmarks.{options.pop('name')}").main(**options)
