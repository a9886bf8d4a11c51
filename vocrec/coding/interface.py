"""What the stages ask of a coding."""

from typing import Protocol

from vocrec.arrays import FloatArray
from vocrec.coding.codes import Codes
from vocrec.coding.gmm import Mixture
from vocrec.pooling.partition import Partition


class Encoder(Protocol):
    """A frozen dataclass of settings that codes points."""

    def __call__(self, mixture: Mixture, points: FloatArray) -> Codes: ...

    def usual_pairs(self, words: int) -> float:
        """How many pairs a point is likely to get, for forecasts."""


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
