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


def ranking(scores: FloatArray) -> IntArray:
    """Indices from the highest score down. Ties keep their order."""
    return np.argsort(-scores, kind="stable")


def average_precision(hits: BoolArray, positives: int) -> AveragePrecision | None:
    """`hits` marks the true positives of a ranked list. None if there is nothing to find."""
    if positives == 0:
        return None
    found = np.cumsum(hits)
    precision = np.append(found / np.arange(1, len(hits) + 1), 0.0)
    envelope = np.maximum.accumulate(precision[::-1])[::-1]
    return AveragePrecision(
        eleven_point=float(envelope[np.searchsorted(found / positives, RECALLS)].mean()),
        area=float(envelope[:-1][hits].sum() / positives),
    )


def classification_ap(scores: FloatArray, labels: IntArray) -> AveragePrecision | None:
    """Labels are 1, −1, or 0 for an image that is left out. A score of −∞ ranks last."""
    ranked = labels[ranking(scores)]
    hits = ranked[ranked != 0] > 0
    return average_precision(hits, int(hits.sum()))
