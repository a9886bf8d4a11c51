"""The part model as a detector."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from vocrec.arrays import ByteArray, FloatArray, IntArray
from vocrec.detection.corpus import Corpus
from vocrec.detection.dpm.fourier import SIDE
from vocrec.detection.dpm.model import HEAD, MOST_PARTS, PartModel
from vocrec.detection.dpm.peaks import peaks
from vocrec.detection.dpm.picture import picture
from vocrec.detection.dpm.placement import placed
from vocrec.detection.dpm.prediction import predicted
from vocrec.detection.dpm.schedule import Schedule
from vocrec.detection.dpm.start import ROOT_AREAS, ROOT_ROOM
from vocrec.detection.dpm.training import Recipe, Training
from vocrec.detection.found import Found
from vocrec.detection.interface import CrossFitted, Detector
from vocrec.errors import require, some
from vocrec.evaluation.boxes import clipped, sides
from vocrec.evaluation.detection import MIN_OVERLAP, by_value
from vocrec.features.pyramid import HogPyramid, Pyramid
from vocrec.learning.latent import alternate

MOST_COMPONENTS = 8
#: A class has room for so many constraints in each component, and so many more for each object.
ROOM, ROOM_PER_OBJECT = 3600, 8
LEAST_ROOM = 1000
#: Of each component, among which the boxes are chosen.
LEAST_PEAKS = 32
#: It is used if a class would otherwise be too small to find.
AUTOMATIC_ZOOM = 2.0


@dataclass(frozen=True)
class Dpm(Detector):
    cell: int = 8
    levels: int = 10
    zoom: float | None = None  # chosen by the training boxes
    lbp: bool = False
    components: int = 3  # each with its mirror image
    parts: int = 8
    c: float = 0.001
    latent_overlap: float = 0.7
    negative_overlap: float = 0.3
    root_rounds: int = 4
    rounds: int = 8
    mined: int = 200  # images in a round
    detections: int = 30
    memory: str = "4GB"

    fitted_type = PartModel

    def __post_init__(self) -> None:
        super().__post_init__()
        self.features  # noqa: B018, it checks its own settings
        require(
            1 <= self.components <= MOST_COMPONENTS,
            f"components must be from 1 to {MOST_COMPONENTS}",
        )
        require(0 <= self.parts <= MOST_PARTS, f"parts must be from 0 to {MOST_PARTS}")
        require(
            MIN_OVERLAP <= self.latent_overlap <= 0.9,
            f"latent_overlap must be from {MIN_OVERLAP} to 0.9",
        )
        require(self.root_rounds >= 0, "root_rounds must not be negative")
        require(self.rounds >= 1, "rounds must be at least 1")
        require(self.mined >= 1, "mined must be at least 1")

    @property
    def features(self) -> HogPyramid:
        return HogPyramid(self.cell, self.levels, 1.0 if self.zoom is None else self.zoom, self.lbp)

    @property
    def schedule(self) -> Schedule:
        return Schedule(self.root_rounds, self.rounds, self.mined)

    @property
    def length(self) -> int:
        """Of a component's vector."""
        return HEAD + (ROOT_ROOM + self.parts * SIDE * SIDE) * self.features.channels

    def fit(self, corpus: Corpus[Pyramid]) -> CrossFitted[PartModel]:
        most = self._room
        require(
            most >= LEAST_ROOM,
            f"detector.memory={self.memory} holds only {most:,} examples a component. Raise it.",
        )
        objects = [own[: most // 2] for own in _objects(corpus)]
        rooms = [min(most, ROOM + ROOM_PER_OBJECT * len(own) // self.components) for own in objects]
        overlaps = self.latent_overlap, self.negative_overlap
        recipe = Recipe(
            self.features, self.schedule, self.components, self.parts, self.c, *overlaps
        )

        def trained(without: int | None = None) -> PartModel:
            training = Training(corpus, recipe, objects, rooms, without)
            return PartModel.concatenated(
                state.model
                for team in _teams(rooms, most)
                for state in alternate(training, team, corpus.checkpoints, corpus.workers)
            )

        return CrossFitted(trained(), {fold: trained(fold) for fold in corpus.fold_numbers})

    def detect(self, fitted: PartModel, scene: Pyramid) -> Found:
        windows, _ = peaks(fitted, scene, max(self.detections, LEAST_PEAKS))
        placements, scores = placed(fitted, scene, windows)
        roots = placements.visible(fitted, scene)
        boxes = clipped(predicted(fitted, placements, roots), scene.size)
        is_lost = (sides(boxes) < sides(roots) / 2).any(axis=1)  # over the border
        boxes[is_lost], classes = roots[is_lost], fitted.classes[placements.components]
        found = Found(np.zeros_like(classes), classes, boxes, scores[:, None])
        return Found.voted(*found.by_class(), self.detections, self.max_overlap)

    def suited_to(self, objects: Mapping[str, FloatArray]) -> Self:
        if self.zoom:
            return self
        return replace(self, zoom=AUTOMATIC_ZOOM if replace(self, zoom=1)._small(objects) else 1.0)

    def remarks(self, objects: Mapping[str, FloatArray]) -> list[str]:
        small, notes = self._small(objects), []
        if small:
            notes.append(
                f"most boxes of {some(small)} are smaller than any root. To find them, raise "
                f"detector.zoom, which is {self.zoom:g}."
            )
        if many := [name for name, boxes in objects.items() if len(boxes) > self._room // 2]:
            notes.append(f"detector.memory holds only {self._room // 2:,} boxes of {some(many)}")
        return notes

    def pictures(self, fitted: PartModel) -> Iterator[ByteArray]:
        return (picture(fitted[own]) for own in by_value(fitted.classes).values())

    @property
    def _room(self) -> int:
        """The constraints that `memory` holds for each component of one class."""
        return int(self.budget // (self.components * self.length))

    def _small(self, objects: Mapping[str, FloatArray]) -> list[str]:
        """The classes most of whose boxes no window can frame."""
        least = self.latent_overlap * ROOT_AREAS[0] * (self.cell / self.features.zoom) ** 2
        return [name for name, own in objects.items() if np.median(sides(own).prod(axis=1)) < least]


def _objects(corpus: Corpus[Pyramid]) -> Iterator[IntArray]:
    """For each class, those to learn from, in a random order. Mirror images would add nothing."""
    truth = corpus.truth
    usable = np.flatnonzero(~truth.objects.difficult & (truth.objects.images < corpus.originals))
    usable = np.random.default_rng(corpus.seed).permutation(usable)
    return (usable[truth.classes[usable] == column] for column in range(corpus.classes))


def _teams(rooms: Sequence[int], most: int) -> list[list[int]]:
    """Runs of classes whose caches fit the memory together."""
    teams: list[list[int]] = [[]]
    for column, room in enumerate(rooms):
        if sum(rooms[each] for each in teams[-1]) + room > most:
            teams.append([])
        teams[-1].append(column)
    return teams
