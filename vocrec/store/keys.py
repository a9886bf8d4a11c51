"""Content keys: a hash of everything that a value depends on, and of nothing else."""

import hashlib
import json
from collections.abc import Callable, Mapping
from dataclasses import is_dataclass
from typing import Any

import numpy as np

from vocrec.arrays import Array
from vocrec.datasets.pictures import Picture
from vocrec.store.nodes import Node, defining
from vocrec.store.values import flatten

type Identify = Callable[[Node[Any]], object]


def digest(description: object) -> str:
    return hashlib.sha256(json.dumps(description, sort_keys=True).encode()).hexdigest()[:24]


def fingerprint(arrays: Mapping[str, Array]) -> str:
    return digest(
        {
            name: [array.dtype.str, array.shape, hashlib.sha256(array.ravel().data).hexdigest()]
            for name, array in arrays.items()
        }
    )


def value_key(value: object) -> str:
    """How the store knows a fit, whether it holds it or is given it."""
    return fingerprint(flatten(value))


def describe(node: Node[Any], identify: Identify) -> dict[str, Any]:
    """The node as JSON. Inputs appear as what `identify` gives, and images and labels as hashes."""
    config = plain_fields(node, identify)
    return {"stage": node.stage, "name": node.name, "version": node.version, "config": config}


def plain_fields(instance: Any, identify: Identify, *, addresses: bool = False) -> dict[str, Any]:
    own = defining(instance, addresses=addresses)
    return {name: plain(value, identify, addresses=addresses) for name, value in own.items()}


def plain(value: Any, identify: Identify, *, addresses: bool = False) -> Any:
    """Any setting as JSON. A dataclass names its class under `method`."""
    if isinstance(value, Node):
        return identify(value)
    if isinstance(value, np.ndarray):
        return fingerprint({"": value})
    if isinstance(value, tuple) and value and isinstance(value[0], Picture):
        return {"count": len(value), "content": digest([image.digest for image in value])}
    if isinstance(value, tuple):
        return [plain(each, identify, addresses=addresses) for each in value]
    if is_dataclass(value):
        own = plain_fields(value, identify, addresses=addresses)
        return {"method": class_path(type(value)), **own}
    return value


def class_path(kind: type) -> str:
    return f"{kind.__module__}.{kind.__name__}"
