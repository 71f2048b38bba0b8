"""Files to bytes, and bytes to text."""

from pathlib import Path

import chardet
import numpy as np

from stylodist.corpus.garbling import check_decoded, check_not_damaged_utf8
from stylodist.corpus.limits import CORPUS_BYTES, check_size
from stylodist.errors import StylodistError, reason
from stylodist.locations import public

_SCORED_BYTES = 16 * 1024  # chardet tells legacy encodings apart by this much of a file's start.
_EXAMINED_BYTES = 64 * 1024  # Of the telling part. Decoding then checks the rest.
_BLOCK = 256  # Bytes: a few lines, and a multiple of every encoding's unit.
_OPENING_BLOCKS = 16  # They hold any byte order mark or declared encoding.


def read_bytes(path: Path, most: int = CORPUS_BYTES) -> bytes:
    """A file's bytes, if there are no more than `most`."""
    try:
        check_size(public(path), path.stat().st_size, most)
        return path.read_bytes()
    except OSError as error:
        raise StylodistError(f"cannot read {public(path)}: {reason(error)}.") from None


def decode(data: bytes, name: str, stated: str | None = None) -> tuple[str, str]:
    """The text, and the encoding that it was saved in.

    `stated` is the user's word for the files that are not Unicode, since a corpus may mix them.
    """
    sample = _telling_part(data)
    encoding = chardet.detect(
        sample, max_bytes=_EXAMINED_BYTES, prefer_superset=not sample.isascii()
    )["encoding"]
    if stated and not (encoding or "").lower().startswith("utf"):
        encoding = stated
    if encoding is None:
        raise StylodistError(f"{name} is not plain text. Save it as UTF-8 text or remove it.")
    try:
        content = data.decode(encoding, "replace" if stated else "strict")
    except (UnicodeError, LookupError) as error:
        check_not_damaged_utf8(data, name)
        raise StylodistError(
            f"{name} is damaged ({error}). Save it again as UTF-8, or give --encoding."
        ) from None
    check_decoded(data, content, encoding, name, stated=bool(stated))
    return content, encoding


def _telling_part(data: bytes) -> bytes:
    """The data's start without its long runs of ASCII, which all encodings read alike."""
    if len(data) <= _SCORED_BYTES or data.isascii():
        return data
    whole = len(data) - len(data) % _BLOCK
    blocks = np.frombuffer(data, np.uint8, whole).reshape(-1, _BLOCK)
    telling = blocks.max(axis=1) > 127
    telling[1:] |= telling[:-1].copy()  # A character may end in the next block.
    telling[:_OPENING_BLOCKS] = True
    chosen = np.flatnonzero(telling)[: 1 + _EXAMINED_BYTES // _BLOCK]
    return blocks[chosen].tobytes() + data[whole:]
