"""The settings of a sweep."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from stylodist.studies.counting_settings import CORPUS, CountingSettings, MeasureName, to_measure
from stylodist.studies.grids import Grid, Lengths
from stylodist.studies.job import Input, path_field


def _measures(given: object) -> list[Any]:
    """In the catalogue's order, which breaks ties between settings."""
    from stylodist.measures.catalogue import MEASURES, PAPER

    sets: dict[Any, Any] = {"paper": PAPER, "all": MEASURES.values()}
    parts = given.split(",") if isinstance(given, str) else given
    chosen: list[Any] = []
    problems = []
    for part in parts if isinstance(parts, list | tuple | set) else [parts]:
        try:
            chosen += sets.get(str(part).strip().lower()) or [to_measure(part)]
        except ValueError as error:
            problems.append(str(error))
    if problems or not chosen:
        raise ValueError(" ".join(problems) or f"name one or more of: {', '.join(MEASURES)}.")
    if len({measure.name for measure in chosen}) < len(set(chosen)):
        raise ValueError("two different measures have the same name.")
    place = {name: number for number, name in enumerate(MEASURES)}
    return sorted(
        set(chosen), key=lambda measure: (place.get(measure.name, len(place)), measure.name)
    )


class SweepSettings(CountingSettings):
    corpus: Input = path_field(CORPUS)
    measures: Annotated[tuple[MeasureName, ...], BeforeValidator(_measures)] = Field(
        "paper",
        validate_default=True,
        description="the measures to compare: a list such as burrows,cosine-delta; paper, for the"
        " usual nine; or all",
    )
    mfw: Grid = Field(
        "100:3200:50",
        validate_default=True,
        description="numbers of most frequent words: a list (100,500) or a range",
    )
    lengths: Lengths | None = Field(
        None,
        description="fragment lengths in words: a list (2500,5000) or a ladder (625:7071:sqrt2)"
        " (default: a ladder that suits the corpus)",
    )
