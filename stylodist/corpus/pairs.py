"""Pairs of texts: a table with one or two text columns, or PAN's layouts of 2014 and 2020."""

from collections.abc import Iterator, Mapping, Sequence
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

SEPARATOR = "[SNIPPET]"
COLUMNS = (
    *[("text",), ("text1", "text2"), ("text_1", "text_2"), ("text_a", "text_b")],
    *[("span1", "span2"), ("known", "questioned"), ("known", "unknown")],
)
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
        digest = sha256()
        for pair in self.pairs:
            digest.update(repr(replace(pair, place="")).encode(errors="replace"))
        return {"(pairs)": digest.hexdigest()}


def open_pairs(given: Any, labelled: bool, columns: Sequence[str] | None = None) -> Pairs:
    """If `labelled`, every pair needs a label, and both labels must occur."""
    choices = [tuple(name.lower() for name in columns)] if columns else COLUMNS
    if isinstance(given, pd.DataFrame | Mapping):
        name = "the table"
        found = Pairs(
            list(_rows(_sheet(pd.DataFrame(given), name, choices), name, choices)), "table", name
        )
    elif given.is_dir() and not (given / "pairs.jsonl").exists():
        found = Pairs(list(_pan14(given)), "pan14", public(given))
    elif given.is_dir() or (given.suffix == ".jsonl" and b'"pair"' in read_bytes(given)):
        found = Pairs(
            list(_pan20(given / "pairs.jsonl" if given.is_dir() else given)), "pan20", public(given)
        )
    else:
        name, sheet = public(given), _sheet(read_bytes(given), public(given), choices)
        found = Pairs(list(_rows(_with_meta(sheet, given), name, choices)), "table", name)
    _check(found, labelled)
    return found


def _check(found: Pairs, labelled: bool) -> None:
    seen = set()
    for pair in found.pairs:
        for side, text in (("first", pair.known), ("second", pair.questioned)):
            if not text.strip():
                raise StylodistError(f"{pair.place}: its {side} text is empty.")
        if labelled and pair.same is None:
            raise StylodistError(f"{pair.place} has no label, which training needs.")
        if pair.id in seen:
            raise StylodistError(f"{pair.place} repeats the ID of an earlier pair.")
        seen.add(pair.id)
    if not found.pairs:
        raise StylodistError(f"{found.name} holds no pairs.")
    for same, what in ((True, "same-author"), (False, "different-author")):
        own = [pair.place for pair in found.pairs if pair.same == same]
        if labelled and len(own) < 4:
            raise StylodistError(
                f"training needs four or more pairs of each class, and {found.name} has {len(own)}"
                f" {what} pairs among its {len(found.pairs):,}"
                f" ({listing(own) or f'from {found.pairs[0].place} on, there is a single class'})."
            )


def _label(cell: object, place: str) -> bool | None:
    word = "" if cell is None else str(cell).strip().lower()
    if word and word not in _LABELS:
        raise StylodistError(
            f"{place}: the label '{word[:40]}' is neither 1 (same author) nor 0 (different)."
        )
    return _LABELS.get(word)


def _sheet(
    source: bytes | pd.DataFrame, name: str, choices: Sequence[tuple[str, ...]]
) -> pd.DataFrame:
    for needed in choices:
        with suppress(sheets.MissingColumnsError):
            if isinstance(source, bytes):
                return sheets.read_sheet(source, name, needed)
            return sheets.tidy(source, name, needed)
    raise StylodistError(
        f"{name} needs a header with one of each: {' or '.join(map(' and '.join, choices[:2]))}."
        " Name other columns with --columns."
    )


def _with_meta(sheet: pd.DataFrame, path: Path) -> pd.DataFrame:
    """NAME.meta.csv beside NAME.csv adds columns, by ID."""
    beside = path.with_name(f"{path.name.removesuffix('.gz').rpartition('.')[0]}.meta.csv")
    if "id" not in sheet or not beside.is_file():
        return sheet
    meta = sheets.read_sheet(read_bytes(beside), public(beside), ["id"]).drop_duplicates("id")
    extra = meta.set_index("id").drop(columns=sheet.columns, errors="ignore")
    return sheet.join(extra, on="id").fillna("")


def _rows(sheet: pd.DataFrame, name: str, choices: Sequence[tuple[str, ...]]) -> Iterator[Pair]:
    columns = next(needed for needed in choices if set(needed) <= set(sheet))
    for number, row in zip(sheet.index, sheet.to_dict("records"), strict=True):
        pair_id, spans = row.get("id") or str(number), [row[column] for column in columns]
        place = f"row {number} of {name}" + f" (ID {pair_id})" * bool(row.get("id"))
        if len(spans) == 1 and len(spans := spans[0].split(SEPARATOR)) != 2:
            count = len(spans) - 1
            raise StylodistError(
                f"{place} has {count or 'no'} {SEPARATOR} separators, and needs one."
            )
        first, second = (row.get(f"author{n}") or row.get(f"work{n}", "") for n in (1, 2))
        same, group = _label(row.get("label", row.get("same")), place), row.get("group", "")
        yield Pair(
            pair_id, spans[0], spans[1], same, place, (first, second), group * (group != "-1")
        )


def _text(path: Path) -> str:
    return decode(read_bytes(path, TEXT_BYTES), public(path))[0]


def _pan14(folder: Path) -> Iterator[Pair]:
    truth, labels = folder / "truth.txt", {}
    for number, line in enumerate(_text(truth).splitlines() if truth.is_file() else (), 1):
        if cells := line.split():
            labels[cells[0]] = _label(" ".join(cells[1:]), f"line {number} of {public(truth)}")
    problems = sorted({path.parent for path in folder.glob("*/*known*.txt")}, key=str)
    if not problems:
        raise StylodistError(
            f"{public(folder)} has no pairs.jsonl, and no folders with known01.txt and unknown.txt."
            " For one case, use --known, --questioned and --reference."
        )
    for problem in problems:
        known = "\n\n".join(map(_text, sorted(problem.glob("known*.txt"), key=str)))
        questioned = _text(problem / "unknown.txt")
        yield Pair(problem.name, known, questioned, labels.get(problem.name), public(problem))


def _pan20(path: Path) -> Iterator[Pair]:
    names = (path.name.replace("pairs", "truth"), f"{path.stem}-truth.jsonl")
    truths = [path.with_name(name) for name in names if name != path.name]
    known = {str(row.get("id")): row for p in truths if p.is_file() for _, row in _objects(p)}
    for place, row in _objects(path):
        texts, about = row.get("pair"), row | known.get(str(row.get("id")), {})
        if "id" not in row or not isinstance(texts, list) or list(map(type, texts)) != [str, str]:
            raise StylodistError(f"{place} needs an id, and a pair of two texts.")
        authors = about.get("authors")
        first, second = (
            map(str, authors) if isinstance(authors, list) and len(authors) == 2 else ("", "")
        )
        same = _label(about.get("same"), place)
        yield Pair(str(row["id"]), texts[0], texts[1], same, place, (first, second))


def _objects(path: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    try:
        rows = sheets.json_lines(sheets.sheet_text(read_bytes(path), public(path)))
    except sheets.UNREADABLE as error:
        raise StylodistError(f"cannot read {public(path)}: {error}") from None
    return ((f"line {n} of {public(path)}", row) for n, row in enumerate(rows, 1) if row)
