"""First windows, before any model can be trusted with them.

A model knows its own training windows by heart, so the concave-convex procedure hardly moves them.
Here each positive image gets its next window from a model that was solved without its fold, as in
Cinbis, Verbeek and Schmid (2014).
"""

from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np

from vocrec.arrays import FloatArray, IntArray
from vocrec.evaluation.boxes import centres, sides
from vocrec.regions.consensus import agreed, overlaps
from vocrec.regions.convex import Cache
from vocrec.regions.inference import Windows
from vocrec.regions.lessons import Lessons
from vocrec.regions.structure import GRID
from vocrec.regions.training import Rounds, State

FOLDS = 3
#: The mean share of its image that a class's window covers, after the first round and the last.
#: Left to themselves, windows stay as large as they start, and leave the background nothing.
AREAS = 0.42, 0.34
#: Of the search for the score that a whole image's area has to add or take away for that.
MOST_BONUS, HALVINGS = 2.0, 8
#: Of a window on the grid, in cells.
LEAST_SIDE = 2


class Locating(Rounds):
    name = "first windows"

    def _concluded(self, done: int, states: Mapping[int, State]) -> list[State]:
        lessons, area = self.lessons, np.linspace(*AREAS, self.rounds)[done - 1]
        folds, fixed = lessons.folds(FOLDS), lessons.structure.fixed_labels

        def relocated(column: int) -> State:
            convex, scored = lessons.convex(column, states[column].cache), {}
            for out, weights in zip(folds, convex.solve_without(folds), strict=True):
                model = lessons.model([weights])
                for image in np.flatnonzero(out & (lessons.labels[:, column] > 0)).tolist():
                    own = lessons.windows(image)
                    scored[image] = own, model.all(lessons.gallery[image], own).scores[0]
            windows = np.zeros((len(lessons.labels), 4), np.int32)
            windows[list(scored)] = of_mean_area(scored.values(), area, lessons.gallery.side)
            convex.relabel(windows, np.tile(fixed, (len(windows), 1)))
            return replace(states[column], cache=convex.cache)

        concluded = list(lessons.workers.map(relocated, states))
        for _ in lessons.labels:
            self._tick()
        return concluded


def of_mean_area(scored: Iterable[tuple[Windows, FloatArray]], area: float, side: int) -> IntArray:
    """Each image's best window, under the bonus for size that gives them about that mean area."""
    choices = [(own, scores, sides(own.boxes).prod(axis=1) / side**2) for own, scores in scored]
    bonus, step = 0.0, MOST_BONUS
    for _ in range(HALVINGS):
        best = np.array(
            [
                own.boxes[
                    agreed(scores + (bonus * areas).astype(np.float32), own.overlaps).argmax()
                ]
                for own, scores, areas in choices
            ]
        )
        step /= 2
        bonus += step if sides(best).prod(axis=1).mean() < area * side**2 else -step
    return best


def grid_windows() -> IntArray:
    """The 784 of at least 2×2 cells."""
    starts, ends = np.triu_indices(GRID + 1, LEAST_SIDE)
    x, y = np.indices([len(starts)] * 2).reshape(2, -1)
    return np.column_stack([starts[x], starts[y], ends[x], ends[y]])


def nearest_on_grid(boxes: FloatArray) -> IntArray:
    """The windows most like `boxes` (n, 4), which are in shares of their images' sides."""
    size = np.rint(GRID * sides(boxes)).clip(LEAST_SIDE, GRID)
    start = np.rint(GRID * centres(boxes) - size / 2).clip(0, GRID - size)
    return np.hstack([start, start + size]).astype(np.int32)


def first_caches(lessons: Lessons, given: IntArray | None = None) -> list[Cache]:
    """Each image has its likeliest window, or any with a size in `given` (images, classes, 4)."""
    guesses = np.array([_likeliest(boxes) for boxes in lessons.boxes])[:, None]
    windows = np.broadcast_to(guesses, (*lessons.labels.shape, 4))
    if given is not None:
        windows = np.where(sides(given).all(axis=2, keepdims=True), given, windows)
    return [
        Cache.of(images, windows[images, column], lessons.structure.fixed_labels)
        for column, images in enumerate(map(np.flatnonzero, lessons.labels.T))
    ]


def _likeliest(boxes: IntArray) -> IntArray:
    """The window that the others agree with most."""
    return boxes[np.square(overlaps(boxes)).sum(axis=0).argmax()]
