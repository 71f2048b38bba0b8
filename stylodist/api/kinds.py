"""The registry of job kinds. Their code is named, not imported, to keep `--help` quick."""

from collections.abc import Mapping
from dataclasses import dataclass
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType
from typing import TYPE_CHECKING

from pydantic.fields import FieldInfo

from stylodist.errors import StylodistError, unknown_name
from stylodist.locations import public
from stylodist.studies.attribute.settings import AttributeSettings
from stylodist.studies.classify.settings import ClassifySettings
from stylodist.studies.contrast.settings import ContrastSettings
from stylodist.studies.distances.settings import DistancesSettings
from stylodist.studies.explore.settings import ExploreSettings
from stylodist.studies.features.settings import FeaturesSettings
from stylodist.studies.inspect.settings import InspectSettings
from stylodist.studies.job import Settings
from stylodist.studies.parse.settings import ParseSettings
from stylodist.studies.segment.settings import SegmentSettings
from stylodist.studies.sweep.settings import SweepSettings
from stylodist.studies.verify.settings import VerifySettings

if TYPE_CHECKING:
    import pandas as pd

    from stylodist.studies.schema import Schema


@dataclass(frozen=True)
class Kind:
    name: str
    purpose: str
    settings: type[Settings]
    many_figures: bool = False  # Enough to repay starting other processes to draw them.
    uses_gpu: bool = False
    matrix: str | None = None  # The name of the matrix that it makes, if it makes one.

    def fields(self) -> dict[str, FieldInfo]:
        """The settings to offer."""
        fields = self.settings.ordered_fields()
        return {name: field for name, field in fields.items() if self.uses_gpu or name != "device"}

    def unused(self, settings: Settings) -> dict[str, str]:
        """The settings that were changed from their defaults to no effect, each with the reason."""
        reasons = settings.unused()
        if settings.device == "gpu" and not self.uses_gpu:
            reasons["device"] = f"{self.name} runs only on the CPU"
        return {
            name: reason
            for name, reason in reasons.items()
            if name in settings.model_fields_set
            and getattr(settings, name) != self.settings.model_fields[name].default
        }

    def module(self, name: str) -> ModuleType:
        """A module in the command's folder: `run`, `schemas` or `report`."""
        return import_module(self.module_name(name))

    def module_name(self, name: str) -> str:
        return f"stylodist.studies.{self.name}.{name}"

    def schemas(self) -> Mapping[str, "Schema"]:
        """The tables that it declares, by name."""
        return self.module("schemas").TABLES if find_spec(self.module_name("schemas")) else {}

    def conform(self, tables: Mapping[str, "pd.DataFrame"]) -> dict[str, "pd.DataFrame"]:
        """The tables, with their declared columns and types."""
        schemas = self.schemas()
        if not schemas:
            return dict(tables)
        if undeclared := [name for name in tables if name not in schemas]:
            raise KeyError(f"tables that {self.name} does not declare: {undeclared}")
        return {name: schemas[name].conform(table) for name, table in tables.items()}


KINDS = {
    kind.name: kind
    for kind in (
        Kind(
            "sweep",
            "find which measure, MFW and fragment length name the author best",
            SweepSettings,
            uses_gpu=True,
            many_figures=True,
        ),
        Kind(
            "inspect",
            "show what was read from a corpus, and what in it will mislead",
            InspectSettings,
        ),
        Kind(
            "features",
            "make the table of frequencies",
            FeaturesSettings,
            matrix="frequencies",
        ),
        Kind(
            "distances",
            "make the matrix of distances, from texts or from a table of frequencies",
            DistancesSettings,
            matrix="distances",
            uses_gpu=True,
        ),
        Kind(
            "attribute",
            "name the author of a disputed text, with an honest error rate",
            AttributeSettings,
            uses_gpu=True,
            many_figures=True,
        ),
        Kind(
            "segment",
            "find who wrote which part of a text, or where its style changes",
            SegmentSettings,
        ),
        Kind(
            "explore",
            "draw a corpus as trees, a network and maps",
            ExploreSettings,
            uses_gpu=True,
            many_figures=True,
        ),
        Kind(
            "contrast",
            "find the words that set two groups of texts apart",
            ContrastSettings,
            many_figures=True,
        ),
        Kind(
            "parse",
            "find lemmas, tags, relations and metre",
            ParseSettings,
        ),
        Kind(
            "classify",
            "find which features and models tell authors apart, and why",
            ClassifySettings,
            uses_gpu=True,
            many_figures=True,
        ),
        Kind(
            "verify",
            "say whether two texts have the same author, with a likelihood ratio",
            VerifySettings,
        ),
    )
}


def kind_named(name: str, job_file: object) -> Kind:
    """The kind that a job file names."""
    if name not in KINDS:
        raise StylodistError(f"{public(job_file)}: {unknown_name('kind', name, KINDS)}")
    return KINDS[name]
