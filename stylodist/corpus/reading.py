"""The options that change how a file is read."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Reading:
    """It travels inside each `Text`, and so reaches the workers and every key."""

    encoding: str | None = None  # Of the files that are not Unicode. Detected if not given.
    speech_only: bool = False
    dropped: tuple[str, ...] = ()  # Elements of XML or HTML, as `stage` or `div:preface`.
    literal: bool = False
    """Whether an edition's own matter stays, as the stylo and whitespace tokenizers need."""


DEFAULT = Reading()
