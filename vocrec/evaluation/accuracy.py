"""Metrics for images that are each of one class."""

from dataclasses import dataclass

import numpy as np

from vocrec.arrays import BoolArray, FloatArray, IntArray


@dataclass(frozen=True)
class Confusion:
    classes: tuple[str, ...]
    counts: IntArray  # (true class, predicted class)

    def __add__(self, other: Confusion) -> Confusion:
        return Confusion(self.classes, self.counts + other.counts)


def is_exclusive(labels: IntArray) -> bool:
    """Whether labels, (images, classes) of 1, −1 and 0, give each image one of several classes."""
    return bool(labels.shape[1] > 1 and labels.all() and ((labels > 0).sum(axis=1) == 1).all())


def true_ranks(scores: FloatArray, truth: IntArray) -> FloatArray:
    """How many classes come before each image's own: infinity if that has a score of −∞.

    Of equal scores, the earlier class comes first.
    """
    own = scores[np.arange(len(scores)), truth][:, None]
    earlier = np.arange(scores.shape[1]) < truth[:, None]
    ranks = ((scores > own) | ((scores == own) & earlier)).sum(axis=1)
    return np.where(np.isneginf(own[:, 0]), np.inf, ranks)


def class_shares(holds: BoolArray, truth: IntArray, classes: int) -> list[float | None]:
    """For each class, the share of its images of which something `holds`."""
    hits, totals = (np.bincount(each, minlength=classes) for each in (truth[holds], truth))
    return [float(hit / total) if total else None for hit, total in zip(hits, totals, strict=True)]


def confusion_counts(scores: FloatArray, truth: IntArray) -> IntArray:
    """Images without any score are in no column."""
    counts = np.zeros((scores.shape[1],) * 2, np.int64)
    scored = ~np.isneginf(scores).all(axis=1)
    np.add.at(counts, (truth[scored], scores[scored].argmax(axis=1)), 1)
    return counts
