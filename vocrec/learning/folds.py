"""Folds for cross-validation, shared by all classes."""

from collections.abc import Iterator

import numpy as np

from vocrec.arrays import BoolArray, IntArray


def stratified_folds(
    labels: IntArray, folds: int, seed: int, kin: IntArray | None = None
) -> IntArray:
    """Each sample's fold. Samples are dealt out in turn, grouped by their rarest class.

    Those with the same `kin`, such as copies of one photograph, are dealt out as one.
    """
    positive = labels > 0
    rarest_first = positive.take(positive.sum(axis=0).argsort(kind="stable"), axis=1)
    stratum = np.where(positive.any(axis=1), rarest_first.argmax(axis=1), labels.shape[1])
    kin = np.arange(len(labels)) if kin is None else kin
    _, first, family = np.unique(kin, return_index=True, return_inverse=True)
    order = np.lexsort((np.random.default_rng(seed).random(len(labels))[first], stratum[first]))
    return (order.argsort() % folds)[family]


def fold_masks(fold_of: IntArray) -> Iterator[BoolArray]:
    """The samples of each fold that has any."""
    return (fold_of == fold for fold in np.unique(fold_of))
