"""A trained model, and what it says of an image."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from vocrec.datasets.pictures import Picture
from vocrec.features.images import BadImageError
from vocrec.learning.calibration import Predicted
from vocrec.model.graphs import applied, in_order, per_image_inputs
from vocrec.model.inputs import AnyImages, OneImage, as_picture, listed
from vocrec.parallel import Progress, Workers, no_progress, one_blas_thread, usable_cores
from vocrec.store.memory import MemoryRun
from vocrec.store.nodes import Given, ImageValues, Node, SetNode

#: Images that are scored together, so that large weights are not read again for each.
BATCH = 32


@dataclass(frozen=True)
class Prediction:
    """For an image that could not be read, `error` is the cause and the rest is empty."""

    image: str  # its path, or its position among those given
    size: tuple[int, int] | None = None  # its width and height, upright
    labels: tuple[str, ...] = ()  # the classes that are found, the likeliest first
    probabilities: Mapping[str, float] = field(default_factory=dict)
    scores: Mapping[str, float] = field(default_factory=dict)
    error: str | None = None

    @property
    def label(self) -> str | None:
        """The likeliest class, even if it is too unlikely to be among `labels`."""
        return max(self.probabilities, key=self.probabilities.__getitem__, default=None)


@dataclass(frozen=True)
class _Encoded:
    picture: Picture
    values: dict[Node[Any], Any]


@dataclass(frozen=True)
class Model:
    classes: tuple[str, ...]
    #: The methods that made it, by their sections in the config.
    settings: Mapping[str, Any] = field(repr=False)
    #: The run's own graph, detached from its images.
    output: SetNode[Predicted] = field(repr=False)
    #: Hashes of the training images, which must not count when the model is tested.
    trained_on: frozenset[str] = field(repr=False)

    @property
    def fitted(self) -> dict[str, Given[Any]]:
        return {node.role: node for node in in_order(self.output) if isinstance(node, Given)}

    def predict(
        self, images: AnyImages, *, threads: int | None = None, progress: Progress = no_progress
    ) -> list[Prediction]:
        """One for each image, in order. Folders and globs stand for the images that they hold."""
        entries, needed = listed(images), per_image_inputs(self.output)
        workers = Workers(usable_cores() if threads is None else threads)

        def encode(entry: OneImage) -> _Encoded | str:
            try:
                lookup = ImageValues(MemoryRun(), as_picture(entry))
                return _Encoded(lookup.image, {node: lookup(node) for node in needed})
            except BadImageError as error:
                return str(error)
            finally:
                tick()

        predictions: list[Prediction] = []
        with one_blas_thread(), progress("predict", len(entries), "image") as tick:
            names = (_name(entry, position) for position, entry in enumerate(entries))
            outcomes = zip(names, workers.map(encode, entries), strict=True)
            while batch := list(islice(outcomes, BATCH)):
                predictions += self._conclude(batch, MemoryRun(workers))
        return predictions

    def _conclude(
        self, batch: Sequence[tuple[str, _Encoded | str]], run: MemoryRun
    ) -> Iterator[Prediction]:
        encoded = [each for _, each in batch if isinstance(each, _Encoded)]
        run.held = {(n, each.picture): v for each in encoded for n, v in each.values.items()}
        found = run.value(applied(self.output, tuple(each.picture for each in encoded)))
        rows = zip(found.scores, found.probabilities, found.present, strict=True)
        for name, outcome in batch:
            if isinstance(outcome, str):
                yield Prediction(name, error=outcome)
                continue
            scores, probabilities, present = next(rows)
            ranked = (-probabilities).argsort(kind="stable")
            yield Prediction(
                name,
                outcome.picture.size,
                tuple(self.classes[column] for column in ranked[present[ranked]]),
                dict(zip(self.classes, probabilities.tolist(), strict=True)),
                dict(zip(self.classes, scores.tolist(), strict=True)),
            )


def _name(entry: OneImage, position: int) -> str:
    return os.fspath(entry) if isinstance(entry, str | os.PathLike) else str(position)
