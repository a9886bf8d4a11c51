"""Measures of each image's best box: CorLoc, and those of ILSVRC (Chen 2013, section 6.5.4).

In ILSVRC an image is classified if its one class is among five guesses, and localised if the best
box of that class also overlaps one of its objects. Then error_det = 1 − (1 − error_cls) · acc_det.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from vocrec.arrays import BoolArray, FloatArray, IntArray
from vocrec.evaluation.accuracy import true_ranks
from vocrec.evaluation.boxes import overlap
from vocrec.evaluation.detection import MIN_OVERLAP, Detections, Objects
from vocrec.evaluation.precision import ranking
from vocrec.evaluation.result import Metric, share_metric

GUESSES = 5


def best_boxes(detections: Detections, images: int) -> tuple[FloatArray, FloatArray]:
    """Each image's highest score, or −∞, and the box that has it."""
    order = ranking(detections.scores)
    present, first = np.unique(detections.images[order], return_index=True)
    scores, boxes = np.full(images, -np.inf), np.zeros((images, 4))
    scores[present], boxes[present] = (
        detections.scores[order[first]],
        detections.boxes[order[first]],
    )
    return scores, boxes


def located(boxes: FloatArray, objects: Objects) -> IntArray:
    """The images whose one box overlaps an object enough."""
    return objects.images[overlap(boxes[objects.images], objects.boxes) >= MIN_OVERLAP]


def correct_localisation(detections: Detections, objects: Objects) -> float | None:
    """CorLoc: the share of a class's images whose best box is right.

    Images with only difficult objects do not count.
    """
    shown = np.unique(objects.images[~objects.difficult])
    _, boxes = best_boxes(
        detections, 1 + np.append(detections.images, objects.images).max(initial=0)
    )
    return float(np.isin(shown, located(boxes, objects)).mean()) if len(shown) else None


def top5_metrics(
    classes: Sequence[str],
    scores: FloatArray,
    truth: IntArray,
    is_located: BoolArray,
    counted: BoolArray,
) -> list[Metric]:
    """`scores` (images, classes) make the guesses. All `counted` images have the same weight."""
    is_guessed = true_ranks(scores, truth) < GUESSES
    is_guessed &= counted

    def share(name: str, holds: BoolArray, among: BoolArray) -> Metric:
        sizes = np.bincount(truth[among], minlength=len(classes))
        return replace(
            share_metric(name, classes, truth, holds, among), weights=(*sizes[sizes > 0],)
        )

    errors = [
        share("error_cls", ~is_guessed, counted),
        share("error_det", ~(is_guessed & is_located), counted),
    ]
    return [*errors, share("acc_det", is_located, is_guessed)] if is_guessed.any() else errors
