"""Carries out a plan, and serves stored values to the nodes."""

import time
from collections import defaultdict
from collections.abc import Callable, Container, Iterator, Sequence
from itertools import groupby
from typing import Any

import numpy as np

from vocrec.arrays import Array, FloatArray, spans
from vocrec.datasets.pictures import Picture, naming
from vocrec.errors import bullets, count, require
from vocrec.features.images import BadImageError
from vocrec.parallel import Progress, Tick, Workers
from vocrec.store.checkpoints import StoredCheckpoints
from vocrec.store.nodes import Given, ImageNode, Images, ImageValues, Lookup, Node, SetNode, Storage
from vocrec.store.plan import IMAGES_PER_SHARD, Goal, Plan
from vocrec.store.reading import Reader, column_blocks, column_spans, held_blocks
from vocrec.store.store import Store


class Runner:
    def __init__(self, store: Store, workers: Workers, progress: Progress) -> None:
        self.store, self.workers, self.progress = store, workers, progress
        self._values: dict[Node[Any], Any] = {}

    def execute(self, plan: Plan) -> None:
        for (images, _), goals in groupby(plan.goals, _pass):
            nodes: list[Any] = [goal.node for goal in goals]
            for node in nodes:
                self.store[node].refresh()  # a concurrent run may have built some of it
            if isinstance(nodes[0], SetNode):
                self._build_set(nodes[0])
            else:
                self._build_images(nodes, images, plan.stored)
        for step in plan.steps:
            self.store[step.node].mark_used()

    def value[Value](self, node: Node[Value]) -> Value:
        if isinstance(node, Given):
            return node.value
        if node not in self._values:
            artifact = self.store[node]
            (item,) = artifact.index
            with Reader() as reader:
                # Threads that read it at the same moment must still share one.
                self._values.setdefault(node, reader.read(artifact, item, node.value_type))
        return self._values[node]

    def values[Value](self, node: ImageNode[Value], images: Images) -> Iterator[Value]:
        for span in spans(len(images), IMAGES_PER_SHARD):
            with Reader() as reader:
                for image in images[span]:
                    yield reader.read(self.store[node], image.digest, node.value_type)

    def each[Value](self, task: Callable[[int, Lookup], Value], images: Images) -> Iterator[Value]:
        def visit(place: int) -> Value:
            with Reader() as reader, naming(images[place]):
                return task(place, _StoredValues(self, reader, images[place]))

        return self.workers.map(visit, range(len(images)))

    def checkpoints(self, node: SetNode[Any]) -> StoredCheckpoints:
        return StoredCheckpoints(self.store[node])

    def columns(
        self, node: ImageNode[Array], images: Images, length: int, title: str
    ) -> Iterator[FloatArray]:
        if node.storage is Storage.NEVER:
            blocks = held_blocks(self._rows(node, images, length), self.workers)
        else:
            blocks = column_blocks(self.store[node], images, length, self.workers)
        with self.progress(title, len(column_spans(len(images), length)), "block") as tick:
            for block in blocks:
                yield block
                tick()

    def _rows(self, node: ImageNode[Array], images: Images, length: int) -> Array:
        rows = np.empty((len(images), length), np.float16)

        def fill(span: slice) -> None:
            with Reader() as reader:
                for row, image in zip(rows[span], images[span], strict=True):
                    with naming(image):
                        row[:] = _StoredValues(self, reader, image)(node)
                    tick()

        with self.progress(node.stage, len(images), "image") as tick:
            self.workers.run(fill, spans(len(images), IMAGES_PER_SHARD))
        return rows

    def _build_set(self, node: SetNode[Any]) -> None:
        if not self.store.has(node):
            start = time.perf_counter()
            self.store[node].add_whole(node.compute(self))
            self.store[node].record(1, time.perf_counter() - start, self.workers.threads)
            self.checkpoints(node).clear()

    def _build_images(
        self, nodes: Sequence[ImageNode[Any]], images: Images, stored: set[Node[Any]]
    ) -> None:
        """Carries on past unreadable images, so that all are named and all else is kept."""
        missing = tuple(
            dict.fromkeys(i for node in nodes for i in self.store.missing(node, images))
        )
        if not missing:
            return
        problems: list[str] = []
        built: dict[Node[Any], list[float]] = defaultdict(list)
        start = time.perf_counter()
        with self.progress(nodes[0].stage, len(missing), "image") as tick:
            for shard_built, shard_problems in self.workers.map(
                lambda span: self._build_shard(nodes, missing[span], stored, tick),
                spans(len(missing), IMAGES_PER_SHARD),
            ):
                for each, seconds in shard_built.items():
                    built[each] += seconds
                problems += shard_problems
        elapsed, total = time.perf_counter() - start, sum(map(sum, built.values()))
        for each, seconds in built.items():  # each has its share of the pass
            share = sum(seconds) / total
            self.store[each].record(len(seconds), share * elapsed, self.workers.threads)
        require(
            not problems,
            f"{count(len(problems), 'image')} could not be read:\n{bullets(problems)}\n"
            "Run again when that is put right. Finished work is kept.",
        )

    def _build_shard(
        self, nodes: Sequence[ImageNode[Any]], images: Images, stored: set[Node[Any]], tick: Tick
    ) -> tuple[dict[Node[Any], list[float]], list[str]]:
        """Writes a shard for each node, and for each stored input computed on the way.

        Returns the seconds that each of their values took, and the images that failed.
        """
        shards: dict[Node[Any], dict[str, Any]] = defaultdict(dict)
        seconds: dict[Node[Any], list[float]] = defaultdict(list)
        problems = []
        with Reader() as reader:
            for image in images:
                lookup = _StoredValues(self, reader, image, stored)
                try:
                    for node in nodes:
                        lookup(node)
                except BadImageError as error:
                    problems.append(f"{image}: {error}")
                for each, spent in lookup.computed.items():
                    shards[each][image.digest] = lookup(each)
                    seconds[each].append(spent)
                tick()
        for each, values in shards.items():  # inputs first, should the run be killed between them
            self.store[each].add(values)
        return seconds, problems


def _pass(goal: Goal) -> tuple[Images, Node[Any]]:
    """Goals that start from the same descriptors of the same images are built together."""
    node = goal.node
    while isinstance(node, ImageNode) and (
        inputs := [each for each in node.inputs if isinstance(each, ImageNode)]
    ):
        node = inputs[0]
    return goal.images, node


class _StoredValues(ImageValues):
    """Reads what is stored, and tells which of the `watched` nodes it had to compute."""

    def __init__(
        self, run: Runner, reader: Reader, image: Picture, watched: Container[Node[Any]] = ()
    ) -> None:
        super().__init__(run, image)
        self._store, self._reader, self._watched = run.store, reader, watched
        #: The seconds of each, which include those of inputs that are not watched.
        self.computed: dict[Node[Any], float] = {}

    def obtain[Value](self, node: ImageNode[Value]) -> Value:
        artifact, item = self._store[node], self.image.digest
        if item in artifact.index:
            return self._reader.read(artifact, item, node.value_type)
        start = self._unclaimed_clock()
        value = super().obtain(node)
        if node in self._watched:
            self.computed[node] = self._unclaimed_clock() - start
        return value

    def _unclaimed_clock(self) -> float:
        return time.perf_counter() - sum(self.computed.values())
