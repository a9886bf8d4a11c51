"""Reads stored per-image values: one image at a time, or as the columns of a matrix."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from vocrec.arrays import Array, FloatArray, spans
from vocrec.parallel import Workers
from vocrec.simd.halves import widen
from vocrec.store.artifact import Artifact
from vocrec.store.nodes import Images
from vocrec.store.shards import Shard

#: The size of one block of columns.
BLOCK_BYTES = 2**28


class Reader(ExitStack):
    """Keeps the shards that it has read from open until its `with` block ends."""

    def __init__(self) -> None:
        super().__init__()
        self._open: dict[Path, Shard] = {}

    def read(self, artifact: Artifact, item: str, kind: type) -> Any:
        path, position = artifact.index[item]
        if path not in self._open:
            self._open[path] = self.enter_context(closing(Shard(path)))
        return self._open[path].read(position, kind)


def column_spans(rows: int, length: int) -> list[slice]:
    return spans(length, max(1, BLOCK_BYTES // (4 * rows)))


def column_blocks(
    artifact: Artifact, images: Images, length: int, workers: Workers
) -> Iterator[FloatArray]:
    """The images' rows of `length` values as float32 blocks, each valid until the next."""
    places: dict[Path, list[tuple[int, int]]] = defaultdict(list)
    for row, image in enumerate(images):
        path, position = artifact.index[image.digest]
        places[path].append((row, position))

    def fill(block: FloatArray, span: slice, path: Path) -> None:
        with closing(Shard(path)) as shard:
            stored = shard.columns(span)
        rows, positions = np.transpose(places[path])
        block[rows] = widen(stored, np.empty(stored.shape, np.float32))[positions]

    return _blocks((len(images), length), fill, places, workers)


def held_blocks(rows: Array, workers: Workers) -> Iterator[FloatArray]:
    """The same for rows that are in memory."""

    def fill(block: FloatArray, span: slice, own: slice) -> None:
        widen(rows[own, span], block[own])

    return _blocks(rows.shape, fill, spans(len(rows), 64), workers)


def _blocks[Part](
    shape: tuple[int, ...],
    fill: Callable[[FloatArray, slice, Part], None],
    parts: Collection[Part],
    workers: Workers,
) -> Iterator[FloatArray]:
    columns = column_spans(*shape)
    memory = np.empty((shape[0], columns[0].stop), np.float32)
    for span in columns:
        block = memory[:, : span.stop - span.start]
        workers.run(partial(fill, block, span), parts)
        yield block
