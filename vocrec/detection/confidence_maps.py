"""Object confidence maps (Chen 2013, section 4.4.1), from any detector's boxes."""

import numpy as np

from vocrec.arrays import FloatArray
from vocrec.detection.found import Found
from vocrec.learning.calibration import sigmoid


def confidence_map(found: Found, column: int, size: tuple[int, int]) -> FloatArray:
    """(rows, columns): the probability of the class's likeliest box over each pixel's centre.

    `found` is of one image of that width and height, and is ranked first by log-odds.
    """
    own, values = found[found.classes == column], np.zeros(size[::-1], np.float32)
    own = own[np.argsort(own.scores[:, 0])]
    edges = np.ceil(own.boxes - 0.5).clip(0).astype(int).tolist()
    for (left, top, right, bottom), value in zip(edges, sigmoid(own.scores[:, 0]), strict=True):
        values[top:bottom, left:right] = value
    return values
