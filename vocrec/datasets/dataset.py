"""What the stages ask of a data set."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from vocrec.arrays import IntArray
from vocrec.errors import require
from vocrec.evaluation.detection import Objects
from vocrec.evaluation.result import AP_RULES


@dataclass(frozen=True)
class Split:
    name: str
    ids: tuple[str, ...]

    @cached_property
    def index(self) -> dict[str, int]:
        return {name: position for position, name in enumerate(self.ids)}


class Dataset(ABC):
    """Labelled images. Each part is read when asked for, so scoring results needs no image."""

    @property
    @abstractmethod
    def classes(self) -> tuple[str, ...]: ...

    @abstractmethod
    def split(self, name: str) -> Split: ...

    @abstractmethod
    def images(self, split: Split) -> list[Path]: ...

    @abstractmethod
    def labels(self, split: Split) -> IntArray:
        """(images, classes): 1 present, −1 absent, 0 left out of training and scoring."""

    @abstractmethod
    def objects(self, split: Split) -> dict[str, Objects]:
        """The boxes of each class."""


@dataclass(frozen=True)
class Source(ABC):
    """The `dataset` settings: where a data set is, and the protocol to follow on it."""

    train: str = "trainval"
    test: str = "test"
    ap: str = "11point"

    def __post_init__(self) -> None:
        require(self.ap in AP_RULES, f"ap must be {' or '.join(AP_RULES)}, not '{self.ap}'")

    @abstractmethod
    def open(self, workdir: Path) -> Dataset:
        """A source that makes its own files puts them in `workdir`."""
