"""Limits on input, all far above real use."""

from stylodist.errors import StylodistError

TEXT_BYTES = 250 * 10**6  # Eighty times War and Peace. Also the unpacked parts of a document.
CORPUS_BYTES = 4 * 10**9  # A table or an unpacked zip, which is held in memory.
EXPANSION = 200  # Text packs to about a third.
SMALL_BYTES = 50 * 10**6  # So little does no harm, however tightly it was packed.
TABLE_ROWS = 20 * 10**6  # Each row becomes a text, of about a kilobyte in memory.
PDF_PAGES = 50_000  # Forty times War and Peace.
TOKEN_LENGTH = 10_000
XML_DEPTH = 256  # The parser's own, as is the next.
HTML_DEPTH = 2048


def check_size(name: str, size: int, most: int) -> None:
    """Refuse more than `most` bytes."""
    if size > most:
        raise StylodistError(
            f"{name} has {size / 1e6:,.0f} MB, and the limit is {most / 1e6:,.0f} MB."
            " Split it, or give the texts as files in a folder."
        )


def most_unpacked(packed: int) -> int:
    """The bytes that a compressed file of this size may hold."""
    return min(max(EXPANSION * packed, SMALL_BYTES), CORPUS_BYTES)


def check_unpacked(name: str, size: int, packed: int) -> None:
    """Refuse a compressed file that holds too much, in all or for its size."""
    check_size(f"{name}, unpacked,", size, CORPUS_BYTES)
    if size > most_unpacked(packed):
        raise StylodistError(
            f"{name} unpacks to more than {EXPANSION} times its size, which is the limit."
            " That is not ordinary text."
        )
