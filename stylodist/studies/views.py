"""The features that the default model reads, unless the user names others."""

from stylodist.studies.counting_settings import ReadingSettings

PLAIN_VIEWS = "words:marks+words:2:marks+chars:1-3:marks+chars:4-5:marks+skeleton:2-4:marks"
TYPED_VIEWS = "typed:1-4+shape:1-6"


def default_views(settings: ReadingSettings) -> str:
    """The model's families, as `--features` would give them.

    Ready tokens and R stylo's are taken as they stand. The typed views are never the default,
    since validation cannot tell an author's typography from an editor's.
    """
    if settings.preset or settings.tokenizer == "whitespace":
        return PLAIN_VIEWS.replace(":marks", "")
    if settings.typography == "authorial":
        return f"{PLAIN_VIEWS}+{TYPED_VIEWS}"
    return PLAIN_VIEWS
