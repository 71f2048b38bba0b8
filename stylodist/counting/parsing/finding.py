"""From what the user calls a parser to its files."""

import os
import re
import shutil
import ssl
import sys
from email.message import Message
from hashlib import file_digest, md5, sha256
from http.client import HTTPException, IncompleteRead
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple
from urllib.request import urlopen
from uuid import uuid4

from stylodist.errors import StylodistError, require
from stylodist.locations import private_folder

LINDAT = "https://lindat.mff.cuni.cz/repository/server/api/core/bitstreams/handle/11234/1-3131"
LICENCE = (
    "UDPipe's models are by Milan Straka and Jana Straková (hdl.handle.net/11234/1-3131), under"
    " CC BY-NC-SA 4.0: give credit, share alike, and make no commercial use of them."
)
_TIMEOUT = 60  # Seconds of silence from the server.
_RELEASE = "-ud-2.5-191206.udpipe"


class Parser(NamedTuple):
    kind: str  # udpipe or spacy
    path: str
    sha256: str


def find_parser(given: str) -> Parser:
    path = Path(given)
    if not path.exists():
        path = _named(given)
    if path.is_file():
        return Parser("udpipe", str(path), hash_of(path))
    require("spacy", "spacy", "a spaCy pipeline")
    if not (found := [*path.glob("config.cfg"), *sorted(path.glob("*/config.cfg"))]):
        raise StylodistError(f"model: {path} is not a spaCy pipeline: it has no config.cfg.")
    return Parser("spacy", str(found[0].parent), hash_of(found[0].parent))


def hash_of(path: Path) -> str:
    if path.is_dir():
        return sha256(repr([hash_of(each) for each in sorted(path.iterdir())]).encode()).hexdigest()
    with path.open("rb") as file:
        return file_digest(file, "sha256").hexdigest()


def _named(name: str) -> Path:
    if re.fullmatch(r"[a-z]{2,3}(_[a-z]+){3}", name):
        require("spacy", "spacy", "a spaCy pipeline")
        if not (package := find_spec(name)) or not package.origin:
            raise StylodistError(f"model: install it first, with: python -m spacy download {name}")
        return Path(package.origin).parent
    if not (match := re.fullmatch(rf"([a-z_]+-[a-z_]+)({_RELEASE})?", name)):
        raise StylodistError(
            f"model: there is no file or folder {name}. Give one, or a name such as russian-gsd"
            " (UDPipe) or de_core_news_sm (spaCy)."
        )
    path = private_folder("parsers") / (match[1] + _RELEASE)
    if not path.exists():
        _download(f"{os.environ.get('STYLODIST_PARSERS', LINDAT).rstrip('/')}/{path.name}", path)
    return path


def _download(url: str, path: Path) -> None:
    """Fetch a model. It appears at `path` only if it is whole, and UDPipe can load it."""
    import certifi
    from ufal.udpipe import Model

    print(f"Downloading {path.name}. {LICENCE}", file=sys.stderr, flush=True)
    context = ssl.create_default_context()
    context.load_verify_locations(certifi.where())  # python.org's build for macOS has none.
    draft = path.with_name(uuid4().hex)
    try:
        with urlopen(url, timeout=_TIMEOUT, context=context) as response, draft.open("wb") as file:
            shutil.copyfileobj(response, file)
        _check_download(draft, response.headers)
        if not Model.load(str(draft)):
            raise OSError("what came is not a model")
        draft.replace(path)
    except (OSError, HTTPException) as error:
        cause = "the download was cut off" if isinstance(error, IncompleteRead) else error
        raise StylodistError(
            f"model: cannot download {url} ({cause}). Check the name and try again, or fetch the"
            " file yourself and give its path."
        ) from None
    finally:
        draft.unlink(missing_ok=True)


def _check_download(path: Path, headers: Message) -> None:
    """Raise unless the file has the length and checksum that the server stated, if it did.

    DSpace, which LINDAT runs, and S3 both send a file's MD5 as its ETag.
    """
    if headers.get("Content-Length", "").isdigit():
        missing = int(headers["Content-Length"]) - path.stat().st_size
        if missing > 0:
            raise IncompleteRead(b"", missing)
    if stated := re.fullmatch(r'"?([0-9a-f]{32})"?', headers.get("ETag", "")):
        with path.open("rb") as file:
            if file_digest(file, lambda: md5(usedforsecurity=False)).hexdigest() != stated[1]:
                raise OSError("its checksum is not the one that the server gave")
