"""A stream as plain arrays, for the cache."""

import json
from collections.abc import Mapping

import numpy as np
import pyarrow as pa

from stylodist.counting.streams import Change, Layer, Stream

_WORDS = "words"


def packed(stream: Stream) -> dict[str, np.ndarray]:
    """Arrays from which `unpacked` makes the stream again."""
    notes = [stream.encodings, stream.problems, stream.changes, [*stream.layers]]
    arrays = {
        "offsets": stream.offsets,
        "marks": np.asarray(stream.marks),
        "notes": np.frombuffer(json.dumps(notes).encode(), np.uint8),
    }
    for name, layer in {_WORDS: Layer(stream.tokens, stream.ids), **stream.layers}.items():
        tokens = pa.concat_arrays([layer.tokens])  # So that its buffers start with its first token.
        _, edges, letters = tokens.buffers()
        arrays[f"{name}-edges"] = np.frombuffer(edges, np.int64, len(tokens) + 1)
        arrays[f"{name}-letters"] = np.frombuffer(letters or b"", np.uint8)
        arrays[f"{name}-ids"] = layer.ids.astype(np.min_scalar_type(len(tokens)))
        if layer.places is not None:
            arrays[f"{name}-places"] = layer.places
    return arrays


def unpacked(arrays: Mapping[str, np.ndarray]) -> Stream:
    """The stream that was packed."""

    def layer(name: str) -> Layer:
        edges = arrays[f"{name}-edges"]
        buffers = pa.py_buffer(edges), pa.py_buffer(arrays[f"{name}-letters"])
        tokens = pa.LargeStringArray.from_buffers(len(edges) - 1, *buffers)
        ids = arrays[f"{name}-ids"].astype(np.int32)
        ids.flags.writeable = False  # As Arrow gives them, so that no kernel is compiled twice.
        return Layer(tokens, ids, arrays.get(f"{name}-places"))

    encodings, problems, changes, layers = json.loads(arrays["notes"].tobytes())
    words = layer(_WORDS)
    return Stream(
        words.tokens,
        words.ids,
        arrays["offsets"],
        arrays["marks"],
        encodings,
        problems,
        {name: layer(name) for name in layers},
        [Change(*change) for change in changes],
    )
