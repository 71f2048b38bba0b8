"""Zip files. They are read in memory, so no entry's name can reach a file outside."""

import io
import lzma
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from zipfile import BadZipFile, ZipFile

from stylodist.corpus.limits import check_size, check_unpacked
from stylodist.errors import StylodistError

_DAMAGE = (
    *(BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError, OverflowError),
    *(KeyError, ValueError, RuntimeError),  # A missing part, a bad name, a password.
)


@contextmanager
def open_zip(data: bytes, name: str) -> Iterator[ZipFile]:
    """The archive, if it is within the limits. Damage met while it is open names the file."""
    try:
        with ZipFile(io.BytesIO(data)) as archive:
            size = sum(entry.file_size for entry in archive.infolist())
            check_unpacked(name, size, len(data))
            yield archive
    except StylodistError:
        raise
    except _DAMAGE as error:
        raise StylodistError(f"cannot unpack {name}, which is damaged or locked: {error}") from None


def unpack(archive: ZipFile, entry: str, name: str, most: int) -> bytes:
    """An entry's bytes, if there are no more than `most`."""
    size = archive.getinfo(entry).file_size
    check_size(f"{entry} in {name}", size, most)
    with archive.open(entry) as file:
        return file.read(size)  # A sized read stops there even if the entry lies about its size.
