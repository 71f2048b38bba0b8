"""The public functions. Each takes its command's options as keywords."""

from collections.abc import Callable, Mapping
from inspect import Parameter, Signature, signature
from os import PathLike
from typing import Any, TypeVar

from stylodist.api.executing import execute
from stylodist.api.jobfile import Job, read_job
from stylodist.api.kinds import KINDS
from stylodist.api.loading import load_result
from stylodist.api.matrix import Matrix
from stylodist.api.result import Result
from stylodist.corpus.demo import write_addresses
from stylodist.locations import locate, private_folder

Where = str | PathLike[str]
Function = TypeVar("Function", bound=Callable[..., Any])
SESSION = "session: a stylodist.Session, to follow the job's progress or to cancel it"


def _takes(kind: str) -> Callable[[Function], Function]:
    """Show a kind's settings in a function's signature and help."""

    def document(function: Function) -> Function:
        fields = KINDS[kind].fields()
        own = list(signature(function).parameters.values())[:-1]
        keywords = [
            Parameter(name, Parameter.KEYWORD_ONLY, default=field.default)
            for name, field in fields.items()
            if name not in {parameter.name for parameter in own}
        ]
        keywords.append(Parameter("session", Parameter.KEYWORD_ONLY, default=None))
        function.__signature__ = Signature(own + keywords)  # type: ignore[attr-defined]
        lines = (f"{name}: {field.description}" for name, field in fields.items())
        function.__doc__ = "\n".join([function.__doc__ or "", "", *lines, SESSION])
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


@_takes("segment")
def segment(text: Any, candidates: Any = None, **settings: Any) -> Result:
    """Find who wrote which part of a text, or where its style changes."""
    return execute(KINDS["segment"], {"text": text, "candidates": candidates, **settings})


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
    return execute(*read_job(job, settings))


def load(folder: Where) -> Result:
    """Open a saved result."""
    return load_result(locate(folder))


def demo_job(settings: Mapping[str, Any]) -> Job:
    corpus = write_addresses(private_folder("state-of-the-union"))
    return Job(KINDS["sweep"], {"corpus": corpus, "lengths": "1250:5000:sqrt2", **settings})
