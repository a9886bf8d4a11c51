"""EMAS as the first stage of a detector, beyond the thesis.

Its maps give candidates. A second SVM for each class scores them by their normalised vectors on a
grid (Cinbis et al. 2013), and the best are moved by box regression and scored again. The final
score also weighs EMAS's own, which knows no layout but more detail, and the size of the box. A box
that survives suppression becomes the mean of the good ones that agree with it.
"""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from vocrec.arrays import FloatArray, IntArray
from vocrec.detection.candidates import candidates, distinct
from vocrec.detection.corpus import Corpus
from vocrec.detection.emas import Emas
from vocrec.detection.filters import Filters
from vocrec.detection.found import Found, leaders
from vocrec.detection.interface import CrossFitted
from vocrec.detection.point_detector import PointDetector
from vocrec.detection.regression import fit_moves
from vocrec.detection.scene import Scene
from vocrec.detection.search import Search
from vocrec.detection.selective import SelectiveSearch
from vocrec.detection.sliding import Shapes
from vocrec.detection.training import Training
from vocrec.detection.windows import Grid, Windows
from vocrec.errors import require
from vocrec.evaluation.boxes import moved

MOST_CANDIDATES, MOST_CUTS = 100_000, 8
#: The share of the candidates that are moved and scored again.
MOVED_SHARE = 0.2
#: The share of EMAS's own score in the final one.
FIRST_SHARE = 0.2
#: A class's finalists are so many of its best boxes, and any others that score above the floor.
LEAST_FINALISTS, FLOOR = 30, -1.05


@dataclass(frozen=True)
class Rescorer:
    search: Search
    shapes: Shapes
    filters: Filters  # one for each class, and then the four of a move


@dataclass(frozen=True)
class RescoredEmas(PointDetector):
    c: float = 10.0
    rounds: int = 2
    size_weight: float = 0.04
    detections: int = 100
    candidates: int = 1500
    selective_search: bool = False  # adds as many again
    cuts: int = 6  # the grid's rows and columns
    margin: float = 0.15  # of the grid, beyond each side of the window
    dimensions: tuple[int, ...] = (32, 16)  # the leading ones, of each feature in turn
    memory: str = "4GB"

    fitted_type = Rescorer

    def __post_init__(self) -> None:
        super().__post_init__()
        require(
            1 <= self.candidates <= MOST_CANDIDATES,
            f"candidates must be from 1 to {MOST_CANDIDATES:,}",
        )
        require(0 <= self.cuts <= MOST_CUTS, f"cuts must be from 0 to {MOST_CUTS}")
        require(0 <= self.margin <= 1, "margin must be from 0 to 1")
        require(
            self.cuts or self.margin == RescoredEmas.margin,
            "margin has no effect when cuts is 0. Leave it out.",
        )
        require(min(self.dimensions, default=0) >= 1, "dimensions must list positive numbers")

    @property
    def proposer(self) -> SelectiveSearch | None:
        return SelectiveSearch(self.candidates) if self.selective_search else None

    def fit(self, corpus: Corpus[Scene]) -> CrossFitted[Rescorer]:
        first = Emas(
            pitch=self.pitch,
            c=self.c,
            rounds=min(self.rounds, 1),
            negative_overlap=self.negative_overlap,
            memory=self.memory,
            windows=10,
        )
        searches, moves = first.fit(corpus), fit_moves(corpus, self._windows, self.budget)
        training = Training(corpus, self._windows, self)

        def rescorer(filters: Filters, fold: int | None = None) -> Rescorer:
            shapes = Shapes.of(corpus.usual(without=fold).objects.boxes / self.pitch)
            return Rescorer(searches[fold], shapes, filters + moves[fold])

        def propose(latest: Rescorer, scene: Scene) -> tuple[FloatArray, FloatArray]:
            return self._scored(latest, scene, self.maps(latest, scene))

        training.mine_all("rescorer", lambda filters: partial(propose, rescorer(filters)))
        without = {f: rescorer(each, f) for f, each in training.held_out_filters().items()}
        return CrossFitted(rescorer(training.filters()), without)

    def maps(self, fitted: Rescorer, scene: Scene) -> FloatArray:
        return fitted.search.maps(scene)

    def find(self, fitted: Rescorer, scene: Scene, maps: FloatArray) -> Found:
        (boxes,), scores = self._scored(fitted, scene, maps)
        scores = scores + self.size_weight * fitted.search.sizes(boxes) / (1 - FIRST_SHARE)
        finalists = np.clip((scores > FLOOR).sum(axis=1), LEAST_FINALISTS, 10 * self.detections)
        places = leaders(scores, int(finalists.max()))
        boxes, second = boxes[places], np.take_along_axis(scores, places, axis=1)
        final = (np.arange(places.shape[1]) < finalists[:, None]).nonzero()
        first = Windows(scene, boxes[final]).own_scores(fitted.search.filters, final[0])
        scores = np.full(places.shape, -np.inf, np.float32)
        scores[final] = FIRST_SHARE * first + (1 - FIRST_SHARE) * second[final]
        return Found.voted(boxes, scores[..., None], self.detections, self.max_overlap)

    def vector_length(self, words: int, length: int) -> int:
        return words * min(length, 2 * sum(self.dimensions)) * len(Grid(self.cuts))

    def operations(self, pairs: float, words: int, length: int, classes: int) -> float:
        first = Emas().operations(pairs, words, length, classes)
        return first + self.candidates * self.vector_length(words, length) * (2 * classes + 80)

    def _windows(self, scene: Scene, boxes: FloatArray) -> Windows:
        return Windows(scene.leading(self.dimensions), boxes, Grid(self.cuts, self.margin))

    def _scored(
        self, fitted: Rescorer, scene: Scene, maps: FloatArray
    ) -> tuple[FloatArray, FloatArray]:
        """Boxes (1, n, 4) and their scores (classes, n)."""
        boxes = candidates(scene, maps, fitted.shapes, self.candidates)
        windows = self._windows(scene, boxes)
        scores, moves = np.split(windows.scores(fitted.filters).T, [-4])
        best = _in_turn(scores, int(MOVED_SHARE * self.candidates))
        others = distinct(scene, scene.lines(moved(boxes[best], moves.T[best])))
        more = replace(windows, boxes=others).scores(fitted.filters).T[:-4]
        return np.vstack([boxes, others])[None], np.hstack([scores, more])


def _in_turn(scores: FloatArray, most: int) -> IntArray:
    """The places of good boxes. Each class's best comes before any class's second best."""
    places = leaders(scores, most).T.ravel()
    return places[np.sort(np.unique(places, return_index=True)[1])[:most]]
