"""Every command, by every route, on corpora of many sizes and shapes, beside a baseline."""

import json
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

import stylodist
from benchmarks.timing import command, header, row, timed
from stylodist.cli.options import option
from stylodist.engine.processes import ONE_THREAD
from tests.clusters import CommandCluster
from tests.corpora import write


def make_inputs(data, folder):
    """From `english`, `russian`, `verse` and `verification`, under `data`."""
    novels = {path.stem: path.read_text().split(" ") for path in sorted(data.glob("english/*.txt"))}
    names = list(novels)
    longest = sorted(names, key=lambda name: -len(novels[name]))[:3]
    corpora = {
        "tiny": {n: novels[n][1000:1600] for k, n in enumerate(names[:15]) if k % 3},
        "usual": {n: words[: len(words) // 10] for n, words in novels.items()},
        "three": {f"{'AAB'[k]}_{k}": novels[n] for k, n in enumerate(longest)},
        "500": {
            f"a{a}_{w}": novels[names[a % 75]][(3 * (a // 75) + w) * 700 :][:700]
            for a in range(500)
            for w in range(3)
        },
        "disputed": {"x": novels[names[0]][-4000:-1000]},
    }
    made = {
        name: write(folder / name, {n: " ".join(t) for n, t in own.items()})
        for name, own in corpora.items()
    }
    pairs = pd.read_csv(data / "verification/pairs/open300_train.csv")
    poems = pd.read_json(data / "verse/poems.jsonl", lines=True)
    for size, count, share in (("tiny", 5, 60), ("usual", 80, 10), ("large", 800, 1)):
        made[f"{size} pairs"], made[f"{size} poems"] = (
            folder / f"{size}.csv",
            folder / f"{size}.jsonl",
        )
        chosen = pairs.groupby("LABEL").head(count) if count < 10 else pairs[: 2 * count]
        chosen.to_csv(made[f"{size} pairs"], index=False)
        poems[::share].to_json(made[f"{size} poems"], orient="records", lines=True)
    return made | {
        "large": data / "english",
        "russian": data / "russian",
        "poems": data / "verse/poems_lemmas.jsonl",
    }


def jobs(made, model):
    """Each is a command, an input and settings."""
    disputed, primary = str(made["disputed"]), min(made["tiny"].iterdir()).stem.split("_")[0]
    for size in ("tiny", "usual", "large"):
        length = 150 if size == "tiny" else 2500
        yield from (
            (name, size, {}) for name in ("inspect", "features", "distances", "explore", "classify")
        )
        yield "contrast", size, {"primary": primary, "length": length}
        yield "sweep", size, {"lengths": length}
        yield "attribute", size, {"disputed": disputed, "length": length}
        yield "verify", f"{size} pairs", {}
        yield "parse", f"{size} poems", {"model": str(model)}
    yield "sweep", "poems", {"lengths": 100}
    yield "classify", "poems", {"target": "Pushkin"}
    yield "distances", "poems", {}
    yield "sweep", "three", {"lengths": 2500}
    yield "sweep", "russian", {"lengths": 5000}
    yield "attribute", "russian", {"disputed": disputed, "length": 2500}
    yield "sweep", "usual", {"lengths": 2500, "features": "chars:2-4"}
    yield "distances", "usual", {"length": 1000, "mfw": 20_000}
    yield "sweep", "usual", {"lengths": 200, "measures": "burrows,cosine-delta"}
    yield "sweep", "large", {"lengths": 2500, "mfw": 1000}
    yield "attribute", "500", {"disputed": disputed, "length": 625}
    yield "explore", "500", {}
    yield "explore", "500", {"figure_formats": "svg"}
    yield "explore", "large", {"figure_formats": "svg"}
    yield "classify", "500", {}
    yield "classify", "large", {"length": 2500}


def baseline(name, given, **options):
    call = [
        sys.executable,
        "-m",
        "benchmarks.baselines",
        name,
        json.dumps(given),
        json.dumps(options),
    ]
    seconds, done = timed(lambda: subprocess.run(call, capture_output=True, text=True, check=True))
    return seconds + float(done.stdout)


def in_python(name, given, settings):
    result = getattr(stylodist, name)(given, quiet=True, device="cpu", **settings)
    return result.compute() if isinstance(result, stylodist.Matrix) else result


def main(data, model, only, routes):
    header(
        "Command",
        "Input",
        "Settings",
        "Command line",
        "Python",
        "Cluster",
        "Baseline",
        "Ratio",
        "Start-up",
    )
    with (
        TemporaryDirectory() as scratch,
        CommandCluster(folder := Path(scratch), ONE_THREAD) as cluster,
    ):
        made, floors = make_inputs(data, folder), {}
        for name in ("one", "two") if "cluster" in routes else ():
            cluster.worker(name)
        os.environ["STYLODIST_CACHE_GB"] = "0"
        for name, size, settings in jobs(made, model):
            if only and not any(word in f"{name} {size} {settings}" for word in only):
                continue
            out = folder / name
            words = [name, made[size], "--out", out, "--overwrite"]
            words += [part for key, value in settings.items() for part in (option(key), value)]
            # A first run loads each process's libraries, or compiles.
            repeats = 2 if "tiny" in size else 1
            seconds, _ = min(command(*words) for _ in range(repeats))
            others = {
                "python": lambda name=name, size=size, settings=settings: in_python(
                    name, made[size], settings
                ),
                "cluster": lambda words=words: command(*words, "--scheduler", cluster.address),
            }
            times = [
                f"{timed(run, repeats=repeats)[0]:.1f}" if route in routes else ""
                for route, run in others.items()
            ]
            peer = baseline(name, str(made[size]), **settings)
            if name not in floors:
                figures = [path.name for path in out.glob("figures/*")]
                floors[name] = baseline(
                    "start_up", figures, learning=name in ("classify", "verify")
                )
            shown = ", ".join(
                f"{k} {v}" for k, v in settings.items() if k not in ("disputed", "model", "primary")
            )
            ours = f"{seconds:.1f}", *times, f"{peer:,.1f}", f"{peer / seconds:.1f}×"
            row(f"`{name}`", size, shown, *ours, f"{floors[name]:.1f}")
