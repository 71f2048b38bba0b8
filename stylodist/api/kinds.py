"""The registry of job kinds. Their code is named, not imported, to keep `--help` quick."""

from dataclasses import dataclass

from stylodist.studies.inspection.settings import InspectSettings
from stylodist.studies.job import Settings
from stylodist.studies.matrices.settings import DistancesSettings, FeaturesSettings
from stylodist.studies.sweep.settings import SweepSettings


@dataclass(frozen=True)
class Kind:
    name: str
    purpose: str
    settings: type[Settings]
    study: str
    """A module with `open_inputs(settings)` and `run(settings, inputs)`."""
    report: str
    """A module with `compose(tables)`."""


KINDS = {
    kind.name: kind
    for kind in (
        Kind(
            "sweep",
            "find which measure, MFW and fragment length name the author best",
            SweepSettings,
            "stylodist.studies.sweep.run",
            "stylodist.report.sweep.text",
        ),
        Kind(
            "inspect",
            "show what was read from a corpus, and what in it will mislead",
            InspectSettings,
            "stylodist.studies.inspection.run",
            "stylodist.report.inspection",
        ),
        Kind(
            "features",
            "make the table of frequencies",
            FeaturesSettings,
            "stylodist.studies.matrices.features",
            "stylodist.report.matrices.features",
        ),
        Kind(
            "distances",
            "make the matrix of distances, from texts or from a table of frequencies",
            DistancesSettings,
            "stylodist.studies.matrices.distances",
            "stylodist.report.matrices.distances",
        ),
    )
}
