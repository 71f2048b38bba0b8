"""The registry of job kinds. Their code is named, not imported, to keep `--help` quick."""

from dataclasses import dataclass

from stylodist.studies.attribution.settings import AttributeSettings
from stylodist.studies.classification.settings import ClassifySettings
from stylodist.studies.exploration.settings import ExploreSettings
from stylodist.studies.inspection.settings import InspectSettings
from stylodist.studies.job import Settings
from stylodist.studies.matrices.settings import DistancesSettings, FeaturesSettings
from stylodist.studies.parsing.settings import ParseSettings
from stylodist.studies.sweep.settings import SweepSettings
from stylodist.studies.verification.settings import VerifySettings
from stylodist.studies.zeta.settings import ContrastSettings


@dataclass(frozen=True)
class Kind:
    name: str
    purpose: str
    settings: type[Settings]
    study: str
    """A module with `open_inputs(settings)` and `run(settings, inputs)`."""
    report: str
    """A module with `compose(tables)`."""
    many_figures: bool = False  # Enough to repay starting other processes to draw them.


KINDS = {
    kind.name: kind
    for kind in (
        Kind(
            "sweep",
            "find which measure, MFW and fragment length name the author best",
            SweepSettings,
            "stylodist.studies.sweep.run",
            "stylodist.report.sweep.text",
            many_figures=True,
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
        Kind(
            "attribute",
            "name the author of a disputed text, with an honest error rate",
            AttributeSettings,
            "stylodist.studies.attribution.run",
            "stylodist.report.attribution.text",
            many_figures=True,
        ),
        Kind(
            "explore",
            "draw a corpus as trees, a network and maps",
            ExploreSettings,
            "stylodist.studies.exploration.run",
            "stylodist.report.exploration.text",
            many_figures=True,
        ),
        Kind(
            "contrast",
            "find the words that set two groups of texts apart",
            ContrastSettings,
            "stylodist.studies.zeta.run",
            "stylodist.report.zeta",
            many_figures=True,
        ),
        Kind(
            "parse",
            "find lemmas, tags, relations and metre",
            ParseSettings,
            "stylodist.studies.parsing.run",
            "stylodist.report.parsing",
        ),
        Kind(
            "classify",
            "find which features and models tell authors apart, and why",
            ClassifySettings,
            "stylodist.studies.classification.run",
            "stylodist.report.classification.text",
            many_figures=True,
        ),
        Kind(
            "verify",
            "say whether two texts have the same author, with a likelihood ratio",
            VerifySettings,
            "stylodist.studies.verification.run",
            "stylodist.report.verification.text",
        ),
    )
}
