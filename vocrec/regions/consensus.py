"""Scores of windows that count how much their neighbours agree with them.

One window's score is noisy. Taken as a log-probability of being the object, those of all windows
say which box would overlap the object most, on average.
"""

import numpy as np

from vocrec.arrays import Array, FloatArray
from vocrec.evaluation.boxes import overlap

TEMPERATURE = 0.15


def overlaps(boxes: Array) -> FloatArray:
    return overlap(boxes[:, None], boxes).astype(np.float32)


def agreed(scores: FloatArray, overlaps: FloatArray) -> FloatArray:
    """For `scores` (..., windows), whose largest stays what it was."""
    best = scores.max(axis=-1, keepdims=True)
    expected = np.exp((scores - best) / TEMPERATURE) @ overlaps
    shares = expected / expected.max(axis=-1, keepdims=True)
    return best + TEMPERATURE * np.log(shares.clip(1e-30))
