"""Runs nodes without a workdir, as a finished model and the scikit-learn estimators do."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from vocrec.arrays import Array, FloatArray
from vocrec.datasets.pictures import Picture
from vocrec.errors import InputError
from vocrec.features.images import BadImageError
from vocrec.parallel import SERIAL, Progress, Workers, no_progress
from vocrec.store.nodes import Given, ImageNode, Images, ImageValues, Node, SetNode, Value


class MemoryRun:
    """Keeps the values of sets. Those of images are computed when asked for, unless `held`."""

    def __init__(self, workers: Workers = SERIAL) -> None:
        self.workers = workers
        self.progress: Progress = no_progress
        self.held: dict[tuple[Node[Any], Picture], Any] = {}
        self._values: dict[Node[Any], Any] = {}

    def value(self, node: Node[Value]) -> Value:
        if isinstance(node, Given):
            return node.value
        assert isinstance(node, SetNode)
        if node not in self._values:
            self._values[node] = node.compute(self)
        return self._values[node]

    def values(self, node: ImageNode[Value], images: Images) -> Iterator[Value]:
        def obtain(image: Picture) -> Value:
            if (node, image) in self.held:
                return self.held[node, image]
            try:
                return ImageValues(self, image)(node)
            except BadImageError as error:
                raise InputError(f"{image}: {error}") from error

        return self.workers.map(obtain, images)

    def columns(
        self, node: ImageNode[Array], images: Images, length: int, title: str
    ) -> Iterator[FloatArray]:
        block = np.empty((len(images), length), np.float32)
        for row, value in zip(block, self.values(node, images), strict=True):
            row[:] = value
        yield block
