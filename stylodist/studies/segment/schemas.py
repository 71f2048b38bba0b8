"""The tables of `segment`. `start`, `stop` and `character` count characters of the text as read."""

from stylodist.studies.schema import FINDINGS, TEXTS, Schema

TABLES = {
    "segments": Schema(
        {
            "text": "str",
            "start": "int64",
            "stop": "int64",
            "author": "str",
            "probability": "float64",
            "opening": "str",
            "first_word": "int64",
            "words": "int64",
            "hand": "str",
            "nearest": "str",
        }
    ),
    "seams": Schema(
        {
            "text": "str",
            "character": "int64",
            "word": "int64",
            "low": "int64",
            "high": "int64",
            "drawn": "bool",
            "strength": "float64",
            "division": "str",
            "opening": "str",
            "commoner_before": "str",
            "commoner_after": "str",
        }
    ),
    "divisions": Schema(
        {
            "text": "str",
            "title": "str",
            "level": "int64",
            "start": "int64",
            "stop": "int64",
            "first_word": "int64",
            "words": "int64",
            "hand": "str",
            "share": "float64",
        }
    ),
    "summary": Schema(
        {
            "text": "str",
            "words": "int64",
            "basis": "str",
            "note": "str",
            "length": "Int64",
            "works": "Int64",
            "method": "str",
            "candidates": "Int64",
            "penalty": "float64",
            "typical_stretch": "Int64",
            "fit": "float64",
            "expected_accuracy": "float64",
            "held_out_accuracy": "float64",
            "optimistic": "boolean",
            "outsiders_unnamed": "float64",
            "false_seam_rate": "float64",
            "false_seam_low": "float64",
            "false_seam_high": "float64",
            "control_words": "Int64",
            "shortest_stretch": "Int64",
            "strength": "float64",
            "controls_as_strong": "float64",
        }
    ),
    "detection": Schema({"text": "str", "words": "int64", "found": "float64"}),
    "scores": Schema({"text": "str", "word": "int64", "author": "str", "score": "float64"}),
    "passages": Schema({"text": "str", "first_word": "int64", "passage": "str"}),
    "texts": TEXTS,
    "findings": FINDINGS,
}
