"""What the stages ask of a vocabulary and of a coding."""

from abc import ABC, abstractmethod
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

from vocrec.arrays import FloatArray
from vocrec.coding.codes import MOST_WORDS, Codes, Workload
from vocrec.coding.gmm import Mixture
from vocrec.errors import require
from vocrec.parallel import Tick, Workers
from vocrec.pooling.partition import Partition


@dataclass(frozen=True)
class Clustering(ABC):
    """Settings that fit a vocabulary of `size` words, in at most `iterations` steps."""

    size: int = 256
    iterations: int = 30

    def __post_init__(self) -> None:
        require(1 <= self.size <= MOST_WORDS, f"size must be from 1 to {MOST_WORDS:,}")
        require(self.iterations >= 0, "iterations must not be negative")

    @abstractmethod
    def fit(self, points: FloatArray, *, seed: int, workers: Workers, tick: Tick) -> Mixture: ...

    @abstractmethod
    def operations(self, dimensions: int) -> float:
        """Of arithmetic, for one point in one iteration, for forecasts."""


class Encoder(Hashable, Protocol):
    """A frozen dataclass of settings that codes points."""

    def encode(self, mixture: Mixture, points: FloatArray) -> Codes: ...

    def workload(self, words: int, dimensions: int) -> Workload:
        """It is asked before any work, and so refuses a vocabulary that it cannot use."""


class Coding(Protocol):
    """A frozen dataclass of settings that pools coded points."""

    def encoder(self) -> Encoder:
        """Codings whose encoders are equal share the stored codes."""

    def word_length(self, dimensions: int) -> int:
        """How many values each word adds to a cell's vector."""

    def __call__(
        self, mixture: Mixture, points: FloatArray, codes: Codes, partition: Partition
    ) -> FloatArray:
        """Returns (cells, words, word_length), not yet normalised."""


def own_words(coding: object) -> int | None:
    """How many a coding wants in a k-means of its own, so that it can be fused with any other."""
    return getattr(coding, "words", None)


@runtime_checkable
class Pointwise(Protocol):
    """A coding whose vector is a sum over points, as in `vocrec.detection.scene`."""

    def pointwise_dimensions(self, dimensions: int) -> int:
        """How many of the points' dimensions it describes."""
