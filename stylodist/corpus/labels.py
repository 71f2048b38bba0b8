"""Who wrote each file: by metadata.csv, else a pattern, else a TEI header or the file's name."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from stylodist.corpus.files import METADATA, printable
from stylodist.corpus.formats import READERS
from stylodist.corpus.sheets import read_sheet
from stylodist.corpus.text import Text
from stylodist.errors import StylodistError, listing, unknown_name


def clean(label: str) -> str:
    return " ".join(unicodedata.normalize("NFC", label).split())


def author_and_work(text_id: str) -> tuple[str, str]:
    """The author is empty if the name does not give one."""
    author, separator, work = text_id.partition("/" if "/" in text_id else "_")
    return (author.strip(), work) if separator and author.strip() else ("", text_id)


def from_headers(texts: Sequence[Text], headers: dict[str, tuple[str, str]]) -> list[Text]:
    """A file's name still counts where the header, or a file with no header, bears it out."""
    plain = {text.author for text in texts if not headers.get(text.id, ("", ""))[0]}

    def label(text: Text) -> Text:
        author, title = map(clean, headers.get(text.id, ("", "")))
        named = text.author and (
            text.author in plain or text.author.casefold() in author.casefold()
        )
        if named or not author:
            return text
        return replace(text, author=author, work=title or text.id)

    return [label(text) for text in texts]


def from_pattern(texts: Sequence[Text], pattern: str) -> list[Text]:
    """`{author}.{work}.{year}`. A name that does not fit gets no author."""
    pieces = re.split(r"\{(\w*)\}", _without_suffix(pattern))
    names = [name.lower().replace("title", "work") for name in pieces[1::2]]
    ends = [re.escape(piece) for piece in pieces[2::2]]
    expression = re.compile(re.escape(pieces[0]) + "".join(f"([^/]+?){end}" for end in ends))

    def label(text: Text) -> Text:
        match = expression.fullmatch(text.id if "/" in pattern else text.id.rpartition("/")[2])
        if not match:
            return replace(text, author="")
        fields = {name: clean(x) for name, x in zip(names, match.groups(), strict=True) if name}
        author, work = fields.pop("author", text.author), fields.pop("work", text.id)
        return replace(text, author=author, work=work, metadata=fields)

    return [label(text) for text in texts]


def from_metadata(texts: Sequence[Text], data: bytes) -> tuple[list[Text], list[str]]:
    """Rows join on `file`, with or without folder and extension. Also gives what did not match."""
    sheet, known = read_sheet(data, METADATA, ["file"]), {text.id for text in texts}
    loose: dict[str, list[str]] = {}
    for text in texts:
        for name in {text.id.casefold(), text.id.rpartition("/")[2].casefold()}:
            loose.setdefault(name, []).append(text.id)
    rows, strays = [], []
    for row in sheet.to_dict("records"):
        given = printable(row.pop("file")).replace("\\", "/").removeprefix("./")
        name = given if given in known else _without_suffix(given)
        matches = [name] if name in known else loose.get(name.casefold(), [])
        if len(matches) > 1:
            raise StylodistError(
                f"{METADATA}: '{given}' could be {listing(matches)}. Give its folder too."
            )
        rows += [(match, tuple(row.items())) for match in matches]
        strays += [given or "(no name)"] * (not matches)
    if twice := [
        name for name, count in Counter(name for name, _ in set(rows)).items() if count > 1
    ]:
        raise StylodistError(f"{METADATA} has rows that disagree for {listing(sorted(twice))}.")
    by_id = dict(rows)

    def label(text: Text) -> Text:
        fields = {str(name): clean(cell) for name, cell in by_id.get(text.id, ())}
        author, work = fields.pop("author", "") or text.author, fields.pop("work", "")
        # A title taken from a name must not tie two files that the table gives to one author.
        own = text.work if author == text.author else text.id
        return replace(text, author=author, work=work or own, metadata={**text.metadata, **fields})

    notes = [f"Rows of {METADATA} that match no text: {listing(strays, 20)}."] * bool(strays)
    if unlisted := [text.id for text in texts if text.id not in by_id]:
        notes.append(f"Not in {METADATA}, so labelled by their names: {listing(unlisted, 20)}.")
    return [label(text) for text in texts], notes


def from_column(texts: Sequence[Text], column: str, name: str) -> list[Text]:
    """Take the works from a column of metadata. A text with nothing there keeps its own."""
    known = dict.fromkeys(["work", *(key for text in texts for key in text.metadata)])
    if (column := column.strip().lower()) not in known:
        raise StylodistError(f"work_column, in {name}: {unknown_name('column', column, known)}")
    return [replace(text, work=text.metadata.get(column) or text.work) for text in texts]


def _without_suffix(name: str) -> str:
    stem, dot, suffix = name.rpartition(".")
    return stem if f"{dot}{suffix}".lower() in READERS else name
