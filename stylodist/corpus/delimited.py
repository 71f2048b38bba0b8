"""Text with separators to a header and rows, for tables of every kind."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from stylodist.errors import StylodistError

SEPARATORS = ",;\t|"
_LINE = re.compile(r"([^\r\n]*)(?:\r*\n|\r|\Z)")
_TOP = 30  # Lines. A title and empty rows may stand above the header.
_LINE_START = 10_000  # Characters enough to see a line's separator.
_LONGEST_CELL = 2**31 - 1  # The most that the csv module takes on Windows. Its default is 128 KB.


class MissingColumnsError(StylodistError):
    pass


class Header(NamedTuple):
    names: list[str]
    separator: str
    line: int  # From 1.
    end: int  # Where the rows start in the text.


def find_header(
    text: str, name: str, needed: Sequence[str] = (), separators: str = SEPARATORS
) -> Header:
    """The first line that has the needed names and is as wide as the table."""
    csv.field_size_limit(_LONGEST_CELL)
    lines = list(islice(_LINE.finditer(text), _TOP))

    def cells(line: re.Match[str], separator: str, most: int | None = None) -> list[str]:
        part = line[1][:most].replace("\0", "")
        return next(csv.reader([part], delimiter=separator, skipinitialspace=bool(needed)), [])

    def filled(separator: str, most: int | None = None) -> list[int]:
        return [sum(map(bool, cells(line, separator, most))) for line in lines]

    def agreement(separator: str) -> tuple[int, int]:
        counts = filled(separator, _LINE_START)
        return sum(count > 1 for count in counts), counts[0]

    if needed:
        places = [
            (number, separator)
            for number, line in enumerate(lines)
            for separator in separators
            if set(needed) <= {cell.strip(" \"'").lower() for cell in line[1].split(separator)}
        ]
        # A title may be one of the names. The header is then the next line with them and others.
        wide = [
            (number, separator)
            for number, separator in places
            if number <= places[0][0] + 3 and sum(map(bool, cells(lines[number], separator))) > 1
        ]
        places = wide or places
    else:
        separator = max(separators, key=agreement)
        counts = filled(separator)
        least = max(max(counts) - 1, 2)  # R leaves out the first name.
        places = [(n, separator) for n, count in enumerate(counts) if count >= least]
        places = places or [(0, separator)]
    if not places:
        first = next((line[1] for line in lines if line[1].strip()), "")
        raise MissingColumnsError(
            f"{name} needs a header that names {' and '.join(needed)}. It starts: {first[:80]}"
        )
    number, separator = places[0]
    return Header(cells(lines[number], separator), separator, number + 1, lines[number].end())


def rows_under(header: Header, text: str, name: str) -> Iterator[list[str]]:
    """The rows, each as wide as the header, whether or not their writer put cells in quotes.

    A text that opens with a quotation mark, in a table whose writer quoted nothing, looks like
    the start of a cell that runs on over the next rows. Such a line is taken as it stands.
    """
    lines = io.StringIO(text[header.end :].replace("\0", ""), newline="").readlines()
    width = len(header.names)
    # Texts have commas, so with those a line can look like a row by chance, though not every line.
    literal = header.separator == "\t" or all(
        line.count(header.separator) == width - 1 for line in lines if line.strip()
    )
    start = 0
    unquoted = None  # The first line that had to be taken as it stands.
    while start < len(lines):
        row, length = _quoted(header, lines, start, mend=False)
        if row is None:
            row, length = _quoted(header, lines, start, mend=True)
        own = [line for line in lines[start : start + length] if line.strip()]
        swallows = literal and len(own) > 1 and all(_is_row(line, header) for line in own)
        if row is None or swallows:
            length = 1
            row = lines[start].rstrip("\r\n").split(header.separator)
            unquoted = start if unquoted is None else unquoted
        too_long = any(cell.strip() for cell in row[width:])
        if too_long or (unquoted is not None and len(row) < width and any(map(str.strip, row))):
            opens = unquoted is not None and '"' in lines[unquoted]
            fault = f" Line {header.line + (unquoted or 0) + 1:,} has an unmatched quote."
            raise StylodistError(
                f"{name}: line {header.line + start + 1:,} has {len(row):,} cells, and the header"
                f" has {width:,}.{fault if opens else ''} Put a cell in quotes if it holds a"
                ' separator or a line break, and write a " within it as "".'
            )
        yield row[:width] + [""] * (width - len(row))
        start += length


def _quoted(
    header: Header, lines: list[str], start: int, mend: bool
) -> tuple[list[str] | None, int]:
    """The row that starts at this line, by the rules of CSV, and its lines; or None and 1."""
    following: Iterable[str] = (lines[number] for number in range(start, len(lines)))
    if mend:  # R writes \" for a quote, and people leave spaces after a cell.
        padding = re.compile(rf'" +(?={re.escape(header.separator)}|[\r\n]|$)')
        following = (padding.sub('"', line.replace('\\"', '""')) for line in following)
    reader = csv.reader(following, delimiter=header.separator, skipinitialspace=True, strict=True)
    try:
        row = next(reader)
    except csv.Error:
        return None, 1
    return row, reader.line_num


def _is_row(line: str, header: Header) -> bool:
    """Whether it has a row's separators. Prose has a space after its commas; verse is indented."""
    if header.separator == "\t":
        count = line.lstrip("\t").count("\t")
    else:
        count = len(re.findall(rf'{re.escape(header.separator)}(?![\s]|"\s*$)', line))
    return count > 0 and count == len(header.names) - 1
