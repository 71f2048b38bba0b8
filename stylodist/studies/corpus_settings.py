"""The settings of every job that reads texts."""

import re
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from stylodist.studies.job import Settings


def _pattern(pattern: str) -> str:
    if not 0 < len(re.findall(r"\{\w*\}", pattern)) <= 6 or "}{" in pattern:
        raise ValueError(
            "give up to six fields with something between them: {author}.{work}.{year}"
        )
    return pattern


class CorpusSettings(Settings):
    pattern: Annotated[str, AfterValidator(_pattern)] | None = Field(
        None, description="how the files are named, such as {author}.{work}.{year}"
    )
    typography: Literal["plain", "printed", "authorial"] = Field(
        "plain",
        description="printed keeps what follows the edition: ё, and editors' brackets; authorial"
        " counts marks, capitals and spacing as style, where the authors typed the texts",
    )


class LabelledSettings(CorpusSettings):
    work_column: str | None = Field(
        None, description="the column of a table, or of metadata.csv, that names each text's work"
    )
