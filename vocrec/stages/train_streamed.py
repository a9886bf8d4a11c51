"""train, for images that are too many for a Gram matrix: each pass reads all their vectors."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import chain, islice

import numpy as np

from vocrec.arrays import BoolArray, FloatArray, IntArray
from vocrec.errors import require
from vocrec.learning.folds import fold_masks
from vocrec.learning.linear import LinearModel
from vocrec.learning.streaming import BLOCK, Streaming, Team, teams_of
from vocrec.learning.svm import Svm, best_c
from vocrec.parallel import Tick
from vocrec.stages.train import (
    READ_SECONDS,
    Classifier,
    FittedClassifier,
    GramClassifier,
    HeldOutScores,
)
from vocrec.stages.vectors import Fused
from vocrec.store.nodes import FLOPS, Cost, Run, SetNode
from vocrec.units import format_bytes, parse_bytes

#: C is chosen by as many folds as it takes to hold out so many images.
JUDGING_IMAGES = 5000
#: For forecasts: the passes of one fit, and of the way through all values of C.
USUAL_PASSES, PATH_PASSES = 8, 30
#: What a worker holds of each image, to find its vector.
IMAGE_BYTES = 1000


def within_memory(node: GramClassifier, *, needs_gram: bool) -> Classifier:
    """The same SVMs by streaming, if its Gram matrices exceed `svm.memory`."""
    if node.gram_bytes <= parse_bytes(node.svm.memory):
        return node
    if node.is_plain and isinstance(node.vectors, Fused) and not needs_gram:
        return Streamed(node.images, node.vectors, node.labels, node.kin, node.svm, node.seed)
    require(
        node.svm.memory == Svm.memory,
        f"svm.memory={node.svm.memory} cannot be kept to: kernels, MKL, context and a map for "
        f"each class need Gram matrices, here of {format_bytes(node.gram_bytes)}. Leave it out.",
    )
    return node


@dataclass(frozen=True)
class FittedStreamed(FittedClassifier):
    passes: int

    def details(self) -> dict[str, object]:
        return {**super().details(), "streamed_passes": self.passes}


@dataclass(frozen=True)
class _Outcome:
    model: LinearModel
    held_out: FloatArray  # (values of C, images that are held out, classes)
    passes: int

    @classmethod
    def of(cls, team: Team, length: int) -> _Outcome:
        model = LinearModel(team.weights[:, :length], team.biases)
        return cls(model, team.held_out[: team.step + 1], team.passes)


@dataclass(frozen=True, eq=False)
class Streamed(Classifier):
    vectors: Fused

    name = "streamed-classifier"
    value_type = FittedStreamed
    version = 1

    def compute(self, run: Run) -> FittedStreamed:
        c = self.svm.c or self._choose_c(run)
        whole = self.solve(run, self, "SVMs", [c], np.zeros(len(self.images), bool))
        return FittedStreamed(whole.model, c, whole.held_out[0], whole.passes)

    @cached_property
    def cross_validated(self) -> StreamedFolds:
        fold_of = self.dealt(self.svm.folds)
        return StreamedFolds(self.images, self.labels, fold_of, self, self.vectors, self.seed)

    def _choose_c(self, run: Run) -> float:
        fold_of = self.dealt(max(self.svm.folds, len(self.images) // JUDGING_IMAGES))
        folds, grid = list(islice(fold_masks(fold_of), self._judging_folds)), self.svm.rising_c
        parts = [
            self.solve(run, self, f"C, fold {number}", grid, out).held_out
            for number, out in enumerate(folds, 1)
        ]
        rows = np.concatenate([np.flatnonzero(out) for out in folds])
        return grid[best_c(_joined(parts, axis=1), self.labels[rows], self.kin[rows])]

    @property
    def _judging_folds(self) -> int:
        return min(self.svm.folds, math.ceil(JUDGING_IMAGES * self.svm.folds / len(self.images)))

    def solve(
        self, run: Run, owner: SetNode[object], name: str, grid: Sequence[float], out: BoolArray
    ) -> _Outcome:
        """Without the images that are `out`. `owner` is being computed, and keeps the steps."""
        teams, length = teams_of(self.labels.shape[1]), self.vectors.length

        def share(run: Run, numbers: range, tick: Tick) -> list[_Outcome]:
            known = length, self.labels, self.seed, run.workers, run.checkpoints(owner)
            solver = Streaming(partial(self._read, run), *known)
            fits = solver.fit(grid, out, [teams[number] for number in numbers], name, tick)
            return [_Outcome.of(fit, length) for fit in fits]

        memory = self.labels.size + IMAGE_BYTES * len(self.images) + 8 * BLOCK * length
        with run.progress(f"train: {name}", 0, "block") as tick:
            parts = list(chain.from_iterable(run.shared_out(share, len(teams), memory, tick)))
        return _Outcome(
            LinearModel.concatenated(part.model for part in parts),
            _joined([part.held_out for part in parts], axis=2),
            max(part.passes for part in parts),
        )

    def _read(self, run: Run, samples: IntArray, rows: FloatArray) -> None:
        for block in self.vectors.columns(run, tuple(self.images[i] for i in samples), ""):
            rows[:, : block.shape[1]], rows = block, rows[:, block.shape[1] :]

    def cost(self) -> Cost:
        return self.cost_of(USUAL_PASSES + PATH_PASSES * self._judging_folds * (not self.svm.c))

    def cost_of(self, passes: int) -> Cost:
        (count, classes), length = self.labels.shape, self.vectors.length
        size, each = 4 * classes * length, READ_SECONDS + (3 * classes + BLOCK) / FLOPS
        memory = 5 * count * classes + 3 * size + 8 * BLOCK * length
        return Cost(size, memory, passes * count * length * each)


@dataclass(frozen=True, eq=False)
class StreamedFolds(HeldOutScores):
    classifier: Streamed
    vectors: Fused
    seed: int

    def compute(self, run: Run) -> FloatArray:
        ours, scores = self.classifier, np.zeros(self.labels.shape, np.float32)
        for number, out in enumerate(fold_masks(self.fold_of), 1):
            outcome = ours.solve(run, self, f"fold {number}", [run.value(ours).c], out)
            scores[out] = outcome.held_out[0]
        return scores

    def cost(self) -> Cost:
        ours, size = self.classifier, 4 * self.labels.size
        cost = ours.cost_of(USUAL_PASSES * ours.svm.folds)
        return Cost(size, cost.memory + size, cost.seconds)


def _joined(held_out: Sequence[FloatArray], axis: int) -> FloatArray:
    """For the values of C that all of them reached."""
    return np.concatenate([each[: min(map(len, held_out))] for each in held_out], axis=axis)
