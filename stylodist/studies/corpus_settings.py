"""The settings of every job that reads texts."""

import codecs
import re
from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from stylodist.studies.job import Settings


def _pattern(pattern: str) -> str:
    if not 0 < len(re.findall(r"\{\w*\}", pattern)) <= 6 or "}{" in pattern:
        raise ValueError(
            "give up to six fields with something between them: {author}.{work}.{year}"
        )
    return pattern


def _encoding(name: str) -> str:
    try:
        b"a".decode(name, "replace")
    except (LookupError, ValueError):
        raise ValueError(
            f"'{name}' is not an encoding. Give one such as utf-8, cp1252, cp1251 or koi8-r."
        ) from None
    return codecs.lookup(name).name


def _elements(given: object) -> str:
    """One spelling for a list or a string of names, so that equal jobs have equal keys."""
    listed = ",".join(map(str, given)) if isinstance(given, list | tuple) else str(given)
    names = sorted(set(re.findall(r"[^\s,<>]+", listed.lower())))
    if not names or not all(re.fullmatch(r"\w[\w.-]*(?::[\w.-]+)?", name) for name in names):
        raise ValueError("give elements' names, or a name and a type: stage,head,div:preface")
    return ",".join(names)


class CorpusSettings(Settings):
    pattern: Annotated[str, AfterValidator(_pattern)] | None = Field(
        None, description="how the files are named, such as {author}.{work}.{year}"
    )
    text_column: str | None = Field(
        None, description="the column of a table that holds the texts, if it is not called text"
    )
    author_column: str | None = Field(
        None, description="the column of a table, or of metadata.csv, that names the authors"
    )
    encoding: Annotated[str, AfterValidator(_encoding)] | None = Field(
        None, description="the encoding of files that are not Unicode, such as cp1251"
    )
    speech_only: bool = Field(
        False, description="of TEI plays and novels, read only what the characters say"
    )
    drop_elements: Annotated[str, BeforeValidator(_elements)] | None = Field(
        None, description="elements of TEI or HTML to leave out, such as stage,head,div:preface"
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
