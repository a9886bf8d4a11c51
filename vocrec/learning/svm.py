"""One-against-all SVMs from a Gram matrix. For each class, with labels y = ±1:

    minimise ½(‖w‖² + b²) + C Σ max(0, 1 − y_i (w·x_i + b))

This is LIBLINEAR's `-s 3 -B 1`. A label of 0 leaves a sample out, which is also how a fold is
held out: the solver scores every sample, whether it takes part or not.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import compress, product
from typing import TYPE_CHECKING

import numpy as np

from vocrec.arrays import BoolArray, FloatArray, IntArray, as_matrix
from vocrec.errors import require
from vocrec.evaluation.accuracy import class_shares, is_exclusive, true_ranks
from vocrec.evaluation.precision import classification_ap
from vocrec.learning.folds import stratified_folds
from vocrec.parallel import SERIAL, Tick, Workers, no_tick
from vocrec.simd import load_kernel
from vocrec.units import setting_bytes

if TYPE_CHECKING:
    from vocrec.learning import _svm
else:
    _svm = load_kernel("vocrec.learning._svm")

TOLERANCE = 1e-3
MOST_EPOCHS = 100_000

#: Gives a class's Gram matrix. Whatever it learns, it learns without the samples that are marked.
type Kernels = Callable[[int, BoolArray], FloatArray]
type ClassTask = Callable[[Kernels, range, Workers, Tick], FloatArray]
#: Gives a task's results for runs of classes that make up all, wherever it carries them out.
type ByClass = Callable[[ClassTask], list[FloatArray]]


@dataclass(frozen=True)
class Solution:
    """A sample x scores Σ_i coefficients[class, i] · (x_i·x + 1)."""

    coefficients: FloatArray  # (classes, samples)
    c: float
    held_out: FloatArray  # (samples, classes): out-of-fold scores; no rows if C was given


@dataclass(frozen=True)
class Svm:
    """Unless `c` is given, it is the value in `grid` with the best out-of-fold scores."""

    c: float | None = None
    grid: tuple[float, ...] = (0.1, 0.3, 1.0, 3.0, 10.0, 30.0, 100.0)
    folds: int = 5
    #: For Gram matrices. Beyond it, a run streams the vectors instead.
    memory: str = field(default="2GB", compare=False)

    def __post_init__(self) -> None:
        require(
            self.c is None or 0 < self.c < math.inf,
            "c must be positive, or null to choose it by cross-validation",
        )
        require(
            self.grid and all(0 < c < math.inf for c in self.grid), "grid must list positive values"
        )
        require(self.folds >= 2, "folds must be at least 2")
        require(
            self.c is None or self.grid == Svm.grid,
            "c is fixed, so grid has no effect. Leave it out, or set c to null.",
        )
        setting_bytes("memory", self.memory)

    @property
    def rising_c(self) -> list[float]:
        return [self.c] if self.c else sorted(self.grid)

    def rounds(self) -> int:
        """How many fits each class takes."""
        return 1 if self.c else 1 + self.folds

    def fit(
        self,
        gram: FloatArray | Kernels,
        labels: IntArray,
        *,
        kin: IntArray | None = None,
        seed: int = 0,
        workers: Workers = SERIAL,
    ) -> Solution:
        """`labels` is (samples, classes), of 1, −1 and 0. For `kin`, see `stratified_folds`."""
        require(labels.ndim == 2, "expected labels (samples, classes)")
        require(np.isin(labels, (-1, 0, 1)).all(), "labels must be 1, -1 or 0")
        require((labels > 0).any(), "no class has a positive training example")
        return self.fit_by(at_once(gram, labels.shape[1], workers), labels, kin, seed)

    def fit_by(
        self, by_class: ByClass, labels: IntArray, kin: IntArray | None, seed: int
    ) -> Solution:
        if not self.c:
            c, held_out = self.cross_validate(by_class, labels, kin, seed)
        else:
            c, held_out = self.c, np.zeros((0, labels.shape[1]), np.float32)
        return Solution(np.concatenate(by_class(partial(_coefficients, labels, c))), c, held_out)

    def cross_validate(
        self, by_class: ByClass, labels: IntArray, kin: IntArray | None, seed: int
    ) -> tuple[float, FloatArray]:
        """The best C, or the given one, and its out-of-fold scores."""
        grid, fold_of = self.rising_c, stratified_folds(labels, self.folds, seed, kin)
        held_out = out_of_fold(by_class, labels, fold_of, grid)
        best = best_c(held_out, labels, np.arange(len(labels)) if kin is None else kin)
        return grid[best], held_out[best]


def out_of_fold(
    by_class: ByClass, labels: IntArray, fold_of: IntArray, rising_c: Sequence[float]
) -> FloatArray:
    """(values of C, samples, classes): each sample's scores from the SVMs without its fold."""
    return np.concatenate(by_class(partial(_held_out, labels, fold_of, rising_c)), axis=2)


def at_once(gram: FloatArray | Kernels, classes: int, workers: Workers = SERIAL) -> ByClass:
    kernels = gram if callable(gram) else for_all_classes(gram)
    return lambda task: [task(kernels, range(classes), workers, no_tick)]


def _coefficients(
    labels: IntArray, c: float, kernels: Kernels, classes: range, workers: Workers, tick: Tick
) -> FloatArray:
    def train(column: int) -> FloatArray:
        own = kernels(column, np.zeros(len(labels), bool))
        coefficients, _ = next(_path(own, labels[:, column], [c]))
        tick()
        return coefficients

    return np.stack(list(workers.map(train, classes)))


def _held_out(
    labels: IntArray,
    fold_of: IntArray,
    grid: Sequence[float],
    kernels: Kernels,
    classes: range,
    workers: Workers,
    tick: Tick,
) -> FloatArray:
    held_out = np.zeros((len(grid), len(labels), len(classes)), np.float32)

    def hold_out(task: tuple[int, int]) -> None:
        fold, column = task
        out = fold_of == fold
        path = _path(kernels(column, out), labels[:, column] * ~out, grid)
        for i, (_, scores) in enumerate(path):
            held_out[i, out, column - classes.start] = scores[out]
        tick()

    workers.run(hold_out, product(np.unique(fold_of).tolist(), classes))
    return held_out


def for_all_classes(gram: FloatArray) -> Kernels:
    gram = as_matrix(gram)
    require(np.isfinite(gram).all(), "the Gram matrix holds NaN or infinity")
    return lambda column, out: gram


def best_c(held_out: FloatArray, labels: IntArray, kin: IntArray) -> int:
    """Which of the scores, for rising values of C, to take: the last that is as good as any.

    Under a small C, scores shrink until the biases give every image to the commonest class. That
    can win on accuracy by chance, so there a standard error counts as a tie.
    """
    # Kin count once. A lone example is scored by a model without it.
    is_testable = np.array([len(np.unique(kin[column > 0])) > 1 for column in labels.T])
    if not is_testable.any():
        return len(held_out) - 1
    by_accuracy = is_exclusive(labels)
    measure = _accuracies if by_accuracy else _precisions
    quality = np.array(
        [np.mean([*compress(measure(each, labels), is_testable)]) for each in held_out]
    )
    best = quality.max()
    slack = math.sqrt(best * (1 - best) / len(np.unique(kin))) if by_accuracy else 0
    return int(np.flatnonzero(quality >= best - slack - 1e-9)[-1])


def _accuracies(scores: FloatArray, labels: IntArray) -> list[float]:
    truth = labels.argmax(axis=1)
    shares = class_shares(true_ranks(scores, truth) < 1, truth, labels.shape[1])
    return [share or 0 for share in shares]


def _precisions(scores: FloatArray, labels: IntArray) -> list[float]:
    return [ap.area if ap else 0 for ap in map(classification_ap, scores.T, labels.T, strict=True)]


def _path(
    gram: FloatArray, labels: IntArray, rising_c: Sequence[float]
) -> Iterator[tuple[FloatArray, FloatArray]]:
    """Coefficients and scores for each C, which starts from, and overwrites, those before."""
    coefficients, scores = np.zeros(len(gram)), np.zeros(len(gram), np.float32)
    for c in rising_c:
        _solve(gram, labels, np.full(len(gram), float(c)), coefficients, scores)
        yield coefficients, scores


def scores_under(gram: FloatArray, labels: IntArray, c: float) -> FloatArray:
    """Of all samples, by one class's SVM."""
    return next(_path(gram, labels, [c]))[1]


def solve_with_free_bias(
    gram: FloatArray, labels: IntArray, costs: FloatArray
) -> tuple[FloatArray, float]:
    """The coefficients and b of one SVM without the b² above, and with a C for each sample.

    By the method of multipliers: b is drawn to where it last was, and not to 0, until it stays.
    """
    coefficients, scores, bias = np.zeros(len(gram)), np.zeros(len(gram), np.float32), 0.0
    while True:
        _solve(gram, labels, costs, coefficients, scores)
        move = float(coefficients.sum())
        bias, scores = bias + move, scores + move
        if abs(move) <= TOLERANCE:
            return coefficients, bias


def _solve(
    gram: FloatArray,
    labels: IntArray,
    costs: FloatArray,
    coefficients: FloatArray,
    scores: FloatArray,
) -> None:
    require(
        descend(
            gram, labels[None], costs, coefficients[None], scores[None], TOLERANCE, MOST_EPOCHS
        ),
        f"the SVM did not converge at C = {costs.max():g}. Normalise the vectors, or use a "
        "smaller C.",
    )


def descend(
    gram: FloatArray,
    labels: IntArray,
    costs: FloatArray,
    coefficients: FloatArray,
    scores: FloatArray,
    tolerance: float,
    epochs: int,
) -> bool:
    """Improves `coefficients` and their `scores`, each (SVMs, samples). Says if they settled."""
    require(
        labels.shape == coefficients.shape == scores.shape
        and gram.shape == 2 * costs.shape == 2 * labels.shape[1:],
        "expected a Gram matrix (samples, samples)",
    )
    signs = np.ascontiguousarray(labels, np.int8)
    return _svm.solve(gram, signs, costs, tolerance, epochs, coefficients, scores)
