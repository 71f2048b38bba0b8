"""The tables of `parse`."""

from stylodist.studies.schema import FINDINGS, Schema

TABLES = {
    # With a parse, `sentences`, `tokens`, `cached` and `file` follow.
    "texts": Schema({"text": "str", "author": "str"}, more_columns=True),
    "verse": Schema({"text": "str", "metre": "str", "feet": "Int64", "stanza": "str"}),
    "tags": Schema({"upos": "str", "tokens": "int64"}),
    "sample": Schema(
        {
            "sentence": "int64",
            "id": "int64",
            "form": "str",
            "lemma": "str",
            "upos": "str",
            "head": "Int64",
            "deprel": "str",
            "text": "str",
        }
    ),
    "findings": FINDINGS,
}
