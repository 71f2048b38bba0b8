"""The command line's options, made from the settings models."""

import argparse
from collections.abc import Container, Mapping, Sequence
from typing import Any, Literal, NoReturn, get_args, get_origin

from pydantic.fields import FieldInfo

import stylodist
from stylodist.api.kinds import KINDS
from stylodist.errors import StylodistError, unknown_name
from stylodist.studies.job import Settings


def option(name: str) -> str:
    return "--" + name.replace("_", "-")


class _Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        super().__init__(allow_abbrev=False, argument_default=argparse.SUPPRESS, **options)
        self.options: list[str] = []

    def error(self, message: str) -> NoReturn:
        raise StylodistError(f"{message}. See '{self.prog} --help'.")

    def add_settings(
        self,
        fields: Mapping[str, FieldInfo],
        positional: Container[str] = (),
        shown: Container[str] | None = None,
    ) -> None:
        """Values stay strings, for the model to read."""
        for name, field in fields.items():
            details: dict[str, Any] = {"help": field.description}
            if name in positional:
                count: dict[str, Any] = {} if field.is_required() else {"nargs": "?"}
                self.add_argument(name, metavar=name.upper(), **details | count)
                continue
            details["required"] = bool(positional) and field.is_required()
            if field.annotation is bool:
                details["action"] = "store_true"
            elif field.default is not None and not field.is_required():
                details["help"] += f" (default: {field.default})"
            if get_origin(field.annotation) is Literal:
                details["metavar"] = "|".join(get_args(field.annotation))
            if field.annotation == tuple[str, str] | None:
                details |= {"nargs": 2, "metavar": ("ONE", "OTHER")}
            if shown is not None and name not in shown:
                details["help"] = argparse.SUPPRESS
            self.add_argument(option(name), **details)
            self.options.append(option(name))


def parse(arguments: Sequence[str]) -> tuple[str, dict[str, Any]]:
    """The command, and the settings that were given."""
    parser = _Parser(prog="stylodist", description=stylodist.__doc__)
    parser.add_argument("--version", action="version", version=f"stylodist {stylodist.__version__}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)

    def command(name: str, purpose: str) -> Any:
        return commands.add_parser(name, help=purpose, description=purpose)

    for kind in KINDS.values():
        command(kind.name, kind.purpose).add_settings(
            kind.settings.ordered_fields(), kind.settings.positional()
        )
    sweep = KINDS["sweep"].settings.ordered_fields()
    demo = command("demo", "sweep the State of the Union addresses")
    demo.add_settings({name: field for name, field in sweep.items() if name != "corpus"})
    run = command("run", "run a job file, or repeat the job of a result folder")
    run.add_argument("job", metavar="JOB", help="a TOML file; options replace its settings")
    run.add_settings(
        {n: f for kind in KINDS.values() for n, f in kind.settings.ordered_fields().items()},
        shown=Settings.model_fields,
    )
    run.epilog = "Any option of the job's own command can be given too, and --corpus."
    cache = command("cache", "show or clear the cache of finished work")
    cache.add_argument("--clear", action="store_true", help="delete its entries")

    if arguments and not arguments[0].startswith("-") and arguments[0] not in commands.choices:
        raise StylodistError(unknown_name("command", arguments[0], commands.choices))
    namespace, unknown = parser.parse_known_args(arguments or ["--help"])
    values = vars(namespace)
    name = values.pop("command")
    if options := [word.partition("=")[0] for word in unknown if word.startswith("--")]:
        raise StylodistError(unknown_name("option", options[0], commands.choices[name].options))
    if unknown:
        commands.choices[name].error(f"unexpected '{unknown[0]}' (lists take commas, not spaces)")
    return name, values
