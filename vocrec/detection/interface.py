"""What the stages ask of a detector. A scene is an image in the form that the detector reads."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Self

from vocrec.arrays import ByteArray, FloatArray
from vocrec.detection.corpus import Corpus
from vocrec.detection.found import Found
from vocrec.errors import require
from vocrec.evaluation.detection import MIN_OVERLAP
from vocrec.units import setting_bytes

MOST_WINDOWS = 1000


@dataclass(frozen=True)
class CrossFitted[Fitted]:
    whole: Fitted
    without: Mapping[int, Fitted]  # for each fold: trained without its images

    def __getitem__(self, fold: int | None) -> Fitted:
        return self.whole if fold is None else self.without[fold]


@dataclass(frozen=True)
class Detector(ABC):
    c: float = 2.0
    rounds: int = 3  # of hard-negative mining
    negative_overlap: float = 0.4  # a window is a negative if it overlaps each object less
    detections: int = 10  # the most for one class in one image
    max_overlap: float = 0.3  # between two of those
    folds: int = 3
    memory: str = "2GB"  # for training examples

    #: The class of what `fit` makes: a dataclass of arrays.
    fitted_type: ClassVar[type]
    #: The names of any further columns of `Found.scores`.
    other_rankings: ClassVar[tuple[str, ...]] = ()

    def __post_init__(self) -> None:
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
        require(self.folds >= 2, "folds must be at least 2")
        setting_bytes("memory", self.memory)

    @property
    def budget(self) -> float:
        return setting_bytes("memory", self.memory)

    @abstractmethod
    def fit(self, corpus: Corpus[Any]) -> CrossFitted[Any]: ...

    @abstractmethod
    def detect(self, fitted: Any, scene: Any) -> Found:
        """It gives every class at least one box."""

    def suited_to(self, objects: Mapping[str, FloatArray]) -> Self:
        """With whatever it chooses by each class's training boxes, in the scenes' pixels."""
        return self

    def remarks(self, objects: Mapping[str, FloatArray]) -> list[str]:
        """What users should know of how it will fare with those."""
        return []

    def pictures(self, fitted: Any) -> Iterable[ByteArray]:
        """Of each class's model, if it is one that can be looked at."""
        return ()

    def held_out(self, fitted: CrossFitted[Any], corpus: Corpus[Any]) -> Found:
        """What is found in each original training image by the model that has not seen it."""

        def detect(image: int, scene: object) -> Found:
            return self.detect(fitted[corpus.folds[image]], scene)

        return Found.joined(corpus.each("held-out detections", detect, range(corpus.originals)))
