"""The settings of adaptable regions, and the steps of a training that they choose."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np

from vocrec.arrays import FloatArray, IntArray
from vocrec.detection.selective import SelectiveSearch
from vocrec.errors import require
from vocrec.evaluation.boxes import sides
from vocrec.regions.convex import Cache
from vocrec.regions.exemplars import with_exemplar_labels
from vocrec.regions.lessons import Lessons
from vocrec.regions.locating import grid_windows
from vocrec.regions.structure import GRID, Structure
from vocrec.regions.training import ConcaveConvex, State

STARTS = ("lda", "fixed", "boxes")


@dataclass(frozen=True)
class Regions:
    """The four switches of Table 1. Without `loc`, the window is fixed.

    It is then the whole image, which makes a 1×1 + 2×2 pyramid, or with `mbg` the middle of nine
    equal regions.
    """

    loc: bool = True
    mfg: bool = True
    mbg: bool = True
    crf: bool = True
    init: str = "lda"
    moves: int = 2  # rounds in which held-out models choose the first windows
    rounds: int = 2  # of the concave-convex procedure
    background: float = 0.5  # as in `Structure`
    whole: float = 0.5
    power: float = 0.5

    cuts: ClassVar[int] = 2
    proposer: ClassVar[SelectiveSearch | None] = None

    def __post_init__(self) -> None:
        require(self.init in STARTS, f"init must be one of {', '.join(STARTS)}")
        require(self.rounds >= 1, "rounds must be at least 1")
        require(self.moves >= 0, "moves must not be negative")
        require(0.01 <= self.background <= 10, "background must be from 0.01 to 10")
        require(0 <= self.whole < 1, "whole must be at least 0 and below 1")
        require(0 < self.power <= 1, "power must be above 0 and at most 1")
        require(
            self.mfg or self.mbg or not self.crf,
            "crf has no labels to link without mfg or mbg. Set it to false as well.",
        )
        require(self.loc or self.init != "boxes", "init=boxes sets windows, so it needs loc.")
        is_used = {
            "init": self.mbg or self.init == "boxes",
            "moves": self._can_move,
            "background": self.loc and self.mbg,
            "whole": not self._is_ninths,
        }
        for name, used in is_used.items():
            is_usual = getattr(self, name) == getattr(type(self), name)
            require(used or is_usual, f"{name} has no effect with these settings. Leave it out.")

    @property
    def side(self) -> int:
        """Of the lattice of tiles. A window's parts end on its lines."""
        return 6 if self._is_ninths else GRID * self.cuts

    @property
    def first_moves(self) -> int:
        """A classifier without background regions keeps the context inside a large window."""
        return self.moves if self._can_move else 0

    @property
    def locator(self) -> Self:
        """LOC alone, which moves the first windows. Methods that agree on it share them."""
        return type(self)(mfg=False, mbg=False, crf=False, whole=self.whole, power=self.power)

    def structure(self, words: int) -> Structure:
        if self._is_ninths:
            return Structure(words, 1, 0, 1, self.mfg, self.crf)
        return Structure(
            words, self.cuts, self.whole, self.background * self.mbg, self.mfg, self.crf
        )

    def windows(self, proposals: FloatArray) -> IntArray:
        """In tiles. Any `proposals` are in shares of the image's sides."""
        if self.loc:
            return self.cuts * grid_windows()
        return np.array([[2, 2, 4, 4] if self._is_ninths else [0, 0, self.side, self.side]])

    def fit(self, lessons: Lessons, first: Sequence[Cache]) -> list[State]:
        """From the windows of these caches, whatever their labels."""
        fixed = lessons.structure.fixed_labels
        caches = [replace(Cache.of(c.images, c.windows, fixed), shares=c.shares) for c in first]
        if self.mbg and self.init != "fixed":
            caches = with_exemplar_labels(lessons, caches)
        return ConcaveConvex(lessons, caches, self.rounds).run()

    @property
    def _can_move(self) -> bool:
        return self.loc and self.init != "boxes" and bool(self.mbg or self.proposer)

    @property
    def _is_ninths(self) -> bool:
        return self.mbg and not self.loc


@dataclass(frozen=True)
class RegionDetector(Regions):
    """It has 3×3 parts, and its windows are those of selective search."""

    moves: int = 4
    whole: float = 0.25
    c: float = 10.0

    cuts: ClassVar[int] = 3
    proposer: ClassVar[SelectiveSearch] = SelectiveSearch(500, side=160, grain=30)
    #: Of a window, in tiles.
    least_side: ClassVar[int] = 5

    def __post_init__(self) -> None:
        super().__post_init__()
        require(self.loc, "loc must stay on, since the window is what is detected.")
        require(0 < self.c < math.inf, "c must be positive")

    def windows(self, proposals: FloatArray) -> IntArray:
        boxes = np.vstack([[0, 0, 1, 1], proposals.clip(0, 1)])
        boxes = np.rint(self.side * boxes).astype(np.int32)
        return np.unique(boxes[sides(boxes).min(axis=1) >= self.least_side], axis=0)
