"""The command line's options, made from the settings models."""

import argparse
from collections.abc import Container, Sequence
from contextlib import suppress
from typing import Any, Literal, NamedTuple, NoReturn, get_args, get_origin

from pydantic.fields import FieldInfo

import stylodist
from stylodist.api.kinds import KINDS, Kind, kind_named
from stylodist.errors import StylodistError, unknown_name
from stylodist.studies.counting_settings import FamilySettings, ReadingSettings
from stylodist.studies.job import Settings

EVERYDAY = "everyday options"
FURTHER = "further options"
# The headings in --help for the settings that commands share. The first that has a setting wins.
SHARED: dict[str, type[Settings]] = {
    "running and saving": Settings,
    "reading the texts": ReadingSettings,
    "choosing the features": FamilySettings,
}
# What most jobs set, in whichever command has it. Required options and inputs count too.
EVERYDAY_NAMES = frozenset(
    {"out", "features", "mfw", "length", "lengths", "measure", "measures", "method", "models"}
    | {"target", "primary", "secondary", "column", "hold_out", "typography", "verse"}
)
RUN = "run a job file, or repeat the job of a result folder"
SUBMIT = "start a job file that runs on after this command, here or on a cluster"


class Command(NamedTuple):
    name: str
    kind: Kind | None  # Of the job that it runs, if it runs one.
    values: dict[str, Any]  # The settings that were given, as strings for the model to read.


def option(name: str) -> str:
    """A setting's name on the command line."""
    return "--" + name.replace("_", "-")


class _Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        super().__init__(allow_abbrev=False, argument_default=argparse.SUPPRESS, **options)
        self.options: list[str] = []

    def error(self, message: str) -> NoReturn:
        raise StylodistError(f"{message}. See '{self.prog} --help'.")

    def add_settings(self, kind: Kind, stored: bool = False, without: Container[str] = ()) -> None:
        """With `stored`, a job file has the settings, and any of them may be replaced."""
        headings = [EVERYDAY, FURTHER, *reversed(SHARED)]
        groups = {heading: self.add_argument_group(heading) for heading in headings}
        fields = kind.settings.ordered_fields()
        positional = [] if stored else kind.settings.positional()
        for name in positional:
            if name not in without:
                count: dict[str, Any] = {} if fields[name].is_required() else {"nargs": "?"}
                self.add_argument(name, metavar=name.upper(), help=_help(fields[name]), **count)
        offered = kind.fields()
        for name, field in fields.items():
            if name in positional:
                continue
            details = _details(field, stored)
            if name not in offered:
                details["help"] = argparse.SUPPRESS
            spellings = [option(name)]
            if stored and name == "input":  # So that --corpus moves the job of any result.
                spellings.append("--corpus")
            groups[_heading(kind, name)].add_argument(*spellings, dest=name, **details)
            self.options.append(option(name))

    def read(self, arguments: Sequence[str]) -> dict[str, Any]:
        """The values of the arguments, all of which must be known."""
        namespace, unknown = self.parse_known_args(arguments)
        if options := [word.partition("=")[0] for word in unknown if word.startswith("--")]:
            if not self.options:
                self.error(f"unknown option '{options[0]}'")
            raise StylodistError(unknown_name("option", options[0], self.options))
        if unknown:
            self.error(f"unexpected '{unknown[0]}' (lists take commas, not spaces)")
        return vars(namespace)


def parse(arguments: Sequence[str]) -> Command:
    """The command that the arguments give."""
    purposes = {"app": "do it all in a browser: add texts, ask a question, and read the answer"}
    purposes |= {kind.name: kind.purpose for kind in KINDS.values()} | {
        "demo": "sweep the State of the Union addresses",
        "run": RUN,
        "submit": SUBMIT,
        "status": "show how submitted jobs stand",
        "cancel": "stop a submitted job",
        "cache": "show or clear the cache of finished work",
        "check-gpu": "check an NVIDIA card against the CPU, and print its speeds",
    }
    if not arguments or arguments[0].startswith("-"):
        _overview(purposes).parse_args(arguments[:1] or ["--help"])  # It exits.
    name, *rest = arguments
    if name not in purposes:
        raise StylodistError(unknown_name("command", name, purposes))
    if name in ("run", "submit"):
        stored = _stored_kind(name, rest)
        return Command(name, stored, _run_parser(name, stored).read(rest))
    parser = _Parser(prog=f"stylodist {name}", description=purposes[name])
    if name == "cache":
        parser.add_argument("--clear", action="store_true", help="delete its entries")
        parser.options.append("--clear")
    if name in ("status", "cancel"):
        _add_job_id(parser, required=name == "cancel")
    if name == "app":
        _add_app_options(parser)
    if name in ("app", "cache", "check-gpu", "status", "cancel"):
        return Command(name, None, parser.read(rest))
    kind = KINDS["sweep" if name == "demo" else name]
    parser.add_settings(kind, without=["corpus"] if name == "demo" else [])
    parser.usage = _usage(parser)
    return Command(name, kind, parser.read(rest))


def _overview(purposes: dict[str, str]) -> _Parser:
    parser = _Parser(prog="stylodist", description=stylodist.__doc__)
    parser.add_argument("--version", action="version", version=f"stylodist {stylodist.__version__}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for name, purpose in purposes.items():
        commands.add_parser(name, help=purpose)
    return parser


def _add_app_options(parser: _Parser) -> None:
    where = "where the projects are kept (default: 'stylodist projects' in your home folder)"
    parser.add_argument("folder", metavar="FOLDER", nargs="?", help=where)
    parser.add_argument(
        "--no-browser", dest="browser", action="store_false", help="only print the address"
    )
    parser.add_argument("--port", type=int, help="the port on this computer (default: a free one)")
    parser.options += ["--no-browser", "--port"]


def _add_job_id(parser: _Parser, required: bool) -> None:
    count: dict[str, Any] = {} if required else {"nargs": "?"}
    parser.add_argument("id", metavar="ID", help="the job's id, as submit printed it", **count)
    parser.add_argument("--scheduler", help="the cluster, for jobs that another computer submitted")
    parser.options.append("--scheduler")


def _run_parser(command: str, kind: Kind | None) -> _Parser:
    purpose = RUN if command == "run" else SUBMIT
    usage = "%(prog)s JOB [options]"
    parser = _Parser(prog=f"stylodist {command}", description=purpose, usage=usage)
    parser.add_argument("job", metavar="JOB", help="a TOML file; options replace its settings")
    if kind:
        parser.add_settings(kind, stored=True)
    else:
        parser.epilog = (
            "It takes every option of the job's own command, such as --out, and also --corpus."
            f" 'stylodist {command} JOB --help' lists them."
        )
    return parser


def _stored_kind(command: str, arguments: Sequence[str]) -> Kind:
    """The kind of the job that `run` or `submit` is given. Its options are that kind's."""
    if arguments and not arguments[0].startswith("-"):
        job = arguments[0]
    else:
        job = _job_after_options(command, arguments)
    from stylodist.api.jobfile import find_job

    stored = find_job(job)
    return kind_named(stored.kind, stored.path)


def _job_after_options(command: str, arguments: Sequence[str]) -> str:
    """One option may take different numbers of values in different kinds, so each is tried."""
    if not {"-h", "--help"} & set(arguments):
        for kind in KINDS.values():
            with suppress(StylodistError):
                return _run_parser(command, kind).read(arguments)["job"]
    parser = _run_parser(command, None)
    parser.parse_known_args(arguments)  # It prints the help, or says that JOB is missing.
    raise StylodistError("cannot read these options. Put JOB before them.")


def _heading(kind: Kind, name: str) -> str:
    field = kind.settings.model_fields[name]
    own_input = name in kind.settings.paths() and name not in FamilySettings.model_fields
    if name in EVERYDAY_NAMES or field.is_required() or own_input:
        return EVERYDAY
    shared = (heading for heading, base in SHARED.items() if name in base.model_fields)
    return next(shared, FURTHER)


def _details(field: FieldInfo, stored: bool) -> dict[str, Any]:
    """The arguments of `add_argument` for a setting."""
    details: dict[str, Any] = {"help": _help(field), "required": field.is_required() and not stored}
    if field.annotation is bool:
        can_be_on = stored or field.default
        details["action"] = argparse.BooleanOptionalAction if can_be_on else "store_true"
    elif field.default is not None and not field.is_required() and not stored:
        details["help"] += f" (default: {field.default})".replace("%", "%%")
    is_optional = type(None) in get_args(field.annotation)
    annotation = get_args(field.annotation)[0] if is_optional else field.annotation
    if get_origin(annotation) is Literal:
        details["metavar"] = "|".join(map(str, get_args(annotation)))
    if annotation == tuple[str, str]:
        details |= {"nargs": 2, "metavar": ("ONE", "OTHER")}
    return details


def _help(field: FieldInfo) -> str:
    return (field.description or "").replace("%", "%%")


def _usage(parser: _Parser) -> str:
    """Only what must be given, where argparse would list every option."""
    words = ["%(prog)s"]
    for action in parser._actions:
        if not action.option_strings:
            words.append(str(action.metavar) if action.nargs is None else f"[{action.metavar}]")
        elif action.required:
            words.append(f"{action.option_strings[0]} {action.dest.upper()}")
    return " ".join([*words, "[options]"])
