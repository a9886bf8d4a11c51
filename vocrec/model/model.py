"""A trained model, and how it answers."""

import os
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

from vocrec.context.system import Recognised
from vocrec.datasets.map_folder import MapFolder
from vocrec.datasets.pictures import Picture
from vocrec.detection.found import Found
from vocrec.errors import require
from vocrec.features.images import BadImageError
from vocrec.learning.calibration import Predicted
from vocrec.model.graphs import applied, in_order, per_image_inputs, rewritten
from vocrec.model.inputs import AnyImages, OneImage, as_picture, listed
from vocrec.model.prediction import Prediction, boxed, labelled, recognised, require_finite
from vocrec.model.refusal import blaming
from vocrec.parallel import Progress, Workers, no_progress, one_blas_thread, usable_cores
from vocrec.store.memory import MemoryRun
from vocrec.store.nodes import Given, Images, ImageValues, Node, SetNode

#: Images that are scored together, so that large weights are not read again for each.
BATCH = 32
THRESHOLD = 0.5


@runtime_checkable
class _ReadsMaps(Protocol):
    def reading(self, folder: MapFolder) -> Node[Any]: ...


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
    output: SetNode[Predicted | Found | Recognised] = field(repr=False)
    #: Hashes of the training images, which must not count when the model is tested.
    trained_on: frozenset[str] = field(repr=False)
    #: The file that it was read from, for messages.
    path: Path | None = field(default=None, repr=False, compare=False)

    @property
    def fitted(self) -> dict[str, Given[Any]]:
        return {node.role: node for node in in_order(self.output) if isinstance(node, Given)}

    @property
    def task(self) -> str:
        """`detection` if it gives boxes."""
        return "detection" if "detector" in self.settings else "classification"

    @property
    def tasks(self) -> tuple[str, ...]:
        """One that was trained with context does both."""
        return ("classification", "detection") if "context" in self.settings else (self.task,)

    def reading(self, root: str | os.PathLike[str] | None) -> Model:
        """With the folder that has the maps of its images, if it is one that needs them."""
        folder = MapFolder(Path(root).expanduser()) if root else None
        readers = [node for node in in_order(self.output) if isinstance(node, _ReadsMaps)]
        require(folder or not readers, "this model needs the images' masks. Add side.root=DIR.")
        require(readers or not folder, "this model reads no masks, so leave side.root out.")
        if not folder:
            return self
        swaps: dict[object, Any] = {node: node.reading(folder) for node in readers}
        return replace(self, output=rewritten(self.output, (), swaps.get))

    def predict(
        self,
        images: AnyImages,
        *,
        threshold: float | None = None,
        side_root: str | os.PathLike[str] | None = None,
        threads: int | None = None,
        progress: Progress = no_progress,
    ) -> list[Prediction]:
        """One for each image, in order. Folders and globs stand for the images that they hold.

        A detector gives the boxes whose probability is at least `threshold`, or else 0.5. A model
        that was trained with `side=folder` finds the images' maps in `side_root`.
        """
        require(
            threshold is None or self.task == "detection",
            "threshold is for a detector's boxes, and this model classifies. Leave it out.",
        )
        least = THRESHOLD if threshold is None else threshold
        require(0 <= least <= 1, "threshold is a probability, from 0 to 1")
        model = self.reading(side_root)
        entries, needed = listed(images), per_image_inputs(model.output)
        workers = Workers(usable_cores() if threads is None else threads)

        def encode(entry: OneImage) -> _Encoded | str:
            try:
                lookup = ImageValues(MemoryRun(), as_picture(entry))
                with blaming(self.path):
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
                with blaming(self.path):
                    predictions += model._conclude(batch, MemoryRun(workers), least)
        return predictions

    def _conclude(
        self, batch: Sequence[tuple[str, _Encoded | str]], run: MemoryRun, threshold: float
    ) -> Iterator[Prediction]:
        encoded = [each for _, each in batch if isinstance(each, _Encoded)]
        run.held = {(n, each.picture): v for each in encoded for n, v in each.values.items()}
        said = deque(self._said(run, tuple(each.picture for each in encoded), threshold))
        require(len(said) == len(encoded), "it finds no box at all, however unlikely")
        for name, outcome in batch:
            if isinstance(outcome, str):
                yield Prediction(name, error=outcome)
            else:
                yield replace(said.popleft(), image=name, size=outcome.picture.size)

    def _said(self, run: MemoryRun, images: Images, threshold: float) -> Iterator[Prediction]:
        if not images:
            return
        found = run.value(applied(self.output, images))
        require_finite(found)
        if isinstance(found, Found):
            yield from boxed(found, self.classes, threshold)
        elif isinstance(found, Recognised):
            yield from recognised(found, self.classes, threshold)
        else:
            yield from labelled(found, self.classes)


def _name(entry: OneImage, position: int) -> str:
    return os.fspath(entry) if isinstance(entry, str | os.PathLike) else str(position)
