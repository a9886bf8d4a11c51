"""train: one-against-all SVMs. The Gram matrix knows no labels, so it serves every class and C."""

from abc import abstractmethod
from dataclasses import dataclass
from functools import cached_property, partial, reduce
from itertools import starmap
from operator import add, mul
from typing import Any, ClassVar, Protocol, Self

import numpy as np

from vocrec.arrays import FloatArray, IntArray
from vocrec.learning.calibration import Calibration
from vocrec.learning.folds import stratified_folds
from vocrec.learning.gram import gram_matrix
from vocrec.learning.kernels import KERNELS
from vocrec.learning.linear import LinearModel
from vocrec.learning.svm import (
    ByClass,
    ClassTask,
    Kernels,
    Solution,
    Svm,
    for_all_classes,
    out_of_fold,
)
from vocrec.parallel import Tick
from vocrec.stages.vectors import Fused, Learnable, Vectors
from vocrec.store.nodes import FLOPS, Cost, Fit, Images, Run, is_artifact
from vocrec.store.reading import BLOCK_BYTES

#: Seconds to read one stored value of a pooled vector.
READ_SECONDS = 2e-9
#: The most that probabilities are fitted to.
CALIBRATING_SCORES = 10**7


@dataclass(frozen=True, eq=False)
class Gram(Fit[FloatArray]):
    vectors: Vectors
    kernel: str

    stage = "train"
    name = "gram"
    value_type = np.ndarray

    def compute(self, run: Run) -> FloatArray:
        blocks = self.vectors.columns(run, self.images, "train: Gram matrix")
        return gram_matrix(blocks, len(self.images), run.workers, KERNELS[self.kernel])

    def cost(self) -> Cost:
        count, values = len(self.images), len(self.images) * self.vectors.length
        speed = FLOPS if self.kernel == "dot" else FLOPS / 4
        seconds = count * values / speed + READ_SECONDS * values
        held = 2 * values * (not all(map(is_artifact, self.inputs)))
        return Cost(4 * count**2, 4 * count**2 + BLOCK_BYTES + held, seconds)


@dataclass(frozen=True)
class FittedClassifier:
    model: LinearModel
    c: float
    held_out: FloatArray  # as in vocrec.learning.svm.Solution

    def details(self) -> dict[str, object]:
        """What a result tells of it."""
        return {"c": self.c}


@dataclass(frozen=True)
class Examples:
    """What a classifier is trained on, and how."""

    images: Images
    labels: IntArray
    kin: IntArray
    svm: Svm
    seed: int


@dataclass(frozen=True, eq=False)
class Classifier(Fit[Any]):
    vectors: Learnable
    labels: IntArray
    kin: IntArray
    svm: Svm
    seed: int

    stage = "train"
    name = "classifier"
    value_type: ClassVar[type] = FittedClassifier
    version = 2

    @property
    @abstractmethod
    def cross_validated(self) -> HeldOutScores: ...

    def dealt(self, folds: int) -> IntArray:
        """Each image's fold."""
        return stratified_folds(self.labels, folds, self.seed, self.kin)


@dataclass(frozen=True, eq=False)
class HeldOutScores(Fit[FloatArray]):
    """(images, classes): each training image's scores from the models without its fold.

    It has labels and folds of its own, since a model can come out the same under others.
    """

    labels: IntArray
    fold_of: IntArray

    stage = "train"
    name = "held-out-scores"
    value_type = np.ndarray


@dataclass(frozen=True, eq=False)
class GramClassifier(Classifier):
    grams: tuple[Gram, ...]  # one for each part, so that fusions share them, of each class in turn

    #: Whether its model is a weight vector for each class, and needs nothing else of the matrices.
    is_plain: ClassVar[bool] = True

    @classmethod
    def of(
        cls, vectors: Learnable, examples: Examples, kernel: str = "dot", gram: type[Gram] = Gram
    ) -> Self:
        parts = [part for _, own in vectors.by_class for part in own.parts]
        grams = {part: gram(examples.images, part, kernel) for part in parts}
        return cls(vectors=vectors, grams=tuple(grams[p] for p in parts), **vars(examples))

    def compute(self, run: Run) -> Any:
        solution = self._solve(run, self.svm)
        model = self.model(run, solution.coefficients[:, None])
        return self.value_type(model, solution.c, solution.held_out, *self._findings(run))

    def model(self, run: Run, coefficients: FloatArray) -> Any:
        """With a row for each in `coefficients` (classes, rows, samples), class by class."""

        def part(classes: slice, vectors: Fused) -> LinearModel:
            rows = coefficients[classes].reshape(-1, len(self.images))
            support = np.flatnonzero(rows.any(axis=0))
            blocks = vectors.columns(run, tuple(self.images[i] for i in support), "train: weights")
            return LinearModel.from_dual(rows[:, support], blocks)

        return LinearModel.concatenated(starmap(part, self.vectors.by_class))

    def coefficients(self, run: Run) -> FloatArray:
        """(classes, samples): those that its model was made of."""
        return self._solve(run, Svm(run.value(self).c)).coefficients

    def _findings(self, run: Run) -> list[FloatArray]:
        """Any further fields of its value."""
        return []

    def kernels(self, run: Run) -> Kernels:
        groups = range(len(self.vectors.by_class))
        each = [for_all_classes(self._gram(run, group)) for group in groups]
        return lambda column, out: each[column % len(each)](column, out)

    def _gram(self, run: Run, group: int) -> FloatArray:
        grams, (_, vectors) = self._grams_of(run, group), self.vectors.by_class[group]
        if len(grams) == 1:
            return grams[0]
        return reduce(add, map(mul, grams, vectors.shares, strict=True))

    def _grams_of(self, run: Run, group: int) -> list[FloatArray]:
        """Those of the parts of one entry of `by_class`."""
        parts = len(self.grams) // len(self.vectors.by_class)
        return [run.value(gram) for gram in self.grams[group * parts :][:parts]]

    def _solve(self, run: Run, svm: Svm) -> Solution:
        with run.progress("train: SVMs", self.labels.shape[1] * svm.rounds(), "fit") as tick:
            return svm.fit_by(self.by_class(run, tick), self.labels, self.kin, self.seed)

    def by_class(self, run: Run, tick: Tick) -> ByClass:
        def share(task: ClassTask, run: Run, classes: range, tick: Tick) -> FloatArray:
            return task(self.kernels(run), classes, run.workers, tick)

        size = self.labels.shape[1], self.gram_bytes
        return lambda task: run.shared_out(partial(share, task), *size, tick)

    @cached_property
    def cross_validated(self) -> GramFolds:
        return GramFolds(self.images, self.labels, self.dealt(self.svm.folds), self)

    @property
    def gram_bytes(self) -> float:
        sums = len(self.vectors.by_class) + 2  # they are made of copies
        sums *= len(self.grams) > len(self.vectors.by_class)
        return sum(gram.cost().disk for gram in set(self.grams)) + 4 * sums * len(self.images) ** 2

    def cost(self, rows: int = 1) -> Cost:
        """With that many rows for each class."""
        (count, classes), length = self.labels.shape, self.vectors.length
        seconds = 1e-8 * count**2 * classes * self.svm.rounds() + READ_SECONDS * count * length
        size = 4 * classes * rows * length
        return Cost(size, self.gram_bytes + count**2 + 2 * size + BLOCK_BYTES, seconds)


@dataclass(frozen=True, eq=False)
class GramFolds(HeldOutScores):
    classifier: GramClassifier

    def compute(self, run: Run) -> FloatArray:
        ours, fitted = self.classifier, run.value(self.classifier)
        if not ours.svm.c:
            return fitted.held_out  # C was chosen by them
        with run.progress("train: folds", self.labels.shape[1] * ours.svm.folds, "fit") as tick:
            return out_of_fold(ours.by_class(run, tick), self.labels, self.fold_of, [fitted.c])[0]

    def cost(self) -> Cost:
        svm, cost = self.classifier.svm, self.classifier.cost()
        return Cost(4 * self.labels.size, cost.memory, cost.seconds * bool(svm.c))


@dataclass(frozen=True, eq=False)
class Calibrated(Fit[Calibration]):
    scores: HeldOutScores
    labels: IntArray

    stage = "train"
    name = "calibration"
    value_type = Calibration

    def compute(self, run: Run) -> Calibration:
        labels, rng = self.labels, np.random.default_rng(0)
        # Any mirror images come after its own.
        rows = np.sort(rng.permutation(len(self.images))[: CALIBRATING_SCORES // labels.shape[1]])
        return Calibration.fit(run.value(self.scores)[rows], labels[rows])

    def cost(self) -> Cost:
        labels, scores = self.labels, min(self.labels.size, CALIBRATING_SCORES)
        return Cost(16 * labels.shape[1], 4 * labels.size + 48 * scores, 1e-6 * scores)


class Learner(Protocol):
    """A frozen dataclass of settings, chosen by `classifier`."""

    def node(self, vectors: Learnable, examples: Examples) -> GramClassifier: ...


@dataclass(frozen=True)
class Linear:
    def node(self, vectors: Learnable, examples: Examples) -> GramClassifier:
        return GramClassifier.of(vectors, examples)
