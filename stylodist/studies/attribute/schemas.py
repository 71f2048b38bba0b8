"""The tables of `attribute`. A `case` is the disputed texts that were judged at one `length`."""

from stylodist.studies.schema import EXCERPTS, FINDINGS, TEXTS, Schema

_CASE = {"length": "Int64", "case": "Int64"}
_SPAN = {"text": "str", "start": "int64", "stop": "int64", "author": "str"}
_INTERVAL = {"tpr": "float64", "low": "float64", "high": "float64"}
_SIMULATED = {"size": "float64", "distance": "str"}


def _numbers(*names: str) -> dict[str, str]:
    return dict.fromkeys(names, "float64")


TABLES = {
    "verdicts": Schema(
        {"text": "str", "author": "str"}
        | _numbers("probability", "expected_error", "error_low", "error_high")
        | {"error_works": "Int64", "verdict": "str", "nearest": "str", "runner_up": "str"}
        | _numbers("runner_up_probability", "outsider_probability")
        | {"distance": "str", "reason": "str", "note": "str", "method": "str", "mfw": "Int64"}
        | {"words": "int64", "size": "float64"}
        | _CASE
    ),
    "candidates": Schema(
        {"text": "str", "author": "str"} | _numbers("probability", "log10_lr") | _CASE
    ),
    "fragments": Schema(_SPAN | _numbers("probability") | _CASE),
    "rolling": Schema(_SPAN | _numbers("share") | _CASE),
    "evidence": Schema(
        {"text": "str", "family": "str", "feature": "str"}
        | _numbers("weight", "in_text", "in_nearest", "in_runner_up")
        | {"passage": "str", "nearest": "str", "runner_up": "str"}
        | _CASE
    ),
    "shares": Schema(
        {"text": "str", "author": "str", "fragments": "int64", "share": "float64"}
        | {"fragment_length": "int64", "method": "str", "mfw": "Int64"}
        | _CASE
    ),
    "validation": Schema(
        {"method": "str", "mfw": "Int64"} | _INTERVAL | {"chosen": "bool"} | _CASE
    ),
    "accuracy": Schema(_INTERVAL | _CASE),
    "authors": Schema({"author": "str", "works": "int64", "tpr": "float64"} | _CASE),
    "simulation": Schema(
        _SIMULATED
        | {"works": "int64"}
        | _numbers("wrong", "wrong_low", "wrong_high", "lost", "lost_low", "lost_high")
        | _numbers("admitted", "admitted_low", "admitted_high", "brier", "constant_brier")
        | _CASE
    ),
    "held_out": Schema(
        {"text": "str", "author": "str", "nearest": "str", "probability": "float64"}
        | {"named": "bool", "weight": "float64"}
        | _SIMULATED
        | _CASE
    ),
    "about": Schema(
        {"method": "str", "title": "str", "features": "str", "candidates": "int64"}
        | {"reference_authors": "int64", "outsider_prior": "float64"}
        | {"hold_out": "str", "command": "str"}
    ),
    "excerpts": EXCERPTS,
    "texts": TEXTS,
    "findings": FINDINGS,
    "details": Schema({"kind": "str", "subject": "str", "detail": "str"}),
}
