"""The stages that parse texts and scan verse. Each text's result is cached, so it is done once."""

import io
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from hashlib import sha256
from threading import Lock
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from stylodist.corpus.decoding import decode
from stylodist.corpus.text import Text, read, with_bytes
from stylodist.counting import verse
from stylodist.counting.cleaning import Cleaning, clean
from stylodist.counting.layers import with_labels, with_parses
from stylodist.counting.parsing.conllu import read_conllu
from stylodist.counting.parsing.finding import Parser
from stylodist.counting.parsing.parsers import PIECE, joined, parse, pieces_of
from stylodist.counting.stanzas import rhymed_stanza
from stylodist.counting.tokenizers import Tokenizer
from stylodist.counting.typography import plain
from stylodist.engine.graph import task
from stylodist.engine.reading import Tokenised, batches_of
from stylodist.engine.session import Session
from stylodist.errors import StylodistError, listing, require
from stylodist.source import fingerprint

# With the text as it is handed over, this is all that decides a cached result.
PARSING_CODE = ("counting/parsing/parsers.py", "counting/parsing/conllu.py")
VERSE_CODE = ("counting/verse.py", "counting/typography.py")
SCANNED_SHARE = 400_000  # Characters: loading the stress model takes as long as a third of them.


class TextReading(NamedTuple):
    """How the texts were read and cleaned for counting. Parsers must see the same words."""

    tokenizer: Tokenizer
    cleaning: Cleaning


AS_READ = TextReading(Tokenizer(), Cleaning())


def annotate(
    session: Session,
    texts: Sequence[Text],
    tokenised: Tokenised,
    needs: Collection[str],
    parser: Parser | None,
) -> Tokenised:
    """Add to the streams the layers that come from a parser, and those of verse."""
    streams = tokenised.streams
    hashes = tokenised.hashes
    reading = TextReading(tokenised.tokenizer, tokenised.cleaning)
    if "tags" in needs or "trees" in needs:
        printed = tokenised.tokenizer.printed
        spans = [own for _, own in tokenised.batches()]
        parses, _ = parse_texts(session, texts, parser, "trees" in needs, printed, reading)
        streams = [
            task(
                with_parses,
                stream,
                words=pa.concat_tables(parses[own]).combine_chunks(),
                sizes=np.array([len(words) for words in parses[own]]),
                printed=printed,
            )
            for stream, own in zip(streams, spans, strict=True)
        ]
        hashes = [each + (parser.sha256 if parser else "") for each in hashes]
    if "verse" in needs:
        forms = scan_texts(session, texts, reading, by_rhyme=tokenised.tokenizer.cleans)
        streams = [
            task(
                with_labels,
                stream,
                labels=dict(zip(verse.Form._fields, zip(*forms[own], strict=True), strict=True)),
            )
            for stream, (_, own) in zip(streams, tokenised.batches(), strict=True)
        ]
        hashes = [each + repr(form) for each, form in zip(hashes, forms, strict=True)]
    if streams is not tokenised.streams:
        session.keep(streams)
    return replace(tokenised, streams=streams, hashes=hashes)


def parse_texts(
    session: Session,
    texts: Sequence[Text],
    parser: Parser | None,
    trees: bool,
    printed: bool,
    reading: TextReading = AS_READ,
) -> tuple[list[pa.Table], np.ndarray]:
    """Each text's words, and whether it had to be parsed now. CoNLL-U brings its own parse."""
    store = session.store
    found = {}
    digests = _from_batches(session, _digests, texts, printed, reading)

    def name(number: int, with_trees: bool) -> str:
        return _key(digests[number], PARSING_CODE, parser and parser.sha256, with_trees)

    for number, text in enumerate(texts):
        if (brought := _brought(text, trees)) is not None:
            found[number] = brought
        elif data := store.read(name(number, True)) or store.read(name(number, trees)):
            found[number] = pq.ParquetFile(io.BytesIO(data)).read(use_threads=False)
    todo = [number for number in range(len(texts)) if number not in found]
    if todo and not parser:
        raise StylodistError(
            f"model: {'relations' if trees else 'lemmas and tags'} need a parser. Give one, as in"
            f" --model russian-gsd, or give {listing((texts[n].id for n in todo), 3)} as CoNLL-U"
            f" with {'heads and relations' if trees else 'tags'}."
        )
    contents = read_contents(session, [texts[number] for number in todo], printed, reading)
    pieces = {n: list(pieces_of(content)) for n, content in zip(todo, contents, strict=True)}
    loads = _loads(pieces)
    done: dict[int, dict[int, pa.Table]] = {number: {} for number in todo}
    lock = Lock()
    with session.stage("Parsing", len(loads)) as advance:

        def receive(load: int, tables: list[pa.Table]) -> None:
            with lock:
                for (number, place), table in zip(loads[load], tables, strict=True):
                    done[number][place] = table
                    if len(done[number]) == len(pieces[number]):
                        found[number] = joined([t for _, t in sorted(done.pop(number).items())])
                        pq.write_table(found[number], data := io.BytesIO())
                        store.write(name(number, trees), data.getvalue())
                advance(1)

        # Processes take time to start.
        apart = session.runner.apart(parse) if len(loads) > 2 else parse
        nodes = [
            task(apart, pieces=[pieces[n][p] for n, p in load], parser=parser, trees=trees)
            for load in loads
        ]
        session.each(nodes, receive)
    store.trim()
    return [found[number] for number in range(len(texts))], np.isin(range(len(texts)), todo)


def scan_texts(
    session: Session, texts: Sequence[Text], reading: TextReading = AS_READ, by_rhyme: bool = False
) -> list[verse.Form]:
    """Each poem's form. Metadata has the last word, and a metre that it states is not sought.

    `by_rhyme` finds stanzas from rhymes, for features: blank lines follow the edition.
    """
    store = session.store
    stated = [verse.stated(text.metadata) for text in texts]
    contents = read_contents(session, texts, printed=True, reading=reading)
    names = [_key(_digest(content), VERSE_CODE) for content in contents]
    forms = {}
    for number, content in enumerate(contents):
        if "metre" in stated[number]:
            forms[number] = verse.Form("", "", verse.stanza_of(content))
        elif data := store.read(names[number]):
            forms[number] = verse.Form(*data.decode().split(","))
    if todo := [number for number in range(len(texts)) if number not in forms]:
        require("silero_stress", "verse", "Finding the metre, where metadata does not give it,")
        size = sum(len(contents[number]) for number in todo)
        shares = np.array_split(todo, min(1 + size // SCANNED_SHARE, session.threads))
        scans = [
            task(session.runner.apart(verse.scan), poems=[contents[n] for n in s]) for s in shares
        ]
        for number, form in zip(todo, (f for s in session.gather(*scans) for f in s), strict=True):
            forms[number] = form
            store.write(names[number], ",".join(form).encode())
    if by_rhyme:
        forms = {n: form._replace(stanza=rhymed_stanza(contents[n])) for n, form in forms.items()}
    return [forms[number]._replace(**own) for number, own in enumerate(stated)]


def read_contents(
    session: Session, texts: Sequence[Text], printed: bool, reading: TextReading = AS_READ
) -> list[str]:
    """The texts after a cleaning; with plain typography, unless `printed`."""
    return _from_batches(session, _contents, texts, printed, reading)


def _from_batches(
    session: Session,
    function: Callable[[Sequence[Text], bool, TextReading], list[str]],
    texts: Sequence[Text],
    printed: bool,
    reading: TextReading,
) -> list[str]:
    batches = batches_of(session.runner.readable(texts)) if texts else ()
    tasks = [task(function, texts=batch, printed=printed, reading=reading) for batch in batches]
    return [value for batch in session.gather(*tasks) for value in batch]


def _contents(texts: Sequence[Text], printed: bool, reading: TextReading) -> list[str]:
    # Release 0.2 gave parsers no Gutenberg licence, whatever the tokenizer.
    name = reading.tokenizer.name if reading.tokenizer.cleans else "letters-0.2"
    contents = clean([read(text, name)[0] for text in texts], *reading).contents
    return contents if printed else [plain(content) for content in contents]


def _digests(texts: Sequence[Text], printed: bool, reading: TextReading) -> list[str]:
    return [_digest(content) for content in _contents(texts, printed, reading)]


def _digest(content: str) -> str:
    return sha256(content.encode(errors="replace")).hexdigest()


def _brought(text: Text, trees: bool) -> pa.Table | None:
    if text.suffix != ".conllu":
        return None
    content, _ = decode(with_bytes(text).data or b"", text.source, text.reading.encoding)
    words = read_conllu(content, text.source)
    return None if words["deprel" if trees else "upos"].unique().to_pylist() == ["_"] else words


def _loads(pieces: dict[int, list[str]]) -> list[list[tuple[int, int]]]:
    """Tasks of about one piece's size: a part of a long work, or several short ones."""
    loads: list[list[tuple[int, int]]] = []
    size = PIECE
    for number, own in pieces.items():
        for place, piece in enumerate(own):
            if size + len(piece) >= PIECE:
                loads.append([])
                size = 0
            loads[-1].append((number, place))
            size += len(piece)
    return loads


def _key(digest: str, code: Sequence[str], *parts: object) -> str:
    """Narrower than the store's own key: parsing is too slow to repeat for other code's changes."""
    return sha256(repr((fingerprint(*code), digest, parts)).encode()).hexdigest()
