"""Pictures that a detector's run writes: of what it has learned, and of where it sees objects."""

import io
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from PIL import Image

from vocrec.arrays import ByteArray, IntArray
from vocrec.detection.confidence_maps import confidence_map
from vocrec.detection.found import Found
from vocrec.evaluation.detection import by_value
from vocrec.files import write_bytes
from vocrec.parallel import Progress, Workers

MAP_SUFFIX = ".map.png"


def save_pictures(folder: Path, classes: Sequence[str], pictures: Iterable[ByteArray]) -> None:
    for name, picture in zip(classes, pictures, strict=False):
        _save(folder / f"model_{_escaped(name)}.png", picture)


def save_maps(
    folder: Path,
    found: Found,
    classes: Sequence[str],
    ids: Sequence[str],
    sizes: IntArray,
    workers: Workers,
    progress: Progress,
) -> None:
    """`found` is in the pixels of `sizes`."""
    places = by_value(found.images)

    def save(image: int) -> None:
        own, path = found[places[image]], Path(*map(_escaped, ids[image].split("/")))
        for column, name in enumerate(classes):
            values = np.rint(255 * confidence_map(own, column, tuple(sizes[image])))
            _save(folder / _escaped(name) / f"{path}{MAP_SUFFIX}", values.astype(np.uint8))

    with progress("maps", len(ids), "image") as tick:
        for _ in workers.map(save, range(len(ids))):
            tick()


def _escaped(name: str) -> str:
    """One part of a path, which stays in its folder and differs from that of any other name."""
    return re.sub(r"[%/\\]|^\.", lambda match: f"%{ord(match[0]):02X}", name)


def _save(path: Path, pixels: ByteArray) -> None:
    content = io.BytesIO()
    Image.fromarray(pixels).save(content, "PNG", compress_level=1)
    write_bytes(path, content.getvalue())
