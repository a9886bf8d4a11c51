"""The appearance detector of Chen 2013, section 4.4.1: linear SVMs on bags of words in windows.

It complements the part model, which knows shape, where objects have none that is fixed.
"""

from dataclasses import dataclass
from functools import cache, partial

import numpy as np

from vocrec.arrays import FloatArray
from vocrec.detection.candidates import distinct
from vocrec.detection.corpus import Corpus
from vocrec.detection.filters import Filters
from vocrec.detection.found import Found
from vocrec.detection.histograms import BANDS, MAP, Histograms
from vocrec.detection.interface import CrossFitted
from vocrec.detection.point_detector import PointDetector
from vocrec.detection.scene import Scene
from vocrec.detection.sizes import Sizes
from vocrec.detection.training import Training
from vocrec.errors import require
from vocrec.evaluation.boxes import around

MOST_WINDOWS = 100_000
#: A window's size, as a share of the image's, and the most that one side exceeds the other by.
SCALES, MOST_ASPECT = (0.12, 1.1), 3.0
#: Of each class, among which the boxes are chosen.
FINALISTS = 128


@dataclass(frozen=True)
class AppearanceModel:
    filters: Filters
    sizes: Sizes


@dataclass(frozen=True)
class Appearance(PointDetector):
    c: float = 5.0
    rounds: int = 1
    pitch: int = 10
    size_weight: float = 0.04
    windows: int = 4000
    word_shares: tuple[float, ...] = (1.0, 0.5)  # of gmm.size, for each feature. The last repeats

    fitted_type = AppearanceModel
    maps_tiles = False

    def __post_init__(self) -> None:
        super().__post_init__()
        require(1 <= self.windows <= MOST_WINDOWS, f"windows must be from 1 to {MOST_WINDOWS:,}")
        require(
            self.word_shares and all(0 < share <= 1 for share in self.word_shares),
            "word_shares must list numbers above 0 and up to 1",
        )

    def words(self, size: int, feature: int) -> int:
        return max(1, round(size * self.word_shares[: feature + 1][-1]))

    def fit(self, corpus: Corpus[Scene]) -> CrossFitted[AppearanceModel]:
        def propose(filters: Filters, scene: Scene) -> tuple[FloatArray, FloatArray]:
            boxes = self._boxes(scene)
            return boxes[None], Histograms(scene, boxes).scores(filters).T

        def model(filters: Filters, fold: int | None = None) -> AppearanceModel:
            return AppearanceModel(filters, Sizes.fit(corpus.usual(without=fold)))

        training = Training(corpus, Histograms, self)
        training.mine_all("appearance", lambda filters: partial(propose, filters))
        without = {fold: model(each, fold) for fold, each in training.held_out_filters().items()}
        return CrossFitted(model(training.filters()), without)

    def maps(self, fitted: AppearanceModel, scene: Scene) -> FloatArray:
        return Histograms(scene, self._boxes(scene)).scores(fitted.filters)

    def find(self, fitted: AppearanceModel, scene: Scene, maps: FloatArray) -> Found:
        boxes = self._boxes(scene)
        scores = maps.T + self.size_weight * fitted.sizes(boxes)
        finalists = min(max(FINALISTS, self.detections), len(boxes))
        places = np.sort(np.argpartition(scores, -finalists)[:, -finalists:])
        best = np.take_along_axis(scores, places, axis=1)[..., None]
        return Found.voted(boxes[places], best, self.detections, self.max_overlap)

    def vector_length(self, words: int, length: int) -> int:
        return BANDS * MAP.growth * sum(self.words(words, feature) for feature in range(length))

    def operations(self, pairs: float, words: int, length: int, classes: int) -> float:
        return self.windows * self.vector_length(words, length) * (10 + classes)

    def _boxes(self, scene: Scene) -> FloatArray:
        """Those that fall on the same lines of the lattice count once."""
        return distinct(scene, scene.lines(_windows(self.windows) * np.tile(scene.size, 2)))


@cache
def _windows(count: int) -> FloatArray:
    """In an image of side 1, which the first fills. Objects often touch its edges, as many do."""
    rng, (least, most) = np.random.default_rng(0), np.log(SCALES)
    scales = np.exp(rng.uniform(least, most, (count, 1)))
    stretches = MOST_ASPECT ** (rng.triangular(-1, 0, 1, (count, 1)) * [0.5, -0.5])
    sides = np.minimum(scales * stretches, 1)
    boxes = around(rng.uniform(0.4 * sides, 1 - 0.4 * sides), sides).clip(0, 1)
    boxes[0] = 0, 0, 1, 1
    return boxes
