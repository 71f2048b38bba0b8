"""The registry of job kinds. Their code is named, not imported, to keep `--help` quick."""

from collections.abc import Mapping
from dataclasses import dataclass
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType
from typing import TYPE_CHECKING

from stylodist.studies.attribute.settings import AttributeSettings
from stylodist.studies.classify.settings import ClassifySettings
from stylodist.studies.contrast.settings import ContrastSettings
from stylodist.studies.explore.settings import ExploreSettings
from stylodist.studies.inspect.settings import InspectSettings
from stylodist.studies.job import Settings
from stylodist.studies.matrices.settings import DistancesSettings, FeaturesSettings
from stylodist.studies.parse.settings import ParseSettings
from stylodist.studies.sweep.settings import SweepSettings
from stylodist.studies.verify.settings import VerifySettings

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Kind:
    name: str
    purpose: str
    settings: type[Settings]
    many_figures: bool = False  # Enough to repay starting other processes to draw them.

    def module(self, name: str) -> ModuleType:
        """A module in the command's folder: `run`, `schemas` or `report`."""
        return import_module(self.module_name(name))

    def module_name(self, name: str) -> str:
        return f"stylodist.studies.{self.name}.{name}"

    def conform(self, tables: Mapping[str, "pd.DataFrame"]) -> dict[str, "pd.DataFrame"]:
        """The tables, with the columns and types that the command's `schemas` declares."""
        if not find_spec(self.module_name("schemas")):
            return dict(tables)
        schemas = self.module("schemas").TABLES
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
        ),
        Kind(
            "distances",
            "make the matrix of distances, from texts or from a table of frequencies",
            DistancesSettings,
        ),
        Kind(
            "attribute",
            "name the author of a disputed text, with an honest error rate",
            AttributeSettings,
            many_figures=True,
        ),
        Kind(
            "explore",
            "draw a corpus as trees, a network and maps",
            ExploreSettings,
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
            many_figures=True,
        ),
        Kind(
            "verify",
            "say whether two texts have the same author, with a likelihood ratio",
            VerifySettings,
        ),
    )
}
