"""The settings of `inspect`."""

from stylodist.studies.counting_settings import CORPUS, ReadingSettings
from stylodist.studies.job import Input, path_field


class InspectSettings(ReadingSettings):
    corpus: Input = path_field(CORPUS)
