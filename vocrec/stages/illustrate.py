"""The picture that a report shows of a method at work on an image, if the method has one."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from PIL.Image import Image

from vocrec.datasets.pictures import Picture
from vocrec.model.graphs import in_order
from vocrec.report.score_map import with_scores
from vocrec.stages.contextualize import InContext
from vocrec.stages.detect import Boxes, Detected, ScoreMaps
from vocrec.stages.draw import panels_of, subject_of
from vocrec.stages.pool import Pooled
from vocrec.stages.search import Latents, RegionBoxes
from vocrec.stages.vectors import Learnable
from vocrec.store.nodes import Given, Lookup, Node

CELLS = "the finest cells of hierarchical matching, each in its colour"
REGIONS = "the class's best window in cyan, and its regions, coloured by their labels"
SCORES = "the EMAS score map, red for the class and blue against it"


@dataclass(frozen=True)
class Illustration:
    legend: str = ""
    #: For an image and a class's column.
    draw: Callable[[Picture, int, Lookup], Image | None] = lambda image, column, get: None


def illustration_of(outcome: Node[Any], task: str) -> Illustration:
    if task == "detection":
        if isinstance(outcome, InContext):
            return _of_detector(outcome.detections.found, outcome.detections.columns)
        return _of_detector(outcome, None)
    scores = outcome.scores if isinstance(outcome, InContext) else outcome
    if isinstance(scores, Given):  # another system's
        return Illustration()
    subject = subject_of(scores)
    if isinstance(subject, Latents):
        return Illustration(REGIONS, partial(_last_panel, subject))
    is_guided = any(isinstance(node, Pooled) and node.guide for node in in_order(subject))
    return Illustration(CELLS, partial(_last_panel, subject)) if is_guided else Illustration()


def _of_detector(found: Node[Any], columns: tuple[int, ...] | None) -> Illustration:
    """`columns` has the run's column for each of the detector's classes, unless they agree."""
    boxes = found.boxes if isinstance(found, Detected) else None
    if isinstance(boxes, RegionBoxes):
        return Illustration(REGIONS, partial(_last_panel, Latents(boxes.search)))
    if isinstance(boxes, Boxes) and boxes.detector.maps_tiles:
        own = columns or tuple(range(boxes.maps.classes))
        return Illustration(SCORES, partial(_score_map, boxes.maps, own))
    return Illustration()


def _last_panel(subject: Learnable | Latents, image: Picture, column: int, get: Lookup) -> Image:
    return panels_of(subject, image, column, get)[-1]


def _score_map(
    maps: ScoreMaps, columns: tuple[int, ...], image: Picture, column: int, get: Lookup
) -> Image | None:
    if column not in columns:
        return None
    pixels = image.pixels(maps.scene.scenes.loader, "RGB")
    return with_scores(pixels, get(maps)[..., columns.index(column)])
