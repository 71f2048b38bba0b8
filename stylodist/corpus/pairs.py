"""Pairs of texts: a table with one or two text columns, or PAN's layouts of 2014 and 2020."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from stylodist.corpus import sheets
from stylodist.corpus.decoding import decode, read_bytes
from stylodist.corpus.limits import TEXT_BYTES
from stylodist.errors import StylodistError, listing
from stylodist.locations import public

Columns = tuple[str, ...]

SEPARATOR = "[SNIPPET]"
COLUMNS = (
    ("text",),
    ("text1", "text2"),
    ("text_1", "text_2"),
    ("text_a", "text_b"),
    ("span1", "span2"),
    ("known", "questioned"),
    ("known", "unknown"),
)
FEWEST = 4  # Labelled pairs of each class: two folds, each halved for its calibration.
NO_GROUP = "-1"  # As scikit-learn marks a row that is in no fold.
_LABELS = dict.fromkeys(("1", "1.0", "true", "y", "yes", "same"), True)
_LABELS |= dict.fromkeys(("0", "0.0", "false", "n", "no", "different"), False)


@dataclass(frozen=True)
class Pair:
    id: str
    known: str
    questioned: str
    same: bool | None
    place: str  # Its name in messages.
    authors: tuple[str, str] = ("", "")  # Or works, which say as much of who is shared.
    group: str = ""  # Pairs with the same one are held out together.


class Pairs(NamedTuple):
    pairs: Sequence[Pair]
    layout: str  # table, pan14 or pan20
    name: str

    def hashes(self) -> dict[str, str]:
        """One hash of all the pairs, wherever they were read from."""
        digest = sha256()
        for pair in self.pairs:
            digest.update(repr(replace(pair, place="")).encode(errors="replace"))
        return {"(pairs)": digest.hexdigest()}


def open_pairs(
    given: Any, labelled: bool, columns: Sequence[str] | None = None, encoding: str | None = None
) -> Pairs:
    """The pairs of a table, file or folder. If `labelled`, both classes must be there."""
    choices = [tuple(name.lower() for name in columns)] if columns else COLUMNS
    pairs = _opened(given, choices, encoding)
    _check_each(pairs, labelled)
    if labelled:
        _check_classes(pairs)
    return pairs


def _opened(given: Any, choices: Sequence[Columns], encoding: str | None) -> Pairs:
    if isinstance(given, pd.DataFrame | Mapping):
        name = "the table"
        frame = pd.DataFrame(given)
        sheet, columns = _with_texts(lambda needed: sheets.tidy(frame, name, needed), name, choices)
        return Pairs(list(_rows(sheet, name, columns)), "table", name)
    name = public(given)
    path = given / "pairs.jsonl" if given.is_dir() else given
    if given.is_dir() and not path.exists():
        return Pairs(list(_pan14(given, encoding)), "pan14", name)
    data = read_bytes(path)
    if given.is_dir() or (path.suffix == ".jsonl" and b'"pair"' in data):
        return Pairs(list(_pan20(path, data, encoding)), "pan20", name)
    sheet, columns = _with_texts(
        lambda needed: sheets.read_sheet(data, name, needed, encoding=encoding), name, choices
    )
    return Pairs(list(_rows(_with_meta(sheet, path, encoding), name, columns)), "table", name)


def _check_each(opened: Pairs, labelled: bool) -> None:
    if not opened.pairs:
        raise StylodistError(f"{opened.name} holds no pairs.")
    ids = set()
    for pair in opened.pairs:
        for side, text in (("first", pair.known), ("second", pair.questioned)):
            if not text.strip():
                raise StylodistError(f"{pair.place}: its {side} text is empty.")
        if labelled and pair.same is None:
            raise StylodistError(f"{pair.place} has no label, which training needs.")
        if pair.id in ids:
            raise StylodistError(f"{pair.place} repeats the ID of an earlier pair.")
        ids.add(pair.id)


def _check_classes(opened: Pairs) -> None:
    for same, name in ((True, "same-author"), (False, "different-author")):
        places = [pair.place for pair in opened.pairs if pair.same == same]
        if len(places) < FEWEST:
            which = listing(places) or f"from {opened.pairs[0].place} on, there is a single class"
            raise StylodistError(
                f"training needs four or more pairs of each class, and {opened.name} has"
                f" {len(places)} {name} pairs among its {len(opened.pairs):,} ({which})."
            )


def _label(cell: object, place: str) -> bool | None:
    word = "" if cell is None else str(cell).strip().lower()
    if word and word not in _LABELS:
        raise StylodistError(
            f"{place}: the label '{word[:40]}' is neither 1 (same author) nor 0 (different)."
        )
    return _LABELS.get(word)


def _with_texts(
    read: Callable[[Columns], pd.DataFrame], name: str, choices: Sequence[Columns]
) -> tuple[pd.DataFrame, Columns]:
    """The table, by the first choice of text columns that it has; and that choice."""
    for needed in choices:
        with suppress(sheets.MissingColumnsError):
            return read(needed), needed
    raise StylodistError(
        f"{name} needs a header with one of each: {' or '.join(map(' and '.join, choices[:2]))}."
        " Name other columns with --columns."
    )


def _with_meta(sheet: pd.DataFrame, path: Path, encoding: str | None) -> pd.DataFrame:
    """The table with the columns that NAME.meta.csv beside NAME.csv adds, by ID."""
    beside = path.with_name(f"{path.name.removesuffix('.gz').rpartition('.')[0]}.meta.csv")
    if "id" not in sheet or not beside.is_file():
        return sheet
    meta = sheets.read_sheet(read_bytes(beside), public(beside), ["id"], encoding=encoding)
    added = meta.drop_duplicates("id").set_index("id").drop(columns=sheet.columns, errors="ignore")
    return sheet.join(added, on="id").fillna("")


def _rows(sheet: pd.DataFrame, name: str, columns: Columns) -> Iterator[Pair]:
    for number, row in zip(sheet.index, sheet.to_dict("records"), strict=True):
        place = f"row {number} of {name}"
        if row.get("id"):
            place += f" (ID {row['id']})"
        texts = [row[column] for column in columns]
        if len(texts) == 1:
            texts = texts[0].split(SEPARATOR)
        if len(texts) != 2:
            raise StylodistError(
                f"{place} has {len(texts) - 1 or 'no'} {SEPARATOR} separators, and needs one."
            )
        first, second = (row.get(f"author{n}") or row.get(f"work{n}", "") for n in (1, 2))
        group = row.get("group", "")
        yield Pair(
            id=row.get("id") or str(number),
            known=texts[0],
            questioned=texts[1],
            same=_label(row.get("label", row.get("same")), place),
            place=place,
            authors=(first, second),
            group="" if group == NO_GROUP else group,
        )


def _pan14(folder: Path, encoding: str | None) -> Iterator[Pair]:
    def text_of(path: Path) -> str:
        return decode(read_bytes(path, TEXT_BYTES), public(path), encoding)[0]

    truth = folder / "truth.txt"
    labels = {}
    for number, line in enumerate(text_of(truth).splitlines() if truth.is_file() else (), 1):
        if cells := line.split():
            labels[cells[0]] = _label(" ".join(cells[1:]), f"line {number} of {public(truth)}")
    problems = sorted({path.parent for path in folder.glob("*/*known*.txt")}, key=str)
    if not problems:
        raise StylodistError(
            f"{public(folder)} has no pairs.jsonl, and no folders with known01.txt and unknown.txt."
            " For one case, use --known, --questioned and --reference."
        )
    for problem in problems:
        known = "\n\n".join(map(text_of, sorted(problem.glob("known*.txt"), key=str)))
        questioned = text_of(problem / "unknown.txt")
        yield Pair(problem.name, known, questioned, labels.get(problem.name), public(problem))


def _pan20(path: Path, data: bytes, encoding: str | None) -> Iterator[Pair]:
    truth: dict[str, dict[str, Any]] = {}
    for name in (path.name.replace("pairs", "truth"), f"{path.stem}-truth.jsonl"):
        if name != path.name and (beside := path.with_name(name)).is_file():
            rows = _objects(beside, read_bytes(beside), encoding)
            truth |= {str(row.get("id")): row for _, row in rows}
    for place, row in _objects(path, data, encoding):
        texts = row.get("pair")
        if "id" not in row or not isinstance(texts, list) or list(map(type, texts)) != [str, str]:
            raise StylodistError(f"{place} needs an id, and a pair of two texts.")
        about = row | truth.get(str(row["id"]), {})
        names = about.get("authors")
        if not isinstance(names, list) or len(names) != 2:
            names = ["", ""]
        same = _label(about.get("same"), place)
        yield Pair(str(row["id"]), texts[0], texts[1], same, place, (str(names[0]), str(names[1])))


def _objects(path: Path, data: bytes, encoding: str | None) -> list[tuple[str, dict[str, Any]]]:
    """The objects of a JSON Lines file, each with its name in messages."""
    name = public(path)
    with sheets.reading_table(name):
        rows = sheets.json_lines(sheets.sheet_text(data, name, encoding=encoding))
    return [(f"line {number} of {name}", row) for number, row in enumerate(rows, 1) if row]
