"""What `verify` counts, given its settings."""

from typing import NamedTuple

from stylodist.counting.notation import Family, parse_families
from stylodist.counting.parsing.finding import find_parser
from stylodist.counting.scheme import Counting
from stylodist.studies.inputs import tokenizer_of
from stylodist.studies.verify.settings import VerifySettings
from stylodist.studies.views import TYPED_VIEWS

WORD_CLASSES = Family("word-classes")


class Views(NamedTuple):
    counting: Counting  # Its families are those that similarities are measured in.
    tokens: Family  # Words and marks, which LambdaG and the rates of style read.
    masked: bool  # Whether those tokens, with content words masked, are a further view.


def views_of(settings: VerifySettings) -> Views:
    """The families that the settings name, or else the default ones."""
    if settings.preset or settings.tokenizer == "whitespace":
        variant = ""  # Such tokens are taken as they stand.
    else:
        variant = "printed" if settings.typography == "printed" else "lines"
    tokens = Family("words", variant=variant)
    parser = find_parser(settings.model) if settings.model else None
    if settings.features:
        families = list(parse_families(settings.features))
    else:
        families = [Family("chars", 4, 4, variant), Family("chars", 1, 2, variant), tokens]
        if parser:
            families.append(Family("pos", 1, 2))
        if settings.typography == "authorial":
            families.extend(parse_families(TYPED_VIEWS))
    counting = Counting(
        tokenizer_of(settings, unspaced=True),
        tuple(families),
        parser=parser,
        keep_boilerplate=settings.boilerplate == "keep",
        keep_spelling=settings.spelling == "keep",
    )
    return Views(counting, tokens, masked=not settings.features)
