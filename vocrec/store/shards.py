"""Shards: immutable HDF5 files, each holding some values of one node.

    items              what each value belongs to: an image's digest, or a content fingerprint
    values/<field>     that field of all values, joined along the first axis
    offsets/<field>    where each value's rows start

Nothing is compressed, which would make reading many times slower than computing.
"""

from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from functools import cache
from pathlib import Path
from typing import Any, get_args, get_origin, get_type_hints

import h5py
import numpy as np

from vocrec.arrays import Array
from vocrec.errors import require

FORMAT = 1
ROOT = "value"


def check_format(found: int, path: Path) -> None:
    require(
        found <= FORMAT,
        f"{path} has format {found}, from a newer vocrec. Upgrade, or use another workdir.",
    )


def flatten(value: Any, name: str = ROOT) -> dict[str, Array]:
    if not is_dataclass(value):
        return {name: np.atleast_1d(value.encode() if isinstance(value, str) else value)}
    parts = (flatten(getattr(value, f.name), f"{name}.{f.name}") for f in fields(value))
    return {key: array for part in parts for key, array in part.items()}


def assemble(kind: Any, arrays: Mapping[str, Array], name: str = ROOT) -> Any:
    """The inverse of `flatten`, guided by the type."""
    if is_dataclass(get_origin(kind) or kind):
        return kind(*(assemble(hint, arrays, f"{name}.{field}") for field, hint in _hints(kind)))
    if get_origin(kind) is tuple:
        return tuple(arrays[name].tolist())
    if kind is str:
        return arrays[name].item().decode()
    return arrays[name].item() if kind in (bool, int, float) else arrays[name]


@cache
def _hints(kind: Any) -> list[tuple[str, Any]]:
    """The type of each field. Those of a generic class are filled in."""
    origin = get_origin(kind) or kind
    hints = get_type_hints(origin)
    given = dict(zip(getattr(origin, "__parameters__", ()), get_args(kind), strict=True))
    return [(f.name, given.get(hints[f.name], hints[f.name])) for f in fields(origin)]


def write_shard(path: Path, values: Mapping[str, Any]) -> None:
    records = [flatten(value) for value in values.values()]
    # Renaming makes locks needless, and they fail on some network file systems.
    with h5py.File(path, "w", locking=False) as file:
        file.attrs["format"] = FORMAT
        file["items"] = np.array(list(values), "S")
        for name in records[0]:
            parts = [record[name] for record in records]
            file[f"offsets/{name}"] = np.cumsum([0, *map(len, parts)])
            file[f"values/{name}"] = np.concatenate(parts) if len(parts) > 1 else parts[0]


class Shard:
    """An open shard; close it after use."""

    def __init__(self, path: Path) -> None:
        self._file = h5py.File(path, "r", locking=False)
        self._fields: dict[str, tuple[h5py.Dataset, Array]] = {}
        check_format(self._file.attrs["format"], path)

    def close(self) -> None:
        self._file.close()

    def items(self) -> list[str]:
        return self._file["items"][:].astype(str).tolist()

    def read(self, position: int, kind: type) -> Any:
        if not self._fields:
            for name, dataset in self._file["values"].items():
                self._fields[name] = dataset, self._file[f"offsets/{name}"][:]
        arrays = {
            name: dataset[offsets[position] : offsets[position + 1]]
            for name, (dataset, offsets) in self._fields.items()
        }
        return assemble(kind, arrays)

    def columns(self, span: slice) -> Array:
        """Of values that are single rows: these columns of all of them."""
        return self._file[f"values/{ROOT}"][:, span]
