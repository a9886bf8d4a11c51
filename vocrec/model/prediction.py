"""What a model says of an image."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from vocrec.arrays import FloatArray
from vocrec.context.system import Recognised
from vocrec.detection.found import Found
from vocrec.errors import require
from vocrec.evaluation.detection import by_value
from vocrec.evaluation.precision import ranking
from vocrec.learning.calibration import Predicted, sigmoid


@dataclass(frozen=True)
class Box:
    label: str
    probability: float  # that it frames an object of that class
    box: tuple[float, ...]  # left, top, right and bottom, in pixels of the upright image


@dataclass(frozen=True)
class Prediction:
    """For an image that could not be read, `error` is the cause and the rest is empty.

    A detector alone gives each class the probability and the score of its best box. With context,
    those and the labels are the classifier's.
    """

    image: str = ""  # its path, or its position among those given
    size: tuple[int, int] | None = None  # its width and height, upright
    labels: tuple[str, ...] = ()  # the classes that are found, the likeliest first
    probabilities: Mapping[str, float] = field(default_factory=dict)
    scores: Mapping[str, float] = field(default_factory=dict)
    error: str | None = None
    boxes: tuple[Box, ...] | None = None  # a detector's, the likeliest first

    @property
    def label(self) -> str | None:
        """The likeliest class, even if it is too unlikely to be among `labels`."""
        return max(self.probabilities, key=self.probabilities.__getitem__, default=None)


def labelled(found: Predicted, classes: Sequence[str]) -> Iterator[Prediction]:
    for scores, probabilities, present in zip(*vars(found).values(), strict=True):
        ranked = ranking(probabilities)
        yield Prediction(
            labels=tuple(classes[column] for column in ranked[present[ranked]]),
            probabilities=dict(zip(classes, probabilities.tolist(), strict=True)),
            scores=dict(zip(classes, scores.tolist(), strict=True)),
        )


def boxed(found: Found, classes: Sequence[str], threshold: float) -> Iterator[Prediction]:
    """Every image of `found` has some box, and the first ranking is in log-odds."""
    for places in by_value(found.images).values():
        own = found[places[ranking(found.scores[places, 0])]]
        probabilities, (present, best) = sigmoid(own.scores[:, 0]), np.unique(own.classes, True)
        names, likely = [classes[column] for column in present.tolist()], probabilities >= threshold
        columns = own.classes[likely], probabilities[likely].tolist(), own.boxes[likely].tolist()
        boxes = tuple(Box(classes[k], p, tuple(box)) for k, p, box in zip(*columns, strict=True))
        yield Prediction(
            labels=tuple(dict.fromkeys(box.label for box in boxes)),
            probabilities=dict(zip(names, probabilities[best].tolist(), strict=True)),
            scores=dict(zip(names, own.scores[best, 0].tolist(), strict=True)),
            boxes=boxes,
        )


def recognised(said: Recognised, classes: Sequence[str], threshold: float) -> Iterator[Prediction]:
    both = zip(
        labelled(said.predicted, classes), boxed(said.found, classes, threshold), strict=True
    )
    return (replace(classified, boxes=detected.boxes) for classified, detected in both)


def require_finite(*said: FloatArray | Predicted | Found | Recognised) -> None:
    for each in said:
        match each:
            case Recognised():
                require_finite(each.predicted, each.found)
            case Predicted():
                require_finite(each.scores, each.probabilities)
            case Found():
                require_finite(each.scores[:, 0], each.boxes)
            case _:
                require(np.isfinite(each).all(), "its weights give NaN or infinity")
