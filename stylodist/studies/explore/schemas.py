"""The columns of `explore`'s tables."""

from stylodist.studies.schema import EXCERPTS, FINDINGS, TEXTS, Schema

_NODE = {"node": "int64", "parent": "int64", "label": "str"}
_PLACES = ("mds1", "mds2", "pc1", "pc2", "network_x", "network_y")

TABLES = {
    "about": Schema(
        {
            "measure": "str",
            "mfw": "int64",
            "lowest_mfw": "int64",
            "trees": "int64",
            "linkage": "str",
            "strength": "float64",
            "colour": "str",
            "pc1_share": "float64",
            "pc2_share": "float64",
        }
    ),
    "coordinates": Schema(
        {"label": "str", "text": "str", "author": "str", "group": "int64"}
        | {"colour": "str", "nearest": "str"}
        | dict.fromkeys(_PLACES, "float64")
    ),
    "tree": Schema(_NODE | {"height": "float64"}),
    "merges": Schema({"a": "int64", "b": "int64", "height": "float64", "size": "int64"}),
    "consensus": Schema(_NODE | {"support": "float64"}),
    "edges": Schema({"Source": "str", "Target": "str", "Weight": "int64", "Type": "str"}),
    "nodes": Schema({"Id": "str", "Label": "str", "Colour": "str"}),
    "picture": Schema({"row": "str", "column": "str", "distance": "float64"}),
    "loadings": Schema({"feature": "str", "pc1": "float64", "pc2": "float64"}),
    "excerpts": EXCERPTS,
    "texts": TEXTS,
    "findings": FINDINGS,
}
