"""The tables of `inspect`."""

from stylodist.studies.schema import FINDINGS, TEXTS, Schema

TABLES = {
    "texts": TEXTS,  # The user's columns, then the preview.
    "authors": Schema(
        {
            "author": "str",
            "texts": "int64",
            "works": "int64",
            "groups": "int64",
            "words": "int64",
            "longest_fragment": "int64",
        }
    ),
    "lengths": Schema({"author": "str", "length": "int64", "fragments": "int64", "scored": "bool"}),
    "findings": FINDINGS,
    "details": Schema({"kind": "str", "subject": "str", "detail": "str"}),
    "editions": Schema({"text": "str", "author": "str", "edition": "Int64"}),
    "skipped": Schema({"file": "str", "reason": "str"}),
}
