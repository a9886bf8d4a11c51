"""Probabilities from scores, fitted to scores that came from folds without their images.

Where each image is of one class:   p = softmax(a·s), with one a, so the best class stays the best.
Otherwise, as in Platt (1999):      p_k = 1 / (1 + exp(−a_k s_k − b_k))

Both minimise cross-entropy against Platt's targets, (n + 1)/(n + 2) for n examples, so that a few
well separated images do not give certainty.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from vocrec.arrays import BoolArray, FloatArray, IntArray
from vocrec.evaluation.accuracy import is_exclusive

SLOPES = (0.01, 100.0)
#: Each class's a and b have a normal prior of this deviation about those of all classes together.
PRIOR_DEVIATION = 1.0


@dataclass(frozen=True)
class Predicted:
    """Each is (images, classes)."""

    scores: FloatArray
    probabilities: FloatArray
    present: BoolArray  # the likeliest class, or every class that is likelier than not


@dataclass(frozen=True)
class Calibration:
    slopes: FloatArray  # (classes,)
    offsets: FloatArray  # (classes,)
    exclusive: bool

    def __call__(self, scores: FloatArray) -> Predicted:
        logits = scores * self.slopes + self.offsets
        if self.exclusive:
            best = logits.argmax(axis=1)[:, None] == np.arange(logits.shape[1])
            return Predicted(scores, softmax(logits), best)
        return Predicted(scores, sigmoid(logits), logits > 0)

    @classmethod
    def fit(cls, scores: FloatArray, labels: IntArray) -> Calibration:
        """Both are (samples, classes), and labels are 1, −1, or 0 for one that is left open."""
        if not is_exclusive(labels):
            return cls.separate(scores, labels)
        own, classes = platt_targets(labels)[labels > 0][:, None], labels.shape[1]
        targets = np.where(labels > 0, own, (1 - own) / (classes - 1))
        slope = _temperature(scores.astype(np.float64), targets)
        return cls(np.full(classes, slope), np.zeros(classes), True)

    @classmethod
    def separate(cls, scores: FloatArray, labels: IntArray) -> Calibration:
        """A sigmoid for each class, whatever the labels are like."""
        targets, known = platt_targets(labels), labels != 0
        terms = np.stack([scores, np.ones(scores.shape)], axis=-1)
        shared = logistic(terms[known], targets[known], np.array([1.0, 0.0]), deviation=100)
        slopes, offsets = np.transpose(
            [
                logistic(terms[rows, k], targets[rows, k], shared, PRIOR_DEVIATION)
                for k, rows in enumerate(known.T)
            ]
        )
        return cls(slopes, offsets, False)


def platt_targets(labels: IntArray) -> FloatArray:
    """For labels (samples,) or (samples, classes)."""
    positives, negatives = ((labels == value).sum(axis=0) for value in (1, -1))
    return np.where(labels > 0, (positives + 1) / (positives + 2), 1 / (negatives + 2))


def normal_scores(scores: FloatArray, usual: FloatArray) -> FloatArray:
    """In the same order, on a scale where the `usual` ones are those of a normal distribution."""
    from scipy.special import ndtri  # slower to import than a prediction is to make

    knots, counts = np.unique(usual[np.isfinite(usual)], return_counts=True)
    if not len(knots):
        return np.arctan(scores).astype(np.float32)
    levels = ndtri((counts.cumsum() - counts / 2) / counts.sum())
    beyond = (scores - scores.clip(knots[0], knots[-1])) / (np.ptp(knots) or 1)
    return (np.interp(scores, knots, levels) + np.arctan(beyond)).astype(np.float32)


def softmax(logits: FloatArray) -> FloatArray:
    return np.exp(_log_softmax(logits))


def sigmoid(logits: FloatArray) -> FloatArray:
    return np.exp(-np.logaddexp(0, -logits))


def _log_softmax(logits: FloatArray) -> FloatArray:
    shifted = logits - logits.max(axis=1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))


def _temperature(scores: FloatArray, targets: FloatArray) -> float:
    def loss(slope: FloatArray) -> tuple[float, FloatArray]:
        log_p = _log_softmax(slope * scores)
        return -float(np.vdot(targets, log_p)), np.array([np.vdot(np.exp(log_p) - targets, scores)])

    return float(_minimum(loss, np.ones(1))[0])


def logistic(
    terms: FloatArray, targets: FloatArray, prior: FloatArray, deviation: FloatArray | float
) -> FloatArray:
    """The weights of `terms` (samples, terms) in the log-odds, under a normal prior."""

    def loss(weights: FloatArray) -> tuple[float, FloatArray]:
        logits, pull = terms @ weights, (weights - prior) / deviation**2
        softplus = np.logaddexp(0, logits)
        value = (softplus - targets * logits).sum() + pull @ (weights - prior) / 2
        return value, (np.exp(logits - softplus) - targets) @ terms + pull

    return _minimum(loss, prior)


def _minimum(
    loss: Callable[[FloatArray], tuple[float, FloatArray]], start: FloatArray
) -> FloatArray:
    """The first parameter is a slope. It stays positive, so a higher score is never less likely."""
    from scipy.optimize import minimize  # slower to import than a prediction is to make

    bounds = [SLOPES] + [(None, None)] * (len(start) - 1)
    return minimize(loss, start, jac=True, bounds=bounds, method="L-BFGS-B").x
