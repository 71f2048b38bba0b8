"""Jobs that write a few small files, in processes that can be stopped at any step."""

import multiprocessing
import os
import signal
import sys

from stylodist.corpus.decoding import decode
from stylodist.errors import StylodistError
from stylodist.results import files
from stylodist.results.claims import Claim
from stylodist.results.jobfile import NAME, format_job
from stylodist.results.reserving import reserve, settle

CHANGES = {"os.rename", "os.remove", "os.rmdir", "os.mkdir"}
if sys.platform == "win32":
    PROCESSES = multiprocessing.get_context("spawn")
else:  # Its children start in milliseconds, with everything imported.
    PROCESSES = multiprocessing.get_context("forkserver")
    PROCESSES.set_forkserver_preload([__name__])
decode(b"kind", NAME)  # Whatever it loads at its first use, the children inherit.


def results_of(job):
    """Two jobs have some names in common, and some of their own."""
    names = ("table.csv", f"{job}.csv", "figures/a.svg", "m.zarr/c/0/0", "report.html")
    return {name: f"{name} of {job}".encode() for name in names}


def writer(job):
    def write(draft):
        for name, data in results_of(job).items():
            (draft / name).parent.mkdir(parents=True, exist_ok=True)
            (draft / name).write_bytes(data)
        hashes = {name: files.hash_of(draft / name) for name in files.names_in(draft)}
        columns = {"table": {}, job: {}}
        record = {"jobs": [job], "files": hashes, "columns": columns}
        (draft / NAME).write_bytes(format_job("inspect", {}, record))
        return hashes | {NAME: files.hash_of(draft / NAME)}

    return write


def publish(folder, job, overwrite=True):
    with reserve(folder, Claim(job, overwrite)) as reservation:
        reservation.publish(writer(job))


def visible(folder):
    """What a user sees in a folder, but for its job file."""
    found = {}
    for path in folder.iterdir() if folder.exists() else ():
        if path.is_dir() and not path.name.startswith("."):
            found |= {f"{path.name}/{name}": data for name, data in visible(path).items()}
        elif path.is_file() and path.name != NAME:
            found[path.name] = path.read_bytes()
    return found


def at_step(step, action):
    """Do something just before this process's `step`th change to the disk."""
    steps = iter(range(10**6))

    def hook(event, arguments):
        writes = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
        if (event in CHANGES or writes) and next(steps) == step:
            action()

    sys.addaudithook(hook)


def die():
    os.kill(os.getpid(), getattr(signal, "SIGKILL", signal.SIGTERM))


def publish_until_killed(folder, job, step):
    at_step(step, die)
    publish(folder, job)


def publish_until_moving(folder, job, name):
    def hook(event, arguments):
        if event == "os.rename" and os.fspath(arguments[1]) == str(folder / name):
            die()

    sys.addaudithook(hook)
    publish(folder, job)


def settle_until_killed(folder, step):
    at_step(step, die)
    settle(folder)


def publish_with_a_pause(folder, job, step, pipe):
    """Says "paused" and waits for an answer. Then says how it ended."""

    def pause():
        pipe.send("paused")
        pipe.recv()

    at_step(step, pause)
    try:
        publish(folder, job, overwrite=False)
        pipe.send("published")
    except StylodistError as error:
        pipe.send(type(error).__name__)


def is_killed(function, *arguments):
    child = PROCESSES.Process(target=function, args=arguments)
    child.start()
    child.join()
    assert child.exitcode != 1, "the child raised an error"
    return child.exitcode != 0
