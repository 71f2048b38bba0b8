"""The measures, each declared once.

In a finish, `s` holds the sums, `a` and `b` the two rows' summaries, and `m` is the MFW.
"""

from dataclasses import replace
from fractions import Fraction

from stylodist.errors import StylodistError, unknown_name
from stylodist.measures.catalogue import angles, differences, divergences, ratios
from stylodist.measures.catalogue.turbulence import rank_turbulence
from stylodist.measures.declaration import Measure
from stylodist.measures.rows import skipping_constants

# In the order that breaks ties between equally good settings.
PAPER = (
    *(differences.MANHATTAN, differences.BURROWS, angles.COSINE, angles.COSINE_DELTA),
    *(angles.SPEARMAN, angles.SPEARMAN_DELTA, divergences.JENSEN_SHANNON),
    *(differences.SOERGEL, differences.LABBE),
)
MEASURES = {
    measure.name: measure
    for measure in (
        *PAPER,
        *(differences.EDER, differences.EDER_SIMPLE, differences.ENTROPY),
        *(angles.EUCLIDEAN, angles.ARGAMON, angles.MATUSITA, ratios.CANBERRA, ratios.CLARK),
        *(divergences.JEFFREYS, divergences.JENSEN_SHANNON_DELTA, rank_turbulence(Fraction(1))),
    )
}
STYLO_NAMES = {
    "delta": "burrows",
    "wurzburg": "cosine-delta",
    "minmax": "soergel",
    "simple": "eder-simple",
}
_AS_IN_STYLO = {
    ratios.CANBERRA: ratios.CANBERRA_AS_IN_R,
    **{
        measure: replace(measure, preparation=skipping_constants(measure.preparation))
        for measure in (differences.BURROWS, differences.EDER, angles.ARGAMON)
    },
}


def measure_named(name: str) -> Measure:
    """A measure by its name or R stylo's. `rank-turbulence:1/3` sets that measure's α."""
    name, _, alpha = name.strip().lower().replace("é", "e").partition(":")
    name = STYLO_NAMES.get(name.removeprefix("dist."), name.removeprefix("dist."))
    if name not in MEASURES:
        raise StylodistError(unknown_name("measure", name, MEASURES))
    if not alpha:
        return MEASURES[name]
    try:
        if name == "rank-turbulence" and 0.01 <= float(Fraction(alpha[:12])) <= 10:
            return rank_turbulence(Fraction(alpha[:12]))
    except (ValueError, ArithmeticError):
        pass
    raise StylodistError(
        f"cannot read '{name}:{alpha}'. Only rank-turbulence takes a number, from 0.01 to 10."
    )


def as_in_stylo(measure: Measure) -> Measure:
    """With R stylo's conventions, where they differ."""
    return _AS_IN_STYLO.get(measure, measure)
