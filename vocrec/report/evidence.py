"""What a run said of each test image, and where it was right and wrong.

Scores have no threshold of their own. So a class's ranking is cut after as many items as there are
things to find, where precision equals recall. If an image has one class, its best score decides.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from vocrec.arrays import Array, BoolArray, FloatArray, IntArray
from vocrec.datasets.examples import Split
from vocrec.errors import some
from vocrec.evaluation.accuracy import Confusion
from vocrec.evaluation.boxes import overlap, sides
from vocrec.evaluation.detection import (
    MIN_OVERLAP,
    Detections,
    Objects,
    best_matches,
    ranked_boxes,
)
from vocrec.evaluation.precision import Ranked, ranked_images

#: A false box that overlaps an object of its class by this much is near it.
NEAR = 0.1
#: The last row and column of a confusion matrix: no class is there, or none is said.
NOTHING = "(none)"


@dataclass(frozen=True)
class Case:
    image: int  # its place in the split
    score: float | None = None
    remark: str = ""
    box: FloatArray | None = None  # that was found or missed, in the annotation's pixels


class Cases(NamedTuple):
    """Each list starts with its most telling."""

    hits: list[Case]
    false_positives: list[Case]
    misses: list[Case]


@dataclass(frozen=True, eq=False)
class Evidence(ABC):
    split: Split

    @abstractmethod
    def ranked(self, name: str) -> Ranked | None:
        """None for a class of which nothing was said."""

    @abstractmethod
    def cases(self, name: str, ranked: Ranked, most: int) -> Cases: ...

    @abstractmethod
    def _mistaken(self, name: str, ranked: Ranked, rank: int) -> list[str]:
        """The classes that are really there, at a false item."""

    def confusion(self, classes: Sequence[str]) -> Confusion:
        rows = {name: row for row, name in enumerate(classes)}
        counts = np.zeros((len(classes) + 1,) * 2, np.int64)
        for column, name in enumerate(classes):
            if not (ranked := self.ranked(name)):
                continue
            counts[column, column] = ranked.hits[: len(ranked.sought)].sum()
            counts[column, -1] = len(ranked.sought) - counts[column, column]
            for rank in _false(ranked):
                there = [rows[each] for each in self._mistaken(name, ranked, rank) if each in rows]
                counts[there or -1, column] += 1
        return Confusion((*classes, NOTHING), counts)


@dataclass(frozen=True, eq=False)
class Scored(Evidence):
    scores: Mapping[str, FloatArray]
    labels: Mapping[str, IntArray]
    guesses: Sequence[str] = ()  # each image's one class, if it gets just one

    def ranked(self, name: str) -> Ranked | None:
        return ranked_images(self.scores[name], self.labels[name]) if name in self.scores else None

    def cases(self, name: str, ranked: Ranked, most: int) -> Cases:
        images, hits = ranked.images, ranked.hits
        said = self._guessed[images] == name if self.guesses else _above_cut(ranked)

        def listed(ranks: IntArray) -> list[Case]:
            return [
                Case(int(images[rank]), float(self.scores[name][images[rank]]), remark(rank))
                for rank in ranks[:most]
            ]

        def remark(rank: int) -> str:
            if not hits[rank]:
                return f"shows {some(self._mistaken(name, ranked, rank)) or 'no class'}"
            if self.guesses and not said[rank]:
                return f"taken for {self.guesses[images[rank]]}"
            return f"rank {rank + 1:,}"

        right, false, missed = map(np.flatnonzero, (said & hits, said & ~hits, ~said & hits))
        return Cases(listed(right), listed(false), listed(missed[::-1]))

    def _mistaken(self, name: str, ranked: Ranked, rank: int) -> list[str]:
        return self.split.examples[ranked.images[rank]].present

    @cached_property
    def _guessed(self) -> Array:
        return np.array(self.guesses)


@dataclass(frozen=True, eq=False)
class Boxed(Evidence):
    found: Mapping[str, Detections]  # those that count
    objects: Mapping[str, Objects]

    def ranked(self, name: str) -> Ranked | None:
        return ranked_boxes(self.found[name], self.objects[name]) if name in self.found else None

    def cases(self, name: str, ranked: Ranked, most: int) -> Cases:
        found, objects = self.found[name][ranked.places], self.objects[name]

        def case(rank: int, remark: str) -> Case:
            return Case(
                int(found.images[rank]), float(found.scores[rank]), remark, found.boxes[rank]
            )

        right = np.flatnonzero(ranked.hits)
        best: list[int] = right[right < len(ranked.sought)].tolist()
        ranks = np.full(len(objects.images), np.inf)
        ranks[best_matches(found[right], objects)] = right
        areas: FloatArray = sides(objects.boxes).prod(axis=1)
        order: IntArray = np.lexsort([-areas, -ranks])
        missed = order[((ranks >= len(ranked.sought)) & ~objects.difficult)[order]]
        remarks = (
            "not found" if np.isinf(rank) else f"found at rank {rank + 1:,.0f}"
            for rank in ranks[missed]
        )
        return Cases(
            [case(rank, f"rank {rank + 1:,}") for rank in best[:most]],
            [case(rank, self._cause(name, ranked, rank)) for rank in _false(ranked)[:most]],
            [
                Case(int(objects.images[each]), None, remark, objects.boxes[each])
                for each, remark in zip(missed[:most], remarks, strict=False)
            ],
        )

    def _mistaken(self, name: str, ranked: Ranked, rank: int) -> list[str]:
        overlaps = self._overlaps(name, ranked, rank)
        if overlaps.pop(name, 0) >= MIN_OVERLAP or max(overlaps.values(), default=0) < MIN_OVERLAP:
            return []
        return [max(overlaps, key=overlaps.__getitem__)]

    def _cause(self, name: str, ranked: Ranked, rank: int) -> str:
        if others := self._mistaken(name, ranked, rank):
            return f"is {others[0]}"
        own = self._overlaps(name, ranked, rank).get(name, 0)
        if own >= MIN_OVERLAP:
            return "found twice"
        return f"misplaced, overlap {own:.2f}" if own >= NEAR else "no such object"

    def _overlaps(self, name: str, ranked: Ranked, rank: int) -> dict[str, float]:
        """Of an item's box with the nearest object of each class in its image."""
        box, best = self.found[name].boxes[ranked.places[rank]], dict[str, float]()
        there = self.split.examples[ranked.images[rank]].boxes or ()
        shares = overlap(box, np.reshape([each.box for each in there], (-1, 4)))
        for each, share in zip(there, shares.tolist(), strict=True):
            best[each.name] = max(share, best.get(each.name, 0))
        return best


def _above_cut(ranked: Ranked) -> BoolArray:
    return np.arange(len(ranked.hits)) < len(ranked.sought)


def _false(ranked: Ranked) -> list[int]:
    return np.flatnonzero(_above_cut(ranked) & ~ranked.hits).tolist()
