import csv
import io

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import stylodist
from stylodist import StylodistError
from stylodist.corpus.opening import Columns, open_corpus
from stylodist.corpus.table import read_table
from tests.corpora import write
from tests.documents import workbook

FRAME = pd.DataFrame(
    {
        "ID": ["007", "b", "c"],
        "Author": ["Brontë", "NA", "Bob"],
        "Text": ['"Come in," she said,\nand left', "one, two\tthree", 'He said "stay"'],
        "Year": [1847, 1850, 1851],
    }
)


def rows(path, data, **options):
    path.write_bytes(data if isinstance(data, bytes) else data.encode())
    return [(text.author, text.data.decode()) for text in open_corpus(path, **options).texts]


def test_an_open_quote_swallows_no_rows(data):
    texts = open_corpus(data("misread") / "tsv-open-quote/corpus/c.tsv").texts
    assert [text.author for text in texts] == ["Ann", "Bob", "Bob", "Ann"]
    assert texts[0].data == b'"Come in, she said to me'


@pytest.mark.parametrize("separator", "\t,;")
def test_a_later_quote_does_not_close_it(tmp_path, separator):
    expected = [
        ("Ann", '"Come in'),
        ("Bob", "I will not"),
        ("Bob", 'or so"'),
        ("Ann", '"No" she said'),
    ]
    table = "".join(separator.join(row) + "\n" for row in [("author", "text"), *expected])
    assert rows(tmp_path / "c.csv", table) == expected


@pytest.mark.parametrize("separator", "\t,;")
def test_what_the_csv_module_writes_reads_back(tmp_path, separator):
    random = np.random.default_rng(0)
    pieces = ["word", "two words", ", ", "; ", '"', "\n", "\n\t", "\r\n", '\\"']
    expected = [("Ann", "a" + "".join(random.choice(pieces, 6)) + "z") for _ in range(300)]
    csv.writer(table := io.StringIO(), delimiter=separator).writerows(
        [("author", "text"), *expected]
    )
    assert rows(tmp_path / "c.csv", table.getvalue()) == expected


def test_a_quoted_line_that_looks_like_a_row_stays_in_its_cell(tmp_path):
    table = 'author,text\nAnn,"it cost\n1,000 pounds"\nBob,"no, never"\n'
    assert rows(tmp_path / "c.csv", table) == [
        ("Ann", "it cost\n1,000 pounds"),
        ("Bob", "no, never"),
    ]


def test_quotes_as_r_and_people_write_them(tmp_path):
    table = '"author"\t"text"\n"Ann"\t"a \\"b\\"\nc"\n"Bob" \t"d" \n'
    assert rows(tmp_path / "c.tsv", table) == [("Ann", 'a "b"\nc'), ("Bob", "d")]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("author,text\nAnn,a\nBob,b, c\n", "line 3 has 3 cells"),
        ('author,text\nAnn,"a "b" c\nd"\nBob,e\n', "line 3 has 1 cells.*Line 2 has an unmatched"),
        ("author,body\nAnn,a\n", "(?s)names text.*--text-column"),
        ("sender,text\nAnn,a\n", "sender, text.*--author-column"),
    ],
)
def test_a_table_that_cannot_be_read_says_why(tmp_path, table, message):
    with pytest.raises(StylodistError, match=message):
        rows(tmp_path / "c.csv", table)


def test_columns_by_other_names(tmp_path):
    table = "Sender,Text,Body\nAnn,subject,a b\n"
    assert rows(tmp_path / "c.csv", table, columns=Columns("body", "sender")) == [("Ann", "a b")]
    result = stylodist.features(tmp_path / "c.csv", text_column="Body")
    assert set(result.wordlist.word) == {"a", "b"}


def test_a_workbook_is_the_same_corpus_as_its_csv(tmp_path):
    FRAME.to_csv(tmp_path / "c.csv", index=False)
    with pd.ExcelWriter(tmp_path / "c.xlsx") as book:
        pd.DataFrame({"About": ["My novels"]}).to_excel(book, sheet_name="About")
        FRAME.to_excel(book, sheet_name="Novels", index=False, startrow=2, startcol=1)
        book.sheets["Novels"]["A1"] = "Text"
        book.sheets["Novels"]["K5"] = "a note"
    assert open_corpus(tmp_path / "c.xlsx") == open_corpus(tmp_path / "c.csv")


def test_texts_on_two_sheets_are_not_half_read(tmp_path):
    with pd.ExcelWriter(tmp_path / "c.xlsx") as book:
        FRAME.to_excel(book, sheet_name="One")
        FRAME.to_excel(book, sheet_name="Two")
    with pytest.raises(StylodistError, match="sheets One, Two"):
        open_corpus(tmp_path / "c.xlsx")


def test_metadata_and_frequencies_in_workbooks(tmp_path):
    metadata = pd.DataFrame(
        {"File": ["a.txt"], "Author": "Ann", "Date": pd.Timestamp("1900-01-02")}
    )
    (write(tmp_path / "c", {"a": "x"}) / "metadata.xlsx").write_bytes(workbook(metadata))
    (text,) = open_corpus(tmp_path / "c").texts
    assert (text.author, text.metadata) == ("Ann", {"date": "1900-01-02"})
    (tmp_path / "t.xlsx").write_bytes(workbook(pd.DataFrame({"text": ["A", "B"], "the": [0.5, 2]})))
    assert read_table(tmp_path / "t.xlsx").values.tolist() == [[0.5], [2]]


@pytest.mark.parametrize("encoding", ["dictionary", "DELTA_BYTE_ARRAY"])
def test_a_small_parquet_file_of_much_text_is_refused_before_it_is_unpacked(tmp_path, encoding):
    count = 4000 if encoding == "dictionary" else 100
    repeated = pa.DictionaryArray.from_arrays(np.zeros(count, "i4"), ["word " * 200_000])
    options = {"store_schema": False}
    if encoding != "dictionary":
        repeated = repeated.cast(pa.string())
        options = {"use_dictionary": False, "column_encoding": encoding}
    table = pa.table({"text": repeated, "author": ["Ann"] * count})
    pq.write_table(table, tmp_path / "c.parquet", **options)
    before = pa.default_memory_pool().max_memory()
    for read in (open_corpus, read_table):
        with pytest.raises(StylodistError, match=r"c\.parquet.*limit"):
            read(tmp_path / "c.parquet")
    assert pa.default_memory_pool().max_memory() < before + 10**8


def test_a_workbook_whose_cells_share_one_long_text_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("stylodist.corpus.limits.SMALL_BYTES", 10**6)
    frame = pd.DataFrame({"text": ["word " * 6000] * 200, "author": "Ann"})
    with pytest.raises(StylodistError, match=r"c\.xlsx unpacks"):
        rows(tmp_path / "c.xlsx", workbook(frame))
