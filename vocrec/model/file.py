"""The model file: HDF5, with nothing in it that runs, under a seal.

    description       JSON: the classes, the settings, and the nodes, each after its inputs
    trained_on        hashes of the training images
    fitted/<n>/...    the arrays of node n, if it was fitted

A node or a method is stored as its class's name and its fields. So renaming either, adding a field
whose default changes a result, or raising a node's version, needs a new FORMAT and a step here that
brings older descriptions up to date.
"""

import importlib
import io
import json
import os
import sys
from dataclasses import is_dataclass
from functools import partial
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from vocrec.datasets.apart import read_apart
from vocrec.errors import InputError, require
from vocrec.features.points import LearnedFeature
from vocrec.files import replacing
from vocrec.model.agreement import check_agreement
from vocrec.model.contents import KIND, Contents, read
from vocrec.model.fields import check_field
from vocrec.model.graphs import in_order
from vocrec.model.layouts import check_fitted
from vocrec.model.model import Model
from vocrec.model.refusal import RefusalError, refusing
from vocrec.model.seal import MISMATCH, SEAL_BYTES, check_seal, has_seal, seal
from vocrec.store.keys import class_path, digest, fingerprint, plain, plain_fields, value_key
from vocrec.store.nodes import Given, Node
from vocrec.store.values import assemble, flatten

FORMAT = 3
#: For each later format, the fields that it gave to methods, with the values that they had before.
ADDED_FIELDS = {2: {"vocrec.pooling.normalization.Normalization": {"equal_cells": True}}}


def is_model(path: Path) -> bool:
    try:
        with refusing(path):
            return has_seal(path) or _read_unsealed(path, newest=0).get("kind") == KIND
    except InputError, OSError:
        return False


def save(model: Model, path: Path) -> None:
    nodes = in_order(model.output)

    def identify(node: Node[Any]) -> dict[str, int]:
        return {"node": nodes.index(node)}

    def entry(node: Node[Any]) -> dict[str, Any]:
        if isinstance(node, Given):
            kind = class_path(type(node.value))
            return {"given": node.role, "type": kind, "fingerprint": value_key(node.value)}
        config = plain_fields(node, identify, addresses=True)
        return {"type": class_path(type(node)), "version": node.version, "config": config}

    description = {
        "classes": model.classes,
        "settings": {
            k: plain(each, identify, addresses=True) for k, each in model.settings.items()
        },
        "nodes": list(map(entry, nodes)),
    }
    trained_on = sorted(model.trained_on)
    content = io.BytesIO()  # HDF5 crashes on a full disk
    with h5py.File(content, "w", userblock_size=SEAL_BYTES) as file:
        file.attrs.update(kind=KIND, format=FORMAT, checksum=digest([description, trained_on]))
        file["description"] = np.bytes_(json.dumps(description))
        file["trained_on"] = np.array(trained_on, "S")
        for number, node in enumerate(nodes):
            for name, array in flatten(node.value).items() if isinstance(node, Given) else ():
                file[f"fitted/{number}/{name}"] = array
    with replacing(path.resolve()) as temporary:
        temporary.write_bytes(content.getbuffer())
        seal(temporary)


def load(path: str | os.PathLike[str], *, network: str | os.PathLike[str] | None = None) -> Model:
    """Opens a file that `vocrec export` wrote.

    `network` says where its pretrained network is now: a folder, or a name on the hub.
    """
    path = Path(path).expanduser()
    require(path.exists(), f"{path} does not exist. `vocrec export` makes a model.")
    with refusing(path):
        is_sealed = check_seal(path)
        contents = (read if is_sealed else _read_unsealed)(path, FORMAT)
        model = _model(path, contents, is_sealed, os.fspath(network) if network else None)
    require(
        not network
        or any(
            isinstance(getattr(node, "feature", None), LearnedFeature)
            for node in in_order(model.output)
        ),
        f"{path} has no pretrained network, so leave network out.",
    )
    return model


def _read_unsealed(path: Path, newest: int) -> Contents:
    return read_apart(partial(read, newest=newest), path, seconds_per_byte=1e-7)


def _model(path: Path, contents: Contents, is_sealed: bool, network: str | None) -> Model:
    if contents.get("kind") != KIND:
        raise RefusalError(f"{path} is not a vocrec model.")
    if (written := int(contents["format"])) > FORMAT:
        raise RefusalError(f"{path} has format {written}, from a newer vocrec. Upgrade.")
    require(written >= 1, f"there is no format {written}")
    description = json.loads(contents["description"].item())
    trained_on = contents["trained_on"].astype(str).tolist()
    require(digest([description, trained_on]) == contents["checksum"], MISMATCH)
    classes = tuple(description["classes"])
    check_field(Model, "classes", classes)
    require(len(set(classes)) == len(classes) > 0, "it has no classes, or one of them twice")
    nodes: list[Any] = []

    def revived(value: Any) -> Any:
        if isinstance(value, list):
            return tuple(map(revived, value))
        if not isinstance(value, dict):
            return value
        if "node" in value:
            require(0 <= value["node"] < len(nodes), "a node comes before its input")
            return nodes[value["node"]]
        kind = _dataclass(value["method"])
        fields = {name: revived(each) for name, each in value.items() if name != "method"}
        for name, each in fields.items():
            if name not in kind.__dataclass_fields__:
                newer = f"{kind.__name__}.{name}, from a newer vocrec"
                raise RefusalError(f"{path} has the setting {newer}. Upgrade.")
            check_field(kind, name, each)
        made = kind(**_migrated(value["method"], fields, written))
        check_agreement(made)
        return made.at(network) if network and isinstance(made, LearnedFeature) else made

    for number, entry in enumerate(description["nodes"]):
        kind = _dataclass(entry["type"])
        if "given" in entry:
            group = f"fitted/{number}/"
            arrays = {k.removeprefix(group): v for k, v in contents.items() if k.startswith(group)}
            # This hash takes longer than reading the arrays, and a seal has vouched for them.
            require(is_sealed or fingerprint(arrays) == entry["fingerprint"], MISMATCH)
            nodes.append(Given(entry["given"], assemble(kind, arrays)))
        elif entry["version"] != kind.version:
            raise RefusalError(f"{path} is from another version of vocrec. Upgrade.")
        else:
            nodes.append(revived({**entry["config"], "method": entry["type"]}))
    check_fitted(nodes[-1], len(classes))
    settings = {key: revived(value) for key, value in description["settings"].items()}
    return Model(classes, settings, nodes[-1], frozenset(trained_on), path)


def _migrated(method: str, fields: dict[str, Any], written: int) -> dict[str, Any]:
    for version, additions in ADDED_FIELDS.items():
        for name, earlier in additions.get(method, {}).items():
            # Without a seal, nothing else shows that the number of the format is intact.
            require((name in fields) == (written >= version), f"it is not of format {written}")
            fields = {name: earlier} | fields
    return fields


def _dataclass(path: str) -> Any:
    """A file may name vocrec's classes, or those of a module that the caller has imported."""
    module, _, name = path.rpartition(".")
    try:
        is_ours = module.partition(".")[0] == "vocrec"
        kind = vars(importlib.import_module(module) if is_ours else sys.modules[module])[name]
    except (ImportError, KeyError) as error:
        raise RefusalError(
            f"this model uses {path}, which is not here. Upgrade vocrec or, for a method of your "
            "own, import its module before calling vocrec.load."
        ) from error
    require(is_dataclass(kind) and kind.__module__ == module, f"{path} cannot be part of a model.")
    return kind
