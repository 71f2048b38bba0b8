"""The course of every job: check, reserve a folder, run, and publish."""

import json
import os
import platform
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import is_dataclass
from hashlib import sha256
from importlib import import_module
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

import stylodist
from stylodist.api.drawing import Render
from stylodist.api.jobfile import Origin, counts_digest
from stylodist.api.kinds import Kind
from stylodist.api.matrix import Matrix
from stylodist.api.result import Result
from stylodist.corpus.text import Corpus
from stylodist.engine.progress import ProgressBars
from stylodist.engine.session import Session
from stylodist.errors import KeptElsewhereError, StylodistError, listing
from stylodist.locations import is_url, public
from stylodist.results.checking import REPORT
from stylodist.results.claims import Claim, check_place, displaced_by
from stylodist.results.jobfile import NAME
from stylodist.results.reserving import Reservation, reserve, reserve_free
from stylodist.results.workspace import Workspace
from stylodist.studies.job import Outcome, Settings
from stylodist.studies.plan import Approval, DryRunEnded, awaiting

RECORDED_LIBRARIES = ("numpy", "scipy", "numba", "dask", "pyarrow")

Spelling = Callable[[str], str]


def execute(
    kind: Kind,
    values: Mapping[str, Any],
    origin: Origin | None = None,
    *,
    spell: Spelling = str,
    default_out: Path | None = None,
    helpers: Sequence[Render] = (),
    on_session: Callable[[Session], None] = lambda _: None,
    on_reserved: Callable[[Path], None] = lambda _: None,
) -> Any:
    """A job's Result, saved if there is a folder; or its Plan, for a dry run.

    `values` are its settings, and may hold a `session`. `spell` gives a setting's name as the user
    typed it. Without `out`, results go to `default_out`, or to the first free folder like it.
    `on_session` is shown the job's session. `on_reserved` is told the folder once it is the job's
    own, before any heavy work.
    """
    values = dict(values)
    session: Session | None = values.pop("session", None)
    if values.get("overwrite") and default_out and values.get("out") is None:
        values["out"] = default_out
    settings = _checked_settings(kind, values, origin, spell)
    session = _session_for(settings, session)
    on_session(session)
    study = kind.module("run")
    inputs = study.open_inputs(settings)
    hashes = inputs.hashes()
    same_texts = _warn_of_changed_inputs(origin, hashes)
    read = list(_paths_read(settings, values, origin, inputs))
    claim = Claim(_identify(kind, settings, hashes), settings.overwrite, read, _outputs(kind))
    reservation = _reservation(settings, claim, default_out)
    with reservation or nullcontext():
        if reservation:
            on_reserved(reservation.folder)
        folder = reservation.folder if reservation else settings.out or default_out
        approval = _approval(settings, folder)
        try:
            with session, awaiting(approval):
                outcome = study.run(session, settings.model_copy(update={"out": folder}), inputs)
        except DryRunEnded as ended:
            return ended.plan
        if not approval.given:
            raise RuntimeError(f"{kind.name} never approved its plan: it must call Plan.approve.")
        result = _result_of(kind, outcome, claim, hashes)
        result.figure_formats = settings.figure_formats
        if same_texts and origin:
            _warn_of_changed_counts(origin, result)
        if reservation:
            session.raise_if_cancelled()
            _publish(result, reservation, helpers, anywhere=settings.out is None)
    return result


def _checked_settings(
    kind: Kind, values: Mapping[str, Any], origin: Origin | None, spell: Spelling
) -> Settings:
    """The settings, of which none is ignored. Those of a stored job may be dropped instead."""
    settings = kind.settings.parse(values, spell)
    unused = kind.unused(settings)
    inherited = origin.inherited if origin else frozenset()
    messages = {name: f"{spell(name)} would have no effect: {unused[name]}." for name in unused}
    if refused := [message for name, message in messages.items() if name not in inherited]:
        raise StylodistError("\n".join(refused))
    if not unused:
        return settings
    if origin and not origin.stored.as_written:
        for message in messages.values():
            warnings.warn(f"{public(origin.stored.path)}: {message}", stacklevel=2)
    return kind.settings.parse({key: values[key] for key in values if key not in unused}, spell)


def _session_for(settings: Settings, given: Session | None) -> Session:
    if given is None:
        listeners = [] if settings.quiet else [ProgressBars()]
        return Session(settings.scheduler, settings.workers, listeners)
    if not isinstance(given, Session):
        raise StylodistError(f"session: give a stylodist.Session, not {given!r}.")
    if settings.scheduler or settings.workers:
        raise StylodistError(
            "session: a Session already says where the job runs. Give scheduler and workers to it."
        )
    return given


def _identify(kind: Kind, settings: Settings, hashes: Mapping[str, str]) -> str:
    """An id that is equal for jobs that give the same results."""
    values = {key: value for key, value in settings.saved().items() if key not in settings.paths()}
    return sha256(json.dumps([kind.name, values, hashes], sort_keys=True).encode()).hexdigest()


def _outputs(kind: Kind) -> list[str]:
    """The files that a job of this kind may write, as far as they are known before it runs."""
    tables = [*kind.schemas(), *([kind.matrix] if kind.matrix else [])]
    return [NAME, REPORT, *(f"{name}.csv" for name in tables)]


def _paths_read(
    settings: Settings, values: Mapping[str, Any], origin: Origin | None, inputs: object
) -> Iterator[Path]:
    """Every file and folder that the job reads."""
    if origin and not origin.stored.as_written:  # One that stylodist wrote is a result.
        yield origin.stored.path
    for name in settings.paths() - {"out"}:
        given = values.get(name)
        if is_url(given):
            yield getattr(settings, name)
        elif isinstance(given, str | PathLike):  # As it was typed, since it may be a link.
            yield Path(given).expanduser().absolute()
        elif isinstance(given, Matrix) and given.folder and "matrix" in given.record:
            yield given.folder / given.record["matrix"]
    yield from _text_files(inputs)


def _text_files(inputs: object) -> Iterator[Path]:
    """The files of every corpus among a job's inputs."""
    if isinstance(inputs, Corpus):
        yield from (text.path for text in inputs.texts if text.path)
    elif is_dataclass(inputs):
        yield from _text_files(getattr(inputs, "__dict__", {}))
    elif isinstance(inputs, dict | list | tuple):
        for part in inputs.values() if isinstance(inputs, dict) else inputs:
            if not isinstance(part, str):
                yield from _text_files(part)


def _reservation(settings: Settings, claim: Claim, default_out: Path | None) -> Reservation | None:
    """A dry run is refused as the job would be, but takes nothing."""
    if settings.dry_run:
        if settings.out:
            check_place(settings.out)
            displaced_by(claim, settings.out, claim.outputs)
        return None
    if settings.out:
        return reserve(settings.out, claim)
    return reserve_free(default_out.absolute(), claim) if default_out else None


def _approval(settings: Settings, folder: Path | None) -> Approval:
    if folder is None:
        return Approval(settings.dry_run)
    workspace = Workspace(folder if is_url(folder) else folder.absolute())
    drafted_in = workspace.home.parent if is_url(folder) else workspace.folder
    return Approval(settings.dry_run, drafted_in, workspace.held_bytes())


def _result_of(kind: Kind, outcome: Outcome, claim: Claim, hashes: Mapping[str, str]) -> Result:
    tables = kind.conform(outcome.tables)
    if "findings" in tables:
        tables["findings"] = _without_private_paths(tables["findings"], outcome.settings)
    versions = {"stylodist": stylodist.__version__, "python": platform.python_version()}
    versions |= {name: import_module(name).__version__ for name in RECORDED_LIBRARIES}
    record = {
        "jobs": list(dict.fromkeys([claim.job, _identify(kind, outcome.settings, hashes)])),
        "counts": counts_digest(tables),
        "versions": versions,
        "inputs": hashes,
    }
    parts: dict[str, Any] = {
        "kind": kind,
        "settings": outcome.settings.saved(),
        "record": record,
        "tables": tables,
        "large_tables": outcome.large_tables,
        "files": outcome.files,
        "input_paths": claim.inputs,
    }
    return Matrix(**parts, lazy=outcome.matrix) if outcome.matrix else Result(**parts)


def _without_private_paths(findings: pd.DataFrame, settings: Settings) -> pd.DataFrame:
    """The findings, in which an input goes by its name and not by the path to it."""
    saved = settings.saved()
    places = [saved[name] for name in settings.paths() & saved.keys()]
    messages = findings.message
    for place in sorted(places, key=len, reverse=True) if len(findings) else ():
        name = place.rstrip("/").rpartition("/" if is_url(place) else os.sep)[2]
        messages = messages.str.replace(place, name, regex=False) if name else messages
    return findings.assign(message=messages)


def _warn_of_changed_inputs(origin: Origin | None, hashes: Mapping[str, str]) -> bool:
    """Whether a stored job is repeated on the inputs of its first run."""
    recorded = origin.stored.record.get("inputs") if origin else None
    if not recorded:
        return False
    names = recorded.keys() | hashes.keys()
    changed = sorted(name for name in names if recorded.get(name) != hashes.get(name))
    if changed:
        warnings.warn(f"changed since this job was first run: {listing(changed)}.", stacklevel=4)
    return not changed


def _warn_of_changed_counts(origin: Origin, result: Result) -> None:
    if origin.counts and origin.counts != result.record["counts"]:
        first = str(origin.stored.record.get("versions", {}).get("stylodist", ""))
        remedy = "Compare texts.csv and wordlist.csv."
        if first.startswith(("0.1.", "0.2.")) and result.settings.get("tokenizer") == "letters":
            remedy = "To count as it did, give --tokenizer letters-0.2."
        warnings.warn(
            f"the files are the same, but their counts differ from those that stylodist {first}"
            f" made when this job was first run, so the results may differ too. {remedy}",
            stacklevel=4,
        )


def _publish(
    result: Result, reservation: Reservation, helpers: Sequence[Render], anywhere: bool
) -> None:
    """`anywhere`: the user named no folder, so results kept in another are no failure."""
    try:
        result.publish(reservation, helpers)
    except KeptElsewhereError as error:
        if not anywhere:
            raise
        warnings.warn(str(error), stacklevel=2)
