"""The settings of `inspect`."""

from pydantic import Field

from stylodist.studies.counting_settings import CORPUS, Families, ReadingSettings
from stylodist.studies.job import Input, path_field


class InspectSettings(ReadingSettings):
    corpus: Input = path_field(CORPUS)
    features: Families = Field(
        "words", description="what you mean to count, to check that the texts' script allows it"
    )
