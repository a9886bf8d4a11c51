"""Folds for cross-validation, shared by all classes."""

import numpy as np

from vocrec.arrays import IntArray


def stratified_folds(labels: IntArray, folds: int, seed: int) -> IntArray:
    """Each sample's fold. Samples are dealt out in turn, grouped by their rarest class."""
    positive = labels > 0
    rarity = positive.sum(axis=0).argsort(kind="stable").argsort()
    group = np.where(positive, rarity, len(rarity)).min(axis=1)
    order = np.lexsort((np.random.default_rng(seed).random(len(labels)), group))
    return order.argsort() % folds
