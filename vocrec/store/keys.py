"""Content keys: a hash of everything that a value depends on, and of nothing else."""

import hashlib
import json
from collections.abc import Callable, Mapping
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np

from vocrec.arrays import Array
from vocrec.datasets.image_files import ImageFile
from vocrec.store.nodes import Node


def digest(description: object) -> str:
    return hashlib.sha256(json.dumps(description, sort_keys=True).encode()).hexdigest()[:24]


def fingerprint(arrays: Mapping[str, Array]) -> str:
    return digest(
        {
            name: [array.dtype.str, array.shape, hashlib.sha256(array.ravel().data).hexdigest()]
            for name, array in arrays.items()
        }
    )


def describe(node: Node[Any], identify: Callable[[Node[Any]], str | None]) -> dict[str, Any]:
    """The node as JSON. Inputs appear as what `identify` gives, and images and labels as hashes."""

    def settings(instance: Any) -> dict[str, Any]:
        return {field.name: plain(getattr(instance, field.name)) for field in fields(instance)}

    def plain(value: Any) -> Any:
        if isinstance(value, Node):
            return identify(value)
        if isinstance(value, np.ndarray):
            return fingerprint({"": value})
        if isinstance(value, tuple) and value and isinstance(value[0], ImageFile):
            return {"count": len(value), "content": digest([image.digest for image in value])}
        if is_dataclass(value):
            return {"method": f"{type(value).__module__}.{type(value).__name__}", **settings(value)}
        return value

    return {
        "stage": node.stage,
        "name": node.name,
        "version": node.version,
        "config": settings(node),
    }
