"""What all jobs share: the base of their settings, and the shape of their outcome.

Settings are imported for `--help`, so they import nothing heavy.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError, field_validator
from pydantic.fields import FieldInfo

from stylodist.errors import StylodistError, unknown_name

if TYPE_CHECKING:
    import pandas as pd
    import pyarrow as pa

Location = Annotated[Path, AfterValidator(lambda path: path.expanduser().resolve())]


class Settings(BaseModel):
    """A command's options, a job file's keys and a function's keywords, declared once."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    # These say where a job runs, not what it finds, so they are not saved with its results.
    out: Location | None = Field(None, exclude=True, description="the folder for the results")
    overwrite: bool = Field(
        False, exclude=True, description="write into a folder that holds other results or files"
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
        "auto", exclude=True, description="what computes the distances"
    )
    quiet: bool = Field(False, exclude=True, description="show no progress")
    seed: int = Field(0, ge=0, lt=2**63, description="the seed for resampling")

    @field_validator("device")
    @classmethod
    def _has_device(cls, device: str) -> str:
        if device == "gpu":
            raise ValueError("this version of stylodist computes on the CPU only.")
        return device

    @classmethod
    def ordered_fields(cls) -> dict[str, FieldInfo]:
        """The job's own settings, with the required ones first, and then the shared ones."""
        names = sorted(
            cls.model_fields,
            key=lambda name: (
                not cls.model_fields[name].is_required(),
                name in Settings.model_fields,
            ),
        )
        return {name: cls.model_fields[name] for name in names}

    @classmethod
    def paths(cls) -> set[str]:
        """The settings that name a file or a folder."""
        fields = cls.model_fields.items()
        return {name for name, info in fields if info.annotation in (Path, Location | None)}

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
                else:
                    message = error["msg"].removeprefix("Value error, ")
                    problems.append(f"{spell(name)}: {message}" if name else message)
            raise StylodistError("\n".join(dict.fromkeys(problems))) from None


@dataclass(frozen=True)
class Outcome:
    settings: Settings  # With every choice that was left to the job filled in.
    tables: dict[str, "pd.DataFrame"]
    large_tables: dict[str, Callable[[], Iterator["pa.RecordBatch"]]] = field(default_factory=dict)
