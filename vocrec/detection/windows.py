"""Normalised vectors of windows, and their scores, from integral statistics.

In each cell of a window, each feature's sum s becomes sign(s)·√|s| and then has unit length. The
cells have equal shares of the whole. An empty cell is all zeros.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from vocrec.arrays import FloatArray, IntArray, inverse_root, spans
from vocrec.detection.filters import Filters, Form
from vocrec.detection.scene import Scene
from vocrec.errors import require
from vocrec.evaluation.boxes import enlarged, sides
from vocrec.learning.descent import Samples
from vocrec.simd import aligned_zeros, load_kernel, padded

if TYPE_CHECKING:
    from vocrec.detection import _windows
else:
    _windows = load_kernel("vocrec.detection._windows")


class Layout(NamedTuple):
    """The fields of `Integral` in the kernel."""

    row_of: IntArray
    column_of: IntArray
    corners: IntArray
    rows: int
    columns: int


@dataclass(frozen=True)
class Grid:
    """The whole window, and then `cuts` × `cuts` cells over it and a `margin` on each side."""

    cuts: int = 0
    margin: float = 0.0

    def __len__(self) -> int:
        return 1 + self.cuts**2

    def cells(self, boxes: FloatArray) -> FloatArray:
        """(cells, windows, 4)."""
        row, column = np.divmod(np.arange(self.cuts**2), max(self.cuts, 1))
        steps = np.column_stack([column, row, column + 1, row + 1])[:, None] / max(self.cuts, 1)
        outer = enlarged(boxes, self.margin)
        grid = np.tile(outer[:, :2], 2) + steps * np.tile(sides(outer), 2)
        return np.concatenate([boxes[None], grid])


@dataclass(frozen=True, eq=False)
class Description(ABC):
    """Some windows of a scene, as a detector describes them."""

    scene: Scene
    boxes: FloatArray  # (windows, 4), in pixels

    def __post_init__(self) -> None:
        require(
            self.boxes.shape[1:] == (4,) and (sides(self.boxes) >= 0).all(),
            "windows are rows of left, top, right and bottom",
        )

    @property
    @abstractmethod
    def form(self) -> Form: ...

    @abstractmethod
    def vectors(self) -> FloatArray:
        """(windows, cells, words, values), as the weights of `Filters` are."""

    def samples(self) -> Samples:
        """The vectors at one byte a value. Only a few are ever held as floats."""
        samples = Samples.empty(len(self.boxes), self.form.length)
        for span in spans(len(self.boxes), 32):
            samples.put(span, Samples.of(replace(self, boxes=self.boxes[span]).vectors()))
        return samples


@dataclass(frozen=True, eq=False)
class Windows(Description):
    grid: Grid = Grid()

    @property
    def form(self) -> Form:
        return Form(len(self.grid), self.scene.words, self.scene.lengths)

    def vectors(self) -> FloatArray:
        scene, vectors = self.scene, np.zeros((len(self.boxes), *self.form.shape), np.float32)
        for channel, part in enumerate(np.split(vectors, np.cumsum(scene.lengths)[:-1], axis=-1)):
            squares = self._zeros()
            _windows.write_roots(scene.pairs[channel], self._layout, squares, part)
            part *= self._scales(channel, squares).T[..., None, None]
        return vectors

    def scores(self, filters: Filters) -> FloatArray:
        """(windows, outputs). The vectors are never held."""
        self.form.check(filters)
        total = np.zeros((len(self.boxes), padded(len(filters))), np.float32)
        for channel, panels in enumerate(filters.panels):
            squares, scores = self._zeros(), aligned_zeros(len(self.grid), *total.shape)
            _windows.add_all_scores(
                self.scene.pairs[channel], self._layout, squares, panels, scores
            )
            total += np.einsum("cw,cwo->wo", self._scales(channel, squares), scores)
        return total[:, : len(filters)] + filters.biases

    def own_scores(self, filters: Filters, outputs: IntArray) -> FloatArray:
        """(windows,): each under just one of the filters."""
        self.form.check(filters)
        require(
            len(outputs) == len(self.boxes) and ((outputs >= 0) & (outputs < len(filters))).all(),
            "each window needs the number of one filter",
        )
        total, outputs = filters.biases[outputs], outputs.astype(np.int32)
        for channel, rows in enumerate(filters.rows):
            squares, scores, pairs = self._zeros(), self._zeros(), self.scene.pairs[channel]
            _windows.add_own_scores(pairs, self._layout, squares, rows, outputs, scores)
            total = total + (self._scales(channel, squares) * scores).sum(axis=0)
        return total

    def _zeros(self) -> FloatArray:
        return np.zeros((len(self.grid), len(self.boxes)), np.float32)

    def _scales(self, channel: int, squares: FloatArray) -> FloatArray:
        return inverse_root(squares * (len(self.grid) / self.scene.channels[channel].share))

    @cached_property
    def _layout(self) -> Layout:
        lines = self.scene.lines(self.grid.cells(self.boxes))
        rows, columns = self.scene.shape
        y, x = _ranks(lines[..., 1::2], rows), _ranks(lines[..., ::2], columns)
        corners = y[lines[..., [1, 1, 3, 3]]] * (x[-1] + 1) + x[lines[..., [0, 2, 2, 0]]]
        tiles = np.repeat(y[:-1], columns), np.tile(x[:-1], rows)
        return Layout(*tiles, np.ascontiguousarray(corners), y[-1] + 1, x[-1] + 1)


def _ranks(lines: IntArray, last: int) -> IntArray:
    """For each line of the lattice, the number of the last needed line that is not after it."""
    needed = np.zeros(last + 1, bool)
    needed[lines] = needed[0] = True
    return needed.cumsum(dtype=np.int32) - 1


#: How a detector describes boxes in a scene.
Describe = Callable[[Scene, FloatArray], Description]
