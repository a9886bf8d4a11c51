"""Training by the concave-convex procedure (Bilen et al. 2014, Eq. 5). For each class:

    minimise ½‖w‖² + C Σ_i max(0, 1 − y_i f_w(x_i))

A round fixes the positives' latent values, which makes this convex, and mines the negatives in one
pass. The weights are improved after every few images, or all of them would find the same gap. A
second pass gives the true objective of the result. Only if that has fallen are the weights taken,
and the positives' values chosen again. Otherwise the next round goes on with the same problem.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from vocrec.arrays import BoolArray, FloatArray, IntArray, spans
from vocrec.learning.latent import alternate
from vocrec.parallel import Tick, no_tick
from vocrec.regions.convex import Cache, Convex
from vocrec.regions.inference import Choices
from vocrec.regions.lessons import Lessons

#: Images that are mined between two changes to the weights.
BATCH = 96


@dataclass(frozen=True)
class State:
    """Of one class."""

    cache: Cache
    trial: FloatArray  # the last round's weights, which are yet to be judged
    weights: FloatArray  # the best so far
    objectives: FloatArray  # of the best weights after each round that has been judged


class _Learner:
    def __init__(self, convex: Convex, state: State) -> None:
        self._convex, self._state = convex, state
        self._mined: IntArray = np.zeros(0, np.intp)
        self.weights = convex.solve()

    def mine(self, images: IntArray, best: Choices) -> None:
        self._convex.mine(images, best)
        self._mined = images

    def solve(self) -> None:
        self._convex.improve(self._mined, self.weights)

    def state(self) -> State:
        trial = self._convex.solve()
        return replace(self._state, cache=self._convex.cache, trial=trial)


class Rounds(ABC):
    """A `Problem` whose subclasses say how the positives' latent values are chosen again."""

    name: str
    #: Passes over the images in the first round, which starts with the fewest constraints.
    first_passes = 1

    def __init__(self, lessons: Lessons, caches: Sequence[Cache], rounds: int) -> None:
        self.lessons, self.rounds, self._caches = lessons, rounds, caches
        self._tick: Tick = no_tick

    @abstractmethod
    def _concluded(self, done: int, states: Mapping[int, State]) -> list[State]:
        """With the latent values that follow from the last of so many rounds."""

    def run(self) -> list[State]:
        lessons = self.lessons
        searches = (2 * self.rounds + self.first_passes - 1) * len(lessons.labels)
        with lessons.progress(f"train: {self.name}", searches, "image") as self._tick:
            states = alternate(self, lessons.classes, lessons.checkpoints, lessons.workers)
            return self._concluded(self.rounds, dict(enumerate(states)))

    def start(self, model: int) -> State:
        nothing = np.zeros(0, np.float32)
        return State(self._caches[model], nothing, nothing, np.zeros(0))

    def relabel(self, number: int, states: Mapping[int, State]) -> dict[int, _Learner]:
        def learner(item: tuple[int, State]) -> _Learner:
            column, state = item
            return _Learner(self.lessons.convex(column, state.cache), state)

        concluded = self._concluded(number, states) if number else states.values()
        learners = self.lessons.workers.map(learner, zip(states, concluded, strict=True))
        return dict(zip(states, learners, strict=True))

    def batches(self, number: int) -> list[list[int]]:
        rng, count = np.random.default_rng([self.lessons.seed, number]), len(self.lessons.labels)
        orders = map(rng.permutation, [count] * (1 if number else self.first_passes))
        return [order[span].tolist() for order in orders for span in spans(count, BATCH)]

    def mine(self, number: int, learners: Mapping[int, _Learner], batch: Sequence[int]) -> None:
        model, images = (
            self.lessons.model(each.weights for each in learners.values()),
            np.array(batch),
        )
        found = self.lessons.best(model, images, self._tick)
        for place, learner in enumerate(learners.values()):
            learner.mine(images, found[:, place])


class ConcaveConvex(Rounds):
    name = "regions"
    first_passes = 2

    def _concluded(self, done: int, states: Mapping[int, State]) -> list[State]:
        lessons, images = self.lessons, np.arange(len(self.lessons.labels))
        found = lessons.best(lessons.model(s.trial for s in states.values()), images, self._tick)

        def judged(column: int, best: Choices) -> State:
            state, signs = states[column], lessons.labels[:, column]
            convex, least = (
                lessons.convex(column, state.cache),
                float(state.objectives.min(initial=np.inf)),
            )
            if (value := objective(state.trial, best.scores, signs, lessons.c)) < least:
                least, state = value, replace(state, weights=state.trial)
                convex.relabel(best.windows, best.labels)
            convex.mine(images, best)
            return replace(
                state, cache=convex.cache, objectives=np.append(state.objectives, [least])
            )

        return [judged(column, found[:, place]) for place, column in enumerate(states)]


def objective(weights: FloatArray, scores: FloatArray, signs: IntArray, c: float) -> float:
    losses = np.maximum(0, 1 - signs * scores.astype(np.float64))
    return float(weights @ weights / 2 + c * losses[signs != 0].sum())


def held_out_scores(
    lessons: Lessons, caches: Sequence[Cache], folds: Sequence[BoolArray]
) -> FloatArray:
    """(images, classes), each from the solution of its class's cache without the image's fold."""

    def solve(column: int) -> FloatArray:
        return lessons.convex(column, caches[column]).solve_without(folds)

    scores = np.zeros(lessons.labels.shape, np.float32)
    with lessons.progress("train: folds", len(scores), "image") as tick:
        weights = np.stack(list(lessons.workers.map(solve, lessons.classes)), axis=1)
        for out, own in zip(folds, weights, strict=True):
            scores[out] = lessons.best(lessons.model(own), np.flatnonzero(out), tick).scores
    return scores
