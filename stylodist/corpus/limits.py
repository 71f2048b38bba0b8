"""Limits on input, all far above real use."""

from stylodist.errors import StylodistError

TEXT_BYTES = 250 * 10**6  # Eighty times War and Peace. Also the unpacked parts of a document.
CORPUS_BYTES = 4 * 10**9  # A table or an unpacked zip, which is held in memory.
EXPANSION = 200  # Text packs to about a third.
TOKEN_LENGTH = 10_000
XML_DEPTH, HTML_DEPTH = 256, 2048  # The parser's own.


def check_size(name: str, size: int, most: int) -> None:
    if size > most:
        raise StylodistError(
            f"{name} has {size / 1e6:,.0f} MB, and the limit is {most / 1e6:,.0f} MB."
            " Split it, or give the texts as files in a folder."
        )
