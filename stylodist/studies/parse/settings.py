"""The settings of `parse`."""

from typing import Literal

from pydantic import Field

from stylodist.studies.counting_settings import CORPUS, ParserSettings
from stylodist.studies.job import Input, path_field


class ParseSettings(ParserSettings):
    corpus: Input = path_field(CORPUS)
    stages: Literal["tags", "trees"] = Field(
        "trees", description="tags stops at lemmas and parts of speech, and is much quicker"
    )
    verse: bool = Field(
        False, description="find the metre, feet and stanza of Russian poems; it needs no model"
    )
