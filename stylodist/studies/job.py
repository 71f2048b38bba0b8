"""What all jobs share: the base of their settings, and the shape of their outcome.

Settings are imported for `--help`, so they import nothing heavy.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainSerializer,
    PlainValidator,
    ValidationError,
    ValidationInfo,
    WrapValidator,
    field_validator,
)
from pydantic.fields import FieldInfo

from stylodist.errors import StylodistError, unknown_name
from stylodist.locations import is_url, locate, public

if TYPE_CHECKING:
    import pandas as pd
    import pyarrow as pa

    from stylodist.engine.arrays import Sink, Tiled

IN_MEMORY = "(given in Python)"  # What is saved for an input that is not a file.
LARGEST_NUMBER = 10**12  # Beyond any corpus, and far from where 64-bit sums overflow.


def _located(given: object) -> Path:
    if not isinstance(given, str | PathLike) and not is_url(given):
        raise ValueError(f"give a path or a URL, not {given!r}.")
    return locate(given)  # type: ignore[arg-type]


def _existing(path: Path) -> Path:
    if not path.exists():
        raise ValueError(f"{public(path)} does not exist.")
    return path


Location = Annotated[Path, PlainValidator(_located), PlainSerializer(public)]
Existing = Annotated[Location, AfterValidator(_existing)]


def _in_memory(given: object) -> bool:
    """A DataFrame, a dict of texts, or the result of `features`."""
    return isinstance(given, Mapping) or hasattr(given, "iloc") or hasattr(given, "large_tables")


Input = Annotated[
    Existing,
    WrapValidator(lambda given, as_path: given if _in_memory(given) else as_path(given)),
    PlainSerializer(lambda given: IN_MEMORY if _in_memory(given) else public(given)),
]
PATH: Any = {"format": "path"}


def listed(given: object) -> list[str]:
    """A list, or a string with commas."""
    parts = given if isinstance(given, list | tuple) else str(given).split(",")
    return [str(part).strip() for part in parts]


Formats = Annotated[
    tuple[Literal["svg", "png", "pdf"], ...],
    BeforeValidator(lambda given: [*dict.fromkeys(["svg", *map(str.lower, listed(given))])]),
]


def path_field(description: str, default: Any = ..., **options: Any) -> Any:
    """A setting that names a file or folder, which a job file gives relative to itself."""
    return Field(default, description=description, json_schema_extra=PATH, **options)


class Settings(BaseModel):
    """A command's options, a job file's keys and a function's keywords, declared once."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True, allow_inf_nan=False)

    positional_names: ClassVar[tuple[str, ...]] = ("corpus", "input", "other", "train")
    """Of the settings that the command line takes without an option's name, in their order."""

    # These say where a job runs and how it is saved, not what it finds, so they are not recorded.
    out: Location | None = path_field("the folder for the results", None, exclude=True)
    overwrite: bool = Field(
        False, exclude=True, description="write into a folder that holds other results or files"
    )
    figure_formats: Formats | None = Field(
        None,
        exclude=True,
        description="svg, png or pdf; SVG is always saved (default: all three for attribute,"
        " explore and contrast)",
    )
    scheduler: str | None = Field(
        None, exclude=True, description="the address of a Dask scheduler, to run on its cluster"
    )
    workers: int | None = Field(
        None,
        ge=1,
        le=4096,
        exclude=True,
        description="threads on this computer (default: all cores)",
    )
    device: Literal["auto", "cpu", "gpu"] = Field(
        "auto",
        exclude=True,
        description="what computes the distances; auto takes a GPU only if a short trial finds it"
        " right and faster",
    )
    dry_run: bool = Field(
        False, exclude=True, description="read the texts, say what the job will take, and stop"
    )
    quiet: bool = Field(False, exclude=True, description="show no progress")
    seed: int = Field(0, ge=0, lt=2**63, description="the seed for folds, resampling and models")

    @field_validator("*")
    @classmethod
    def _not_huge(cls, value: Any, field: ValidationInfo) -> Any:
        if isinstance(value, int) and abs(value) > LARGEST_NUMBER and field.field_name != "seed":
            raise ValueError(f"the number is too large. Give at most {LARGEST_NUMBER:,}.")
        return value

    @classmethod
    def ordered_fields(cls) -> dict[str, FieldInfo]:
        """The job's own settings, with the required ones first, and then the shared ones."""
        fields = cls.model_fields

        def order(name: str) -> tuple[bool, int]:
            bases = sum(name in getattr(base, "model_fields", ()) for base in cls.__mro__)
            return not fields[name].is_required(), bases

        names = sorted(fields, key=order)
        return {name: cls.model_fields[name] for name in names}

    @classmethod
    def positional(cls) -> list[str]:
        """The settings that the command line takes without an option's name."""
        return [name for name in cls.positional_names if name in cls.model_fields]

    @classmethod
    def paths(cls) -> set[str]:
        """The settings that name a file or a folder."""
        return {name for name, info in cls.model_fields.items() if info.json_schema_extra == PATH}

    def unused(self) -> dict[str, str]:
        """The settings that would have no effect, given the others, each with the reason.

        A job is refused if one of them is not at its default. Subclasses add their own.
        """
        reasons = {}
        if self.scheduler:
            reasons["workers"] = "a cluster has its own workers"
        if self.out is None:
            reasons["overwrite"] = "nothing is saved without out"
        return reasons

    def saved(self) -> dict[str, Any]:
        values = self.model_dump(mode="json", exclude_none=True)
        return {name: values[name] for name in self.ordered_fields() if name in values}

    @classmethod
    def parse(cls, values: Mapping[str, Any], spell: Callable[[str], str] = str) -> Self:
        """Validate, and report every mistake at once under the name that the user typed."""
        try:
            return cls.model_validate(values)
        except ValidationError as invalid:
            problems = []
            for error in invalid.errors():
                name = str(error["loc"][0]) if error["loc"] else ""
                if error["type"] == "extra_forbidden":
                    problems.append(unknown_name("setting", name, cls.model_fields))
                elif error["type"] == "missing":
                    problems.append(
                        f"{spell(name)} is not given: {cls.model_fields[name].description}."
                    )
                else:
                    message = error["msg"].removeprefix("Value error, ")
                    problems.append(f"{spell(name)}: {message}" if name else message)
            raise StylodistError("\n".join(dict.fromkeys(problems))) from None


@dataclass(frozen=True)
class LazyMatrix:
    name: str
    rows: list[str]
    columns: list[str]
    tiled: "Tiled"
    fill: Callable[["Sink"], dict[str, "pd.DataFrame"]]
    """Compute every tile into a sink, and return the tables that come from them."""
    explain: Callable[[str, str], "pd.DataFrame"] | None = None


@dataclass(frozen=True)
class Outcome:
    settings: Settings  # With every choice that was left to the job filled in.
    tables: dict[str, "pd.DataFrame"]
    large_tables: dict[str, Callable[[], Iterator["pa.RecordBatch"]]] = field(default_factory=dict)
    matrix: LazyMatrix | None = None
    files: dict[str, Callable[[], bytes]] = field(default_factory=dict)  # In formats of their own.


Part = tuple[str, "pd.DataFrame"]  # Rows for the table of that name.


def joined_parts(parts: Iterable[Part]) -> dict[str, "pd.DataFrame"]:
    import pandas as pd

    tables: dict[str, list[pd.DataFrame]] = {}
    for name, rows in parts:
        tables.setdefault(name, []).append(rows)
    return {name: pd.concat(rows, ignore_index=True) for name, rows in tables.items()}
