"""The public functions. Each takes its command's options as keywords."""

import json
import platform
import warnings
from collections.abc import Callable, Mapping, Sequence
from hashlib import sha256
from importlib.metadata import version
from inspect import Parameter, Signature, signature
from os import PathLike
from pathlib import Path
from typing import Any, TypeVar

import stylodist
from stylodist.api import folders
from stylodist.api.drawing import Render
from stylodist.api.jobfile import NAME, read_job
from stylodist.api.kinds import KINDS, Kind
from stylodist.api.loading import load_result
from stylodist.api.matrix import Matrix
from stylodist.api.result import Result
from stylodist.corpus.demo import write_addresses
from stylodist.engine.progress import ProgressBars
from stylodist.engine.session import Session
from stylodist.errors import StylodistError, listing
from stylodist.locations import is_url, locate, private_folder
from stylodist.studies.job import Settings
from stylodist.studies.plan import Approval, DryRunEnded, Plan, awaiting

Where = str | PathLike[str]
Function = TypeVar("Function", bound=Callable[..., Any])


def _takes(kind: str) -> Callable[[Function], Function]:
    """Show a kind's settings in a function's signature and help."""

    def document(function: Function) -> Function:
        fields = KINDS[kind].settings.ordered_fields()
        own = list(signature(function).parameters.values())[:-1]
        keywords = [
            Parameter(name, Parameter.KEYWORD_ONLY, default=field.default)
            for name, field in fields.items()
            if name not in {parameter.name for parameter in own}
        ]
        function.__signature__ = Signature(own + keywords)  # type: ignore[attr-defined]
        lines = (f"{name}: {field.description}" for name, field in fields.items())
        function.__doc__ = "\n".join([function.__doc__ or "", "", *lines])
        return function

    return document


@_takes("sweep")
def sweep(corpus: Any, **settings: Any) -> Result:
    """Find which measure, MFW and fragment length name the author best."""
    return execute(KINDS["sweep"], {"corpus": corpus, **settings})


@_takes("inspect")
def inspect(corpus: Any, **settings: Any) -> Result:
    """Show what was read from a corpus, and what in it will mislead."""
    return execute(KINDS["inspect"], {"corpus": corpus, **settings})


@_takes("features")
def features(corpus: Any, **settings: Any) -> Matrix:
    """The table of frequencies, as a lazy labelled matrix."""
    return execute(KINDS["features"], {"corpus": corpus, **settings})


@_takes("distances")
def distances(input: Any, other: Any = None, **settings: Any) -> Matrix:
    """The distances, as a lazy labelled matrix. An input may also be a DataFrame of frequencies."""
    return execute(KINDS["distances"], {"input": input, "other": other, **settings})


@_takes("attribute")
def attribute(corpus: Any, disputed: Any, **settings: Any) -> Result:
    """Name the author of disputed texts, and say how often such a verdict is wrong."""
    return execute(KINDS["attribute"], {"corpus": corpus, "disputed": disputed, **settings})


@_takes("explore")
def explore(corpus: Any, **settings: Any) -> Result:
    """Draw a corpus as trees, a network and maps."""
    return execute(KINDS["explore"], {"corpus": corpus, **settings})


@_takes("contrast")
def contrast(corpus: Any, **settings: Any) -> Result:
    """Find the words that set two groups of texts apart."""
    return execute(KINDS["contrast"], {"corpus": corpus, **settings})


@_takes("parse")
def parse(corpus: Any, **settings: Any) -> Result:
    """Find lemmas, tags and relations, or the metre of verse."""
    return execute(KINDS["parse"], {"corpus": corpus, **settings})


@_takes("classify")
def classify(corpus: Any, **settings: Any) -> Result:
    """Find which features and models tell authors apart, and why."""
    return execute(KINDS["classify"], {"corpus": corpus, **settings})


@_takes("verify")
def verify(train: Any = None, **settings: Any) -> Result:
    """Say whether two texts have the same author: for labelled pairs, or for one case."""
    return execute(KINDS["verify"], {"train": train, **settings})


def demo(**settings: Any) -> Result:
    """Sweep the State of the Union addresses. Takes the settings of `sweep`."""
    return execute(*demo_job(settings))


def run(job: Where, **settings: Any) -> Result:
    """Run a job file, or repeat the job of a result folder. Keywords replace its settings."""
    return execute(*file_job(job, settings))


def load(folder: Where) -> Result:
    """Open a saved result."""
    return load_result(locate(folder))


def demo_job(settings: Mapping[str, Any]) -> tuple[Kind, dict[str, Any]]:
    corpus = write_addresses(private_folder("state-of-the-union"))
    return KINDS["sweep"], {"corpus": corpus, "lengths": "1250:5000:sqrt2", **settings}


def file_job(
    job: Where, settings: Mapping[str, Any]
) -> tuple[Kind, dict[str, Any], dict[str, str]]:
    path = locate(job)
    kind, saved, record = read_job(path / NAME if path.is_dir() else path)
    return kind, saved | dict(settings), record.get("inputs", {})


def execute(
    kind: Kind,
    values: Mapping[str, Any],
    recorded: Mapping[str, str] | None = None,
    *,
    spell: Callable[[str], str] = str,
    default_out: Path | None = None,
    helpers: Sequence[Render] = (),
) -> Any:
    """Check everything that can be checked, run the job, and save it if there is a folder.

    Gives a Result, which may be a Matrix; or a Plan, for a dry run.
    """
    values = dict(values)
    session: Session | None = values.pop("session", None)
    settings = kind.settings.parse(values, spell)
    if session is not None and (settings.scheduler or settings.workers):
        raise StylodistError(
            "session: a Session already says where the job runs. Give scheduler and workers to it."
        )
    study = kind.module("run")
    inputs = study.open_inputs(settings)
    hashes = inputs.hashes()
    if recorded and (changed := sorted({name for name, _ in recorded.items() ^ hashes.items()})):
        warnings.warn(f"changed since this job was first run: {listing(changed)}.", stacklevel=3)
    job = _identify(kind, settings, hashes)
    out = settings.out or (default_out and folders.free_folder(default_out.absolute(), job))
    if out:
        folders.check_folder(out, job, settings.overwrite)
    if session is None:
        listeners = [] if settings.quiet else [ProgressBars()]
        session = Session(settings.scheduler, settings.workers, listeners)
    try:
        with session, awaiting(Approval(settings.dry_run, None if is_url(out) else out)):
            outcome = study.run(session, settings.model_copy(update={"out": out}), inputs)
            if isinstance(outcome, Plan):
                outcome.approve(session)
    except DryRunEnded as ended:
        return ended.plan
    libraries = {name: version(name) for name in ("numpy", "scipy", "numba", "dask", "pyarrow")}
    record = {
        "jobs": list(dict.fromkeys([job, _identify(kind, outcome.settings, hashes)])),
        "versions": {"stylodist": stylodist.__version__, "python": platform.python_version()}
        | libraries,
        "inputs": hashes,
    }
    tables = kind.conform(outcome.tables)
    parts = kind, outcome.settings.saved(), record, tables, outcome.large_tables
    result = (
        Matrix(*parts, lazy=outcome.matrix)
        if outcome.matrix
        else Result(*parts, files=outcome.files)
    )
    result.figure_formats = settings.figure_formats
    if out:
        result._save(out, settings.overwrite, helpers)
    return result


def _identify(kind: Kind, settings: Settings, hashes: Mapping[str, str]) -> str:
    """Equal for jobs that give the same results."""
    values = {k: v for k, v in settings.saved().items() if k not in settings.paths()}
    return sha256(json.dumps([kind.name, values, hashes], sort_keys=True).encode()).hexdigest()
