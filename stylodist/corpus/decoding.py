"""Files to bytes, and bytes to text."""

from pathlib import Path

import chardet

from stylodist.corpus.limits import CORPUS_BYTES, check_size
from stylodist.errors import StylodistError, reason
from stylodist.locations import public


def read_bytes(path: Path, most: int = CORPUS_BYTES) -> bytes:
    try:
        check_size(public(path), path.stat().st_size, most)
        return path.read_bytes()
    except OSError as error:
        raise StylodistError(f"cannot read {public(path)}: {reason(error)}.") from None


def decode(data: bytes, name: str) -> tuple[str, str]:
    """The text, and the encoding that it was saved in."""
    encoding = chardet.detect(data, max_bytes=max(len(data), 1))["encoding"]
    if encoding is None:
        raise StylodistError(f"{name} is not plain text. Save it as UTF-8 text or remove it.")
    try:
        return data.decode(encoding), encoding
    except (UnicodeError, LookupError) as error:
        raise StylodistError(f"{name} is damaged ({error}). Save it again as UTF-8.") from None
