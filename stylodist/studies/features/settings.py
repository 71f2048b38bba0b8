"""The settings of `features`."""

from stylodist.studies.counting_settings import CORPUS
from stylodist.studies.job import Input, path_field
from stylodist.studies.matrices.settings import MatrixSettings


class FeaturesSettings(MatrixSettings):
    corpus: Input = path_field(CORPUS)
