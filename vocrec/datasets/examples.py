"""What every reader makes of its files: examples, in splits."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import compress
from pathlib import Path

import numpy as np

from vocrec.arrays import BoolArray, FloatArray, IntArray
from vocrec.datasets.pictures import ImageFile
from vocrec.errors import count, require, some
from vocrec.evaluation.boxes import clipped
from vocrec.evaluation.detection import Objects

#: An image whose aspect ratio is this close to its annotation's has only been resized.
SHAPE_TOLERANCE = 0.03


@dataclass(frozen=True, slots=True)
class Annotation:
    name: str
    box: tuple[float, ...]  # in the convention of vocrec.evaluation.boxes
    difficult: bool = False
    crowd: bool = False  # a region of many objects; it is also `difficult`


@dataclass(frozen=True, slots=True)
class CocoIds:
    """As a COCO file has them, so that results can be scored against that file."""

    image: object
    categories: Mapping[str, object]  # by name; the images of a file share one


@dataclass(frozen=True, slots=True)
class Example:
    """An image and what is known of it."""

    id: str
    path: Path
    #: 1 for a class that is present and 0 for one that is left open; the others are absent.
    #: None for an image that nobody labelled.
    labels: Mapping[str, int] | None = None
    boxes: tuple[Annotation, ...] | None = None
    size: tuple[int, int] | None = None  # of the image that the boxes were drawn on
    group: str | None = None  # examples of one group stay on one side of a split
    fault: str | None = None  # why its labels cannot be used, as "file: cause"
    lost: str | None = None  # why its image was not found, in the same form
    coco: CocoIds | None = field(default=None, compare=False)

    @classmethod
    def of_class(cls, name: str, path: Path, label: str) -> Example:
        return cls(name, path, {label: 1})

    def with_boxes(self, boxes: Iterable[Annotation], size: tuple[int, int] | None) -> Example:
        """Labelled by its boxes. A class that has only difficult ones is left open."""
        size = size if size and min(size) > 0 else None  # tools write 0 for one that is unknown
        boxes = tuple(boxes)
        labels = {box.name: 0 for box in boxes} | {b.name: 1 for b in boxes if not b.difficult}
        return replace(self, labels=labels, boxes=boxes, size=size)

    def with_fault(self, cause: str) -> Example:
        return replace(self, labels={}, fault=cause)

    def renamed(self, names: Mapping[str, str]) -> Example:
        """With its classes spelt as `names` has them."""
        if all(names[name] == name for name in self.labels or ()):
            return self
        ranked = sorted((self.labels or {}).items(), key=lambda pair: pair[1])
        boxes = self.boxes and tuple(replace(box, name=names[box.name]) for box in self.boxes)
        return replace(self, labels={names[name]: value for name, value in ranked}, boxes=boxes)

    @property
    def present(self) -> list[str]:
        return [name for name, value in (self.labels or {}).items() if value]


#: Splits by name. Each is read when called, so that a run opens only those that it uses.
type Splits = Mapping[str, Callable[[], Sequence[Example]]]


def in_memory(splits: Mapping[str, Sequence[Example]]) -> Splits:
    return {name: partial(tuple, examples) for name, examples in splits.items()}


@dataclass(frozen=True)
class Dataset:
    classes: tuple[str, ...]
    #: One for each way in which the publisher divides the images. Most data sets have one.
    partitions: Sequence[Splits]
    notes: Sequence[str] = ()
    #: If given, the files in them decide the splits, whose examples have no group or COCO ids.
    folders: Sequence[Path] = ()
    withheld: Sequence[str] = ()  # splits whose labels are not read from them


@dataclass(frozen=True, eq=False)
class Split:
    name: str
    classes: tuple[str, ...]
    examples: tuple[Example, ...]
    images: tuple[ImageFile, ...] = ()  # one for each example, once their files have been read

    def __len__(self) -> int:
        return len(self.examples)

    def where(self, keep: Iterable[object], name: str | None = None) -> Split:
        keep = list(keep)
        examples, images = tuple(compress(self.examples, keep)), tuple(compress(self.images, keep))
        return Split(name or self.name, self.classes, examples, images)

    @cached_property
    def ids(self) -> tuple[str, ...]:
        return tuple(example.id for example in self.examples)

    @cached_property
    def index(self) -> dict[str, int]:
        return {name: position for position, name in enumerate(self.ids)}

    @property
    def is_labelled(self) -> bool:
        return any(example.labels is not None for example in self.examples)

    @cached_property
    def is_single_label(self) -> bool:
        """Whether each image is of exactly one class."""
        return all(list((each.labels or {}).values()) == [1] for each in self.examples)

    @cached_property
    def shown(self) -> tuple[str, ...]:
        """The classes that have an example here."""
        present = {name for example in self.examples for name in example.present}
        return tuple(name for name in self.classes if name in present)

    def labels(self, classes: Sequence[str] | None = None) -> IntArray:
        """(images, classes): 1 present, −1 absent, 0 left out of training and scoring."""
        column = {name: position for position, name in enumerate(classes or self.classes)}
        labels = np.full((len(self), len(column)), -1, np.int8)
        for row, example in zip(labels, self.examples, strict=True):
            for name, value in (example.labels or {}).items():
                if name in column:
                    row[column[name]] = value
        return labels

    @property
    def has_boxes(self) -> bool:
        return any(example.boxes is not None for example in self.examples)

    def unboxed(self, classes: Sequence[str]) -> BoolArray:
        """(images, classes): whether the image is said to hold the class, but has no box of it."""
        unboxed, column = self.labels(classes) >= 0, {name: k for k, name in enumerate(classes)}
        for row, example in zip(unboxed, self.examples, strict=True):
            row[[column[box.name] for box in example.boxes or () if box.name in column]] = False
        return unboxed

    @cached_property
    def frames(self) -> IntArray:
        """(images, 2): the sizes that the boxes are for, which a resized image no longer has."""
        sizes = np.array([image.size for image in self.images])
        frames = np.array([e.size or size for e, size in zip(self.examples, sizes, strict=True)])
        slack = abs(frames[:, 0] * sizes[:, 1] - frames[:, 1] * sizes[:, 0])
        is_unlike = slack > SHAPE_TOLERANCE * frames[:, 0] * sizes[:, 1]
        unlike = [e.id for e in compress(self.examples, is_unlike) if e.boxes]
        require(
            not unlike,
            f"{count(len(unlike), 'image')} of another shape than the annotation states, so the "
            f"boxes may not fit: {some(unlike)}\nCorrect or remove the stated width and height.",
        )
        return frames

    def objects(self) -> dict[str, Objects]:
        """As `any_objects`, of a split that must have boxes."""
        require(
            self.has_boxes,
            f"split '{self.name}' has no boxes, which task=detection needs. For your own, use "
            "dataset=voc or dataset=coco.",
        )
        return self.any_objects()

    def any_objects(self) -> dict[str, Objects]:
        """The boxes of each class, in the pixels of their annotations, cut off at their edges."""
        rows: dict[str, list[tuple[float, ...]]] = {name: [] for name in self.classes}
        for image, example in enumerate(self.examples):
            size = example.size or (self.images[image].size if self.images else (np.inf, np.inf))
            for box in example.boxes or ():
                rows[box.name].append((image, box.difficult, box.crowd, *size, *box.box))
        return {name: _objects(np.reshape(found, (-1, 9))) for name, found in rows.items()}

    @cached_property
    def kin(self) -> IntArray:
        """For each example, the first that shares its bytes or its group, even through others."""
        leader = list(range(len(self)))

        def find(position: int) -> int:
            while leader[position] != position:
                leader[position] = leader[leader[position]]
                position = leader[position]
            return position

        first: dict[object, int] = {}
        for position, (example, image) in enumerate(zip(self.examples, self.images, strict=True)):
            for tie in (image.content, ("group", example.group or position)):
                low, high = sorted((find(first.setdefault(tie, position)), find(position)))
                leader[high] = low
        return np.array([find(position) for position in range(len(self))], np.int64)


def _objects(rows: FloatArray) -> Objects:
    images, difficult, crowd = rows[:, :3].T
    boxes = clipped(rows[:, 5:], rows[:, 3:5])
    is_empty = (boxes[:, 2:] <= boxes[:, :2]).any(axis=1)  # nobody can be asked to find these
    return Objects(images.astype(np.intp), boxes, (difficult > 0) | is_empty, crowd > 0)
