"""The convex step of a latent or structured SVM, on a cache of constraints of a fixed size.

A constraint asks that w·x ≥ m. An example has several, one for each latent value that has been
met, and pays for the one that it misses by most:

    minimise ½ Σ_k (w_k − mean_k)² / variance_k + Σ_examples cost · max(0, max_j m_j − w·x_j)

with w ≥ lower. It is solved in the dual, where w = max(lower, mean + variance · Σ α_j x_j).
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from vocrec.arrays import Array, FloatArray, IntArray, Records
from vocrec.errors import require
from vocrec.learning.descent import RUN
from vocrec.simd import load_kernel, padded_rows

if TYPE_CHECKING:
    from vocrec.learning import _constraints
else:
    _constraints = load_kernel("vocrec.learning._constraints")

#: It stops when the duality gap is this share of the regulariser. With a small C, the objective
#: would be no measure: nearly all of it is loss that no weights avoid.
TOLERANCE = 0.03
#: Sweeps over all examples, and after each, sweeps over those that are unsettled.
MOST_SWEEPS = 30, 5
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
        held, members = self._held, np.flatnonzero(self._taken)
        shares, violations = self._shares, self._violations
        members = members[np.argsort(held.examples[members], kind="stable")]
        starts = np.append(np.unique(held.examples[members], return_index=True)[1], len(members))
        variances, lower, free = map(padded_rows, (prior.variances, prior.lower, prior.means))
        weights, costs = padded_rows(np.maximum(free, lower)), held.costs * np.float32(c)
        dual = _constraints.Dual(
            held.rows, held.margins, costs, shares, violations, variances, lower, free, weights
        )
        dual.start(members[shares[members] > 0])
        gaps = np.zeros(len(starts) - 1, np.float32)
        shuffled = np.random.default_rng(0).permutation
        for _ in range(MOST_SWEEPS[0]):
            dual.sweep(members, starts, shuffled(len(gaps)), gaps)
            if gaps.sum() <= tolerance * prior.penalty(weights):
                break
            spent = np.add.reduceat(shares[members], starts[:-1])
            unsettled = np.flatnonzero((gaps > 0) | (spent > 0))
            for _ in range(MOST_SWEEPS[1]):
                dual.sweep(members, starts, shuffled(unsettled), gaps)
        return weights
