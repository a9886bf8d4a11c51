"""What the stages ask of a detector that works on coded points."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, TypeVar

from vocrec.arrays import FloatArray
from vocrec.detection.corpus import Corpus
from vocrec.detection.found import Found
from vocrec.detection.scene import Scene
from vocrec.detection.selective import SelectiveSearch
from vocrec.errors import require
from vocrec.evaluation.detection import MIN_OVERLAP
from vocrec.units import setting_bytes

Fitted = TypeVar("Fitted")
MOST_WINDOWS = 1000


@dataclass(frozen=True)
class CrossFitted(Generic[Fitted]):
    whole: Fitted
    without: Mapping[int, Fitted]  # for each fold: trained without its images

    def __getitem__(self, fold: int | None) -> Fitted:
        return self.whole if fold is None else self.without[fold]


@dataclass(frozen=True)
class Detector(ABC):
    pitch: int = 6  # the side of the lattice's tiles, in pixels
    c: float = 2.0
    rounds: int = 3  # of hard-negative mining
    negative_overlap: float = 0.4  # a window is a negative if it overlaps each object less
    detections: int = 10  # the most for one class in one image
    max_overlap: float = 0.3  # between two of those
    size_weight: float = 0.1  # of the log-density of a box's size, in its score
    folds: int = 3
    memory: str = "2GB"  # for training examples

    #: The class of what `fit` makes: a dataclass of arrays.
    fitted_type: ClassVar[type]
    #: The names of any further columns of `Found.scores`.
    other_rankings: ClassVar[tuple[str, ...]] = ()

    def __post_init__(self) -> None:
        require(self.pitch >= 2, "pitch must be at least 2")
        require(0 < self.c < math.inf, "c must be positive")
        require(self.rounds >= 0, "rounds must not be negative")
        require(
            0 < self.negative_overlap <= MIN_OVERLAP,
            f"negative_overlap must be above 0 and at most {MIN_OVERLAP}",
        )
        require(
            1 <= self.detections <= MOST_WINDOWS, f"detections must be from 1 to {MOST_WINDOWS:,}"
        )
        require(0 <= self.max_overlap < 1, "max_overlap must be at least 0 and below 1")
        require(0 <= self.size_weight < math.inf, "size_weight must not be negative")
        require(self.folds >= 2, "folds must be at least 2")
        setting_bytes("memory", self.memory)

    @property
    def budget(self) -> float:
        return setting_bytes("memory", self.memory)

    @property
    def proposer(self) -> SelectiveSearch | None:
        """What gives each scene its `proposals`."""
        return None

    @abstractmethod
    def fit(self, corpus: Corpus) -> CrossFitted[Any]: ...

    @abstractmethod
    def maps(self, fitted: Any, scene: Scene) -> FloatArray:
        """(rows, columns, classes): how much each tile speaks for each class."""

    @abstractmethod
    def find(self, fitted: Any, scene: Scene, maps: FloatArray) -> Found:
        """It gives every class at least one box."""

    @abstractmethod
    def vector_length(self, words: int, length: int) -> int:
        """Of a window, for forecasts. A word has `length` values in all channels."""

    @abstractmethod
    def operations(self, pairs: float, words: int, length: int, classes: int) -> float:
        """Of arithmetic in `detect`, for forecasts."""

    def detect(self, fitted: Any, scene: Scene) -> Found:
        return self.find(fitted, scene, self.maps(fitted, scene))

    def held_out(self, fitted: CrossFitted[Any], corpus: Corpus) -> Found:
        """What is found in each original training image by the model that has not seen it."""

        def detect(image: int, scene: Scene) -> Found:
            return self.detect(fitted[corpus.folds[image]], scene)

        return Found.joined(corpus.each("held-out detections", detect, range(corpus.originals)))
