"""The convex step of a latent or structured SVM, on a cache of constraints of a fixed size.

A constraint asks that w·x ≥ m. An example has several, one for each latent value that has been
met, and pays for the one that it misses by most:

    minimise ½ Σ_k (w_k − mean_k)² / variance_k + Σ_examples cost · max(0, max_j m_j − w·x_j)

with w ≥ lower. It is solved in the dual, where w = max(lower, mean + variance · Σ α_j x_j).
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from vocrec.arrays import Array, BoolArray, FloatArray, IntArray, Records
from vocrec.errors import require
from vocrec.learning.descent import RUN
from vocrec.simd import aligned_zeros, load_kernel, padded_rows

if TYPE_CHECKING:
    from vocrec.learning import _constraints
else:
    _constraints = load_kernel("vocrec.learning._constraints")

#: It stops when the duality gap is this share of the regulariser. With a small C, the objective
#: would be no measure: nearly all of it is loss that no weights avoid.
TOLERANCE = 0.03
#: Sweeps over all examples, and after each, sweeps over those that are unsettled.
MOST_SWEEPS = 30, 5
#: Sweeps over a few constraints, while the rest wait.
IMPROVING_SWEEPS = 3
#: The share of the room that is cleared when it is full.
CLEARED = 0.25


@dataclass(frozen=True)
class Prior:
    means: FloatArray
    variances: FloatArray
    lower: FloatArray

    def penalty(self, weights: FloatArray) -> float:
        return float(np.sum((weights - self.means) ** 2 / self.variances)) / 2


@dataclass(frozen=True)
class Constraints(Records):
    rows: Array  # (constraints, whole runs): x, as signed bytes
    margins: FloatArray
    costs: FloatArray  # the same for all of an example
    examples: IntArray  # the example of each. Those below 0 are never dropped to make room
    notes: IntArray  # (constraints, any): what each was made from, which tells them apart

    def __len__(self) -> int:
        return len(self.rows)


class ConstraintCache:
    """Holds at most `room` constraints. Memory is taken only as they come."""

    def __init__(self, room: int, length: int, note_length: int) -> None:
        require(length % RUN == 0, f"a constraint's length must be a multiple of {RUN}")
        self._held = Constraints(
            np.zeros((room + 1, length), np.int8),
            np.zeros(room + 1, np.float32),
            np.zeros(room + 1, np.float32),
            np.zeros(room + 1, np.int64),
            np.zeros((room + 1, note_length), np.int32),
        )
        self._shares, self._violations = np.zeros((2, room + 1), np.float32)
        self._taken = np.zeros(room, bool)
        self._known: set[bytes] = set()

    def __len__(self) -> int:
        return len(self._known)

    @property
    def examples(self) -> IntArray:
        return self._held.examples[:-1][self._taken]

    @property
    def notes(self) -> IntArray:
        return self._held.notes[:-1][self._taken]

    def add(self, constraints: Constraints, violations: FloatArray) -> None:
        """Those that it lacks. If it is full, the easiest by `violations` make room."""
        keys = {note.tobytes(): k for k, note in enumerate(constraints.notes.astype(np.int32))}
        fresh = [k for key, k in keys.items() if key not in self._known]
        if (lacking := len(self) + len(fresh) - len(self._taken)) > 0:
            self.shrink(len(self) - max(lacking, int(CLEARED * len(self))))
        places = np.flatnonzero(~self._taken)[: len(fresh)]
        fresh = fresh[: len(places)]
        for held, values in zip(vars(self._held).values(), vars(constraints).values(), strict=True):
            held[places] = values[fresh]
        self._taken[places], self._shares[places] = True, 0
        self._violations[places] = violations[fresh]
        self._known.update(note.tobytes() for note in self._held.notes[places])

    def shrink(self, most: int, slack: float = np.inf) -> None:
        """Drops the easiest down to `most`, and any that is met with more than `slack` to spare."""
        places = np.flatnonzero(self._taken & (self._held.examples[:-1] >= 0))
        places = places[np.lexsort((self._violations[places], self._shares[places]))]
        is_easy = (self._shares[places] == 0) & (self._violations[places] < -slack)
        dropped = places[: max(len(self) - most, is_easy.sum())]
        self._taken[dropped] = False
        self._known.difference_update(note.tobytes() for note in self._held.notes[dropped])

    def solve(self, prior: Prior, c: float, tolerance: float = TOLERANCE) -> FloatArray:
        """The weights, with each cost times `c`. It starts from the last solution."""
        held = self._held
        variances, lower, free = map(padded_rows, (prior.variances, prior.lower, prior.means))
        weights, costs = padded_rows(np.maximum(free, lower)), held.costs * np.float32(c)
        state = self._shares, self._violations, weights
        dual = _constraints.Bounded(variances, lower, free, held.rows, held.margins, costs, *state)
        members = np.flatnonzero(self._taken)
        _ascend(
            dual, members, held.examples, self._shares, lambda: tolerance * prior.penalty(weights)
        )
        return weights


@dataclass(frozen=True)
class ScaledRows:
    """Constraints w·x ≥ 1 of one cost, whose values differ too much in size for bytes alone.

    Each block of a row has a scale, and is not read where that is 0. One more row, all of whose
    scales are 0, comes after the constraints.
    """

    rows: Array  # (constraints + 1, blocks of whole runs), as signed bytes
    scales: FloatArray  # (constraints + 1, blocks)

    def solve(
        self, examples: IntArray, taken: BoolArray, shares: FloatArray, c: float, tolerance: float
    ) -> tuple[FloatArray, FloatArray, FloatArray]:
        """The weights of those `taken`, from their last `shares`; the new ones; the violations."""
        shares = np.pad(shares * taken, (0, 1))
        weights, violations = aligned_zeros(self.rows.shape[1]), np.full_like(shares, -np.inf)
        dual, members = self._dual(c, shares, violations, weights), np.flatnonzero(taken)
        _ascend(dual, members, examples, shares, lambda: tolerance * (weights @ weights) / 2)
        return weights, shares[:-1], violations[:-1]

    def improve(
        self, examples: IntArray, shares: FloatArray, weights: FloatArray, c: float
    ) -> FloatArray:
        """Their new shares, if they are a few of the constraints that `weights` are made of.

        Those are changed in place. The other constraints' shares stay as they are.
        """
        shares = np.pad(shares, (0, 1))
        dual = self._dual(c, shares, np.zeros_like(shares), weights)
        members, starts = _by_example(np.arange(len(examples)), examples)
        gaps = np.zeros(len(starts) - 1, np.float32)
        for order in map(np.random.default_rng(0).permutation, [len(gaps)] * IMPROVING_SWEEPS):
            dual.sweep(members, starts, order, gaps)
        return shares[:-1]

    def _dual(self, c: float, *state: FloatArray) -> _constraints.Dual:
        ones = np.ones(len(self.rows), np.float32)
        return _constraints.Scaled(self.scales, self.rows, ones, ones * np.float32(c), *state)


def _by_example(members: IntArray, examples: IntArray) -> tuple[IntArray, IntArray]:
    """Sorted so, with where each example's start, and the end."""
    members = members[np.argsort(examples[members], kind="stable")]
    return members, np.append(np.unique(examples[members], return_index=True)[1], len(members))


def _ascend(
    dual: _constraints.Dual,
    members: IntArray,
    examples: IntArray,
    shares: FloatArray,
    allowed_gap: Callable[[], float],
) -> None:
    members, starts = _by_example(members, examples)
    dual.start(members[shares[members] > 0])
    gaps = np.zeros(len(starts) - 1, np.float32)
    shuffled = np.random.default_rng(0).permutation
    for _ in range(MOST_SWEEPS[0]):
        dual.sweep(members, starts, shuffled(len(gaps)), gaps)
        if gaps.sum() <= allowed_gap():
            break
        spent = np.add.reduceat(shares[members], starts[:-1])
        unsettled = np.flatnonzero((gaps > 0) | (spent > 0))
        for _ in range(MOST_SWEEPS[1]):
            dual.sweep(members, starts, shuffled(unsettled), gaps)
