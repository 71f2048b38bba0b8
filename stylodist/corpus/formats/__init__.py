"""From a file's bytes to the author's words, by its extension."""

from collections.abc import Callable

from stylodist.corpus.decoding import decode
from stylodist.corpus.formats import documents, lines, markup

Reader = Callable[[bytes, str], tuple[str, str]]
"""(bytes, the file's name for messages) to (text, encoding)."""


def _decoded(convert: Callable[[str, str], str]) -> Reader:
    def read(data: bytes, name: str) -> tuple[str, str]:
        content, encoding = decode(data, name)
        return convert(content, name), encoding

    return read


XML = (".xml", ".tei")
READERS: dict[str, Reader] = {
    ".txt": decode,
    ".md": _decoded(lines.markdown),
    ".conllu": _decoded(lines.conllu),
    ".fb2": _decoded(markup.fb2),
    ".docx": documents.docx,
    ".epub": documents.epub,
    **dict.fromkeys(XML, _decoded(markup.xml)),
    **dict.fromkeys((".html", ".htm", ".xhtml"), _decoded(markup.html)),
}
