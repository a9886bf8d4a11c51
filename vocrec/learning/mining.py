"""Hard-negative mining (Chen 2013, section 6.3.3): the cache of examples that all classes share.

An example is held once, with a label for every class. When the cache is full, the negatives that
the SVMs lean on least make room.
"""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np

from vocrec.arrays import BoolArray, IntArray
from vocrec.errors import require
from vocrec.learning.descent import Descent, Samples, linear_model
from vocrec.learning.linear import LinearModel
from vocrec.parallel import SERIAL, Workers

#: The share of the negatives' room that is cleared at a time.
CLEARED = 0.25


@dataclass(frozen=True)
class Examples:
    keys: Sequence[Hashable]  # tell whether one is held already
    samples: Samples
    labels: IntArray  # (examples, classes): 1, −1, or 0 where it takes no part
    fold: int


def capacity(budget: float, length: int, classes: int) -> int:
    """How many examples fit `budget` bytes, with their labels, coefficients and scores."""
    return int(budget // (length + 17 * classes))


class ExampleCache:
    def __init__(
        self, room: int, length: int, classes: int, c: float, workers: Workers = SERIAL
    ) -> None:
        self.room, self._c, self._workers = room, c, workers
        self._samples = Samples.empty(room, length)
        self._labels = np.zeros((room, classes), np.int8)
        self._folds = np.zeros(room, np.int32)
        self._taken = np.zeros(room, bool)
        self._places: dict[Hashable, int] = {}
        self._svms = [Descent(self._samples) for _ in range(classes)]
        self._unseen = 0  # examples that have come since the SVMs were last trained

    def __contains__(self, key: Hashable) -> bool:
        return key in self._places

    def __len__(self) -> int:
        return len(self._places)

    def add(self, examples: Examples) -> None:
        count = len(examples.keys)
        if len(self) + count > self.room:
            self._make_room(len(self) + count - self.room)
        places = np.flatnonzero(~self._taken)[:count]
        self._samples.put(places, examples.samples)
        self._labels[places], self._folds[places] = examples.labels, examples.fold
        self._taken[places] = True
        self._places.update(zip(examples.keys, places.tolist(), strict=True))
        self._unseen += count

    def model(self) -> LinearModel:
        """Trained on all that is held."""
        if self._unseen:
            self._train(self._svms, self._taken)
            self._unseen = 0
        return linear_model(self._svms)

    def model_without(self, fold: int) -> LinearModel:
        svms = [svm.copy() for svm in self._svms]
        self._train(svms, self._taken & (self._folds != fold))
        return linear_model(svms)

    def _train(self, svms: Sequence[Descent], chosen: BoolArray) -> None:
        self._workers.run(
            lambda k: svms[k].classify(self._labels[:, k] * chosen, self._c), range(len(svms))
        )

    def _make_room(self, count: int) -> None:
        self.model()
        negatives = np.flatnonzero(self._taken & (self._labels <= 0).all(axis=1))
        require(count <= len(negatives), "there is no room beside the positive examples")
        weight = sum(svm.coefficients[negatives] ** 2 for svm in self._svms)
        order = negatives[np.argsort(weight, kind="stable")]
        dropped = order[: max(count, int(CLEARED * len(negatives)))]
        self._workers.run(lambda svm: svm.forget(dropped), self._svms)
        self._taken[dropped] = False
        self._places = {key: place for key, place in self._places.items() if self._taken[place]}
