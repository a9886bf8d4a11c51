"""Box regression (Girshick et al. 2014): one ridge regression, for all classes, from a window's
vector to the move that would put it on the object that it nearly frames.
"""

import numpy as np

from vocrec.arrays import FloatArray
from vocrec.detection.corpus import Corpus
from vocrec.detection.filters import Filters
from vocrec.detection.interface import CrossFitted
from vocrec.detection.scene import Scene
from vocrec.detection.training import form_of
from vocrec.detection.windows import Describe
from vocrec.evaluation.boxes import clipped, moved, moves, sides
from vocrec.learning.descent import Descent, Samples, linear_model

#: It learns from windows that are moved off the objects at random, by these deviations.
DEVIATIONS = np.array([0.14, 0.14, 0.25, 0.25])
#: Of those, there are about so many in all, and at most so many for an object.
EXAMPLES, PER_OBJECT = 20_000, 4
RIDGE, TOLERANCE = 0.3, 0.02


def fit_moves(corpus: Corpus[Scene], describe: Describe, budget: float) -> CrossFitted[Filters]:
    """It holds at most `budget` bytes of examples."""
    truth, form = corpus.truth, form_of(corpus, describe)
    room = int(np.clip(budget // form.length, 1, EXAMPLES))
    chosen = corpus.examples(room)
    total = int(chosen.sum())
    copies = min(PER_OBJECT, room // total)
    room = copies * total

    def examples(image: int, scene: Scene) -> tuple[Samples, FloatArray, int]:
        rng, objects = np.random.default_rng([corpus.seed, image]), truth.of(image)
        goals = truth.objects.boxes[objects[chosen[objects]]].repeat(copies, axis=0)
        boxes = moved(goals, rng.normal(0, DEVIATIONS, goals.shape).clip(-0.5, 0.5))
        boxes = scene.boxes(scene.lines(clipped(boxes, scene.size)))
        usable = (sides(boxes) > 0).all(axis=1)
        samples = describe(scene, boxes[usable]).samples()
        return samples, moves(boxes[usable], goals[usable]), corpus.folds[image]

    samples, count = Samples.empty(room, form.length), 0
    targets, folds = np.full((room, 4), np.nan), np.full(room, -1)
    for part, wanted, fold in corpus.each("box regression", examples, corpus.showing(chosen)):
        places, count = np.arange(count, count + len(part)), count + len(part)
        samples.put(places, part)
        targets[places], folds[places] = wanted, fold

    def solved(starts: list[Descent], fold: int | None) -> list[Descent]:
        known = np.where(folds[:, None] == fold, np.nan, targets)

        def solve(k: int) -> Descent:
            return starts[k].copy().regress(known[:, k], RIDGE, TOLERANCE)

        return list(corpus.workers.map(solve, range(4)))

    whole = solved([Descent(samples)] * 4, None)
    without = {f: form.filters(linear_model(solved(whole, f))) for f in corpus.fold_numbers}
    return CrossFitted(form.filters(linear_model(whole)), without)
