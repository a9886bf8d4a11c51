"""A run is a graph of nodes. Each is a frozen dataclass whose fields are its inputs and settings.

A node's value is an array, or a dataclass of arrays, numbers, text and other such dataclasses.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass, fields
from enum import Enum, auto
from typing import Any, ClassVar, Protocol

from vocrec.arrays import Array, FloatArray
from vocrec.datasets.pictures import Picture
from vocrec.learning.latent import Checkpoints
from vocrec.parallel import Progress, Tick, Workers

type Images = tuple[Picture, ...]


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
class Wired:
    """Its fields may hold nodes, views, or tuples of them."""

    @property
    def inputs(self) -> list[Node[Any]]:
        """The nodes that it reads, directly or through views."""
        found = (each for value in defining(self).values() for each in wired(value))
        return [n for each in found for n in ([each] if isinstance(each, Node) else each.inputs)]


def defining(instance: Any, *, addresses: bool = False) -> dict[str, Any]:
    """A dataclass's fields, but for those with `compare=False`, such as where its files lie.

    Only these are followed and keyed. A model file also has the fields that are `addresses`.
    """
    return {
        each.name: getattr(instance, each.name)
        for each in fields(instance)
        if each.compare or (addresses and each.metadata.get("address"))
    }


def wired(value: object) -> tuple[Wired, ...]:
    """The nodes and views that a field holds."""
    items = value if isinstance(value, tuple) else (value,)
    return items if items and isinstance(items[0], Wired) else ()


@dataclass(frozen=True, eq=False)
class View(Wired):
    """A way to read the values of nodes. It has no value or artifact of its own."""


@dataclass(frozen=True, eq=False)
class Node[Value](Wired, ABC):
    stage: ClassVar[str]
    name: ClassVar[str]
    value_type: ClassVar[type]
    #: Raise this when the same settings and inputs come to give another value.
    version: ClassVar[int] = 1


class Lookup(Protocol):
    def __call__[Value](self, node: Node[Value]) -> Value:
        """An input's value: for the image in hand, or as fitted."""


@dataclass(frozen=True, eq=False)
class ImageNode[Value](Node[Value]):
    """A function of one image. Its artifact gathers values for whichever images it has met."""

    storage: ClassVar[Storage] = Storage.ALWAYS

    @abstractmethod
    def compute(self, image: Picture, get: Lookup) -> Value: ...

    @abstractmethod
    def cost(self, image: Picture) -> Cost: ...

    def for_other(self, images: Images) -> ImageNode[Any] | None:
        """What takes its place for these, if it serves only the training images."""
        return None


@dataclass(frozen=True, eq=False)
class SetNode[Value](Node[Value]):
    """One value made from all of `images`, such as their scores."""

    images: Images

    @abstractmethod
    def compute(self, run: Run) -> Value:
        """Its per-image inputs are at hand, for all of `images`, before this is called."""

    @abstractmethod
    def cost(self) -> Cost: ...


@dataclass(frozen=True, eq=False)
class Fit[Value](SetNode[Value]):
    """A value learned from training images. An exported model holds it as a `Given`."""


@dataclass(frozen=True, eq=False)
class Given[Value](Node[Value]):
    """The value of a fit that was made elsewhere."""

    role: str  # the name of that fit
    value: Value


def is_artifact(node: Node[Any]) -> bool:
    return not (isinstance(node, ImageNode) and node.storage is Storage.NEVER)


class Run(Protocol):
    """Serves values to a `SetNode`, from the store or from memory."""

    workers: Workers
    progress: Progress

    def value[Value](self, node: Node[Value]) -> Value:
        """Of a node that is not per image."""

    def values[Value](self, node: ImageNode[Value], images: Images) -> Iterator[Value]: ...

    def each[Value](self, task: Callable[[int, Lookup], Value], images: Images) -> Iterator[Value]:
        """Runs a task on the workers for each position in `images`. Results come in order."""

    def shared_out[Value](
        self, task: Callable[[Run, range, Tick], Value], count: int, memory: float, tick: Tick
    ) -> list[Value]:
        """A task's results for runs of numbers that make up `range(count)`, such as classes.

        On a cluster, each run is for another worker, where the task takes `memory` bytes.
        """

    def checkpoints(self, node: SetNode[Any]) -> Checkpoints:
        """Where the node that is being computed may keep its steps."""

    def columns(
        self, node: ImageNode[Array], images: Images, length: int, title: str
    ) -> Iterator[FloatArray]:
        """The rows that `node` has for the images, as float32, a block of columns at a time.

        If they are never stored, they are all computed first, and held as float16.
        """


class ImageValues:
    """The `Lookup` of one image. It computes each node at most once."""

    def __init__(self, run: Run, image: Picture) -> None:
        self._run, self.image = run, image
        self._values: dict[Node[Any], Any] = {}

    def __call__[Value](self, node: Node[Value]) -> Value:
        if not isinstance(node, ImageNode):
            return self._run.value(node)
        if node not in self._values:
            self._values[node] = self.obtain(node)
        return self._values[node]

    def obtain[Value](self, node: ImageNode[Value]) -> Value:
        return node.compute(self.image, self)
