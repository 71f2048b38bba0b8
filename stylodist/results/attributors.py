"""Saved attributors: one NumPy archive of numbers and JSON, never a pickle."""

import io
import json
import zlib
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
from scipy import sparse

from stylodist.audit.sketch import Sketch
from stylodist.corpus.decoding import read_bytes
from stylodist.counting.notation import Family
from stylodist.errors import DamagedResultError, StylodistError
from stylodist.learn.features import Scaler
from stylodist.learn.models.kernel_ridge import FittedRidge
from stylodist.learn.simulation import Simulation
from stylodist.learn.subjects import Background
from stylodist.locations import public
from stylodist.results.files import write_whole
from stylodist.results.first_attributor import FirstAttributor
from stylodist.studies.attribute.trained import Trained

FORMAT = 2
PARAMETERS = {"length", "features", "model", "seed", "typography", "outsider_prior"}
_DAMAGE = (ValueError, LookupError, TypeError, OSError, EOFError, RuntimeError, BadZipFile)

SavedModel = Trained | FirstAttributor
Arrays = dict[str, np.ndarray]


def write_attributor(
    path: Path, parameters: Mapping[str, Any], classes: list[Any], model: SavedModel
) -> None:
    """One of format 1 is written as it was read."""
    about = {"parameters": parameters, "classes": classes, "length": model.length}
    if isinstance(model, FirstAttributor):
        about |= {"format": 1, "tokens": model.tokens}
        arrays = model.arrays
    else:
        about |= {
            "format": FORMAT,
            "families": [asdict(family) for family in model.tokens],
            "tokens": list(model.tokens.values()),
            "cleaning": model.cleaning,
        }
        arrays = _arrays_of(model)
    text = json.dumps(about, default=lambda v: v.item() if hasattr(v, "item") else str(v))
    archive = io.BytesIO()
    np.savez_compressed(
        archive, allow_pickle=False, about=np.frombuffer(text.encode(), "u1"), **arrays
    )
    write_whole(path, archive.getvalue())


def read_attributor(path: Path) -> tuple[dict[str, Any], list[Any], SavedModel]:
    """Its parameters, classes and model. The archive's checksums show any damage."""
    data = read_bytes(path)
    try:
        arrays = dict(np.load(io.BytesIO(data), allow_pickle=False))
        about = json.loads(arrays.pop("about").tobytes())
        if about["format"] <= FORMAT:
            parameters = {
                name: about["parameters"][name] for name in PARAMETERS & {*about["parameters"]}
            }
            return parameters, about["classes"], _model_of(about, arrays)
    except (*_DAMAGE, zlib.error):
        raise DamagedResultError(
            f"cannot read {public(path)} as an attributor: it is damaged, or is another kind of"
            " file. Copy it again, or fit it again."
        ) from None
    raise StylodistError(
        f"{public(path)} has format {about['format']}, and this stylodist reads {FORMAT}."
        " Upgrade stylodist."
    )


def _arrays_of(model: Trained) -> Arrays:
    profiles = model.background.work_profiles
    parts: dict[str, Mapping[str, Any]] = {
        "model": {"offsets": model.model.offsets, "classes": model.model.classes},
        "simulation": model.simulation._asdict() if model.simulation else {},
        "background": model.background._replace(work_profiles=profiles.shape)._asdict(),
        "profiles": {"data": profiles.data, "indices": profiles.indices, "indptr": profiles.indptr},
        "sketch": model.sketch._asdict(),
        "editions": {"words": model.words_by_side},
    }
    for place, family in enumerate(model.tokens):
        parts[f"view{place}"] = model.model.scalers[family]._asdict()
        parts[f"weights{place}"] = {"values": model.model.weights[family]}
    return {
        f"{part}.{name}": np.asarray(values)
        for part, fields in parts.items()
        for name, values in fields.items()
    }


def _model_of(about: Mapping[str, Any], arrays: Arrays) -> SavedModel:
    if about["format"] == 1:
        return FirstAttributor.of(about["length"], about["tokens"], arrays)

    def part(name: str) -> dict[str, Any]:
        return {
            key.partition(".")[2]: values
            for key, values in arrays.items()
            if key.partition(".")[0] == name
        }

    families = [Family(**each | {"kept": tuple(each["kept"])}) for each in about["families"]]
    scalers = {}
    weights = {}
    for place, family in enumerate(families):
        scaler = Scaler(**part(f"view{place}"))
        scalers[family] = scaler._replace(weighting=str(scaler.weighting))
        weights[family] = arrays[f"weights{place}.values"]
    background = Background(**part("background"))
    entries = tuple(arrays[f"profiles.{name}"] for name in ("data", "indices", "indptr"))
    profiles = sparse.csr_array(entries, tuple(background.work_profiles))
    profiles.check_format()
    return Trained(
        length=about["length"],
        tokens=dict(zip(families, about["tokens"], strict=True)),
        model=FittedRidge(scalers, weights, **part("model")),
        simulation=Simulation(**part("simulation")) if part("simulation") else None,
        background=background._replace(work_profiles=profiles),
        cleaning=about["cleaning"],
        sketch=Sketch(**part("sketch")),
        words_by_side=arrays["editions.words"],
    )
