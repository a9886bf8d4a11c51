"""Average precision under both of the PASCAL VOC devkit's rules."""

from dataclasses import dataclass

import numpy as np

from vocrec.arrays import BoolArray, FloatArray, IntArray

# MATLAB builds 0:0.1:1 from both ends, which differs from k/10 in the last bit at 0.3.
RECALLS = np.array([k * 0.1 if k <= 5 else 1 - (10 - k) * 0.1 for k in range(11)])


@dataclass(frozen=True)
class AveragePrecision:
    eleven_point: float  # VOC 2007
    area: float  # VOC 2010 onward


@dataclass(frozen=True)
class Ranked:
    """What counts towards one class's AP, the best first."""

    places: IntArray  # among all that was said of the class
    images: IntArray
    hits: BoolArray
    sought: IntArray  # the image of each thing that there is to find

    @property
    def ap(self) -> AveragePrecision | None:
        return average_precision(self.hits, len(self.sought))


def ranking(scores: FloatArray) -> IntArray:
    """Indices from the highest score down. Ties keep their order."""
    return np.argsort(-scores, kind="stable")


def precisions(hits: BoolArray) -> FloatArray:
    """Of a ranked list, down to each of its items."""
    return np.cumsum(hits) / np.arange(1, len(hits) + 1)


def average_precision(hits: BoolArray, positives: int) -> AveragePrecision | None:
    """`hits` marks the true positives of a ranked list. None if there is nothing to find."""
    if positives == 0:
        return None
    found, precision = np.cumsum(hits), np.append(precisions(hits), 0.0)
    envelope = np.maximum.accumulate(precision[::-1])[::-1]
    return AveragePrecision(
        eleven_point=float(envelope[np.searchsorted(found / positives, RECALLS)].mean()),
        area=float(envelope[:-1][hits].sum() / positives),
    )


def ranked_images(scores: FloatArray, labels: IntArray) -> Ranked:
    """Labels are 1, −1, or 0 for an image that is left out. A score of −∞ ranks last."""
    order = ranking(scores)
    images = order[labels[order] != 0]
    return Ranked(images, images, labels[images] > 0, np.flatnonzero(labels > 0))


def classification_ap(scores: FloatArray, labels: IntArray) -> AveragePrecision | None:
    return ranked_images(scores, labels).ap
