"""A run is a graph of nodes. Each is a frozen dataclass whose fields are its inputs and settings.

A node's value is an array, or a dataclass of arrays, numbers and other such dataclasses.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass, fields
from enum import Enum, auto
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Protocol, TypeAlias, TypeVar

from vocrec.datasets.image_files import ImageFile

if TYPE_CHECKING:
    from vocrec.store.runner import Runner

Value = TypeVar("Value")
Images: TypeAlias = tuple[ImageFile, ...]


@dataclass(frozen=True)
class Cost:
    """A rough forecast: bytes written, bytes held, and seconds on one recent core."""

    disk: float = 0
    memory: float = 0
    seconds: float = 0


#: Floating-point operations a second that forecasts assume of a matrix product.
FLOPS = 1.5e11


class Storage(Enum):
    ALWAYS = auto()
    WITHIN_BUDGET = auto()  # otherwise recomputed wherever it is needed
    NEVER = auto()


@dataclass(frozen=True, eq=False)
class Node(ABC, Generic[Value]):
    stage: ClassVar[str]
    name: ClassVar[str]
    value_type: ClassVar[type]
    #: Raise this when the same settings and inputs come to give another value.
    version: ClassVar[int] = 1

    @property
    def inputs(self) -> list["Node[Any]"]:
        values = (getattr(self, field.name) for field in fields(self))
        return [value for value in values if isinstance(value, Node)]


class Lookup(Protocol):
    def __call__(self, node: Node[Value]) -> Value:
        """An input's value: for the image in hand, or as fitted."""


@dataclass(frozen=True, eq=False)
class ImageNode(Node[Value]):
    """A function of one image. Its artifact gathers values for whichever images it has met."""

    storage: ClassVar[Storage] = Storage.ALWAYS

    @abstractmethod
    def compute(self, image: ImageFile, get: Lookup) -> Value: ...

    @abstractmethod
    def cost(self, image: ImageFile) -> Cost: ...


@dataclass(frozen=True, eq=False)
class SetNode(Node[Value]):
    """One value made from all of `images`, such as a fitted model."""

    images: Images

    @abstractmethod
    def compute(self, run: "Runner") -> Value:
        """Its per-image inputs are stored, for all of `images`, before this is called."""

    @abstractmethod
    def cost(self) -> Cost: ...
