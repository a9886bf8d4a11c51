"""What every feature makes of an image."""

from dataclasses import dataclass
from typing import ClassVar, Protocol, runtime_checkable

from vocrec.arrays import Array, ByteArray, FloatArray


@dataclass(frozen=True)
class Points:
    positions: FloatArray  # (points, 2): x and y, with the top left pixel's centre at (0, 0)
    descriptors: Array  # (points, dimensions)
    size: tuple[int, int]  # the image's width and height

    def __len__(self) -> int:
        return len(self.descriptors)


@dataclass(frozen=True)
class Tokens(Points):
    """What a network says of an image's patches."""

    whole: Array  # (dimensions,): and of all of it, which is its class token


class Feature(Protocol):
    """A frozen dataclass of settings that describes images."""

    mode: ClassVar[str]  # the Pillow mode that it wants images in

    @property
    def dimensions(self) -> int: ...

    def __call__(self, image: ByteArray) -> Points: ...

    def most_points(self, width: int, height: int) -> int: ...


@runtime_checkable
class LearnedFeature(Feature, Protocol):
    """A network. It is far too slow to run twice on an image."""

    @property
    def side(self) -> int:
        """The longer one, of an image as the network sees it."""

    def __call__(self, image: ByteArray) -> Tokens: ...

    def operations(self, points: int) -> float:
        """Of arithmetic, for forecasts."""

    def at(self, address: str) -> LearnedFeature:
        """The same network, to be found elsewhere."""
