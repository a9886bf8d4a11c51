"""Side information: maps of the images, and the hierarchy of cells that a pooling fits to them."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from vocrec.arrays import FloatArray, IntArray
from vocrec.datasets.pictures import Picture
from vocrec.features.points import Points
from vocrec.pooling.guided import Guided
from vocrec.pooling.hierarchy import Hierarchy
from vocrec.pooling.partition import Partition
from vocrec.stages.extract import draw_images
from vocrec.store.nodes import Cost, Fit, ImageNode, Images, Lookup, Node, Run, View

if TYPE_CHECKING:
    from vocrec.stages.graph import Graph

#: A hierarchy is fitted to so many values of each of at most so many images.
VALUES, IMAGES = 1024, 512


@dataclass(frozen=True)
class Maps:
    """Those of one image. They are flat, since a shard joins the arrays of several."""

    values: FloatArray
    shape: tuple[int, ...]  # maps, rows and columns

    @classmethod
    def of(cls, maps: FloatArray) -> Maps:
        return cls(maps.ravel(), maps.shape)

    def __getitem__(self, channel: int) -> FloatArray:
        return self.values.reshape(self.shape)[channel]


@dataclass(frozen=True, eq=False)
class SideMaps(ImageNode[Maps]):
    stage = "pool"
    value_type = Maps


@dataclass(frozen=True, eq=False)
class Guide(View):
    """One map of each image."""

    maps: SideMaps
    channel: int = 0
    hierarchy: Node[Hierarchy] | None = None  # unless each image has its own

    def map(self, get: Lookup) -> FloatArray:
        return get(self.maps)[self.channel]

    def partition(self, pooling: Guided, points: Points, get: Lookup) -> Partition:
        return pooling(points, self.map(get), get(self.hierarchy) if self.hierarchy else None)


@dataclass(frozen=True, eq=False)
class FittedHierarchy(Fit[Hierarchy]):
    guide: Guide
    pooling: Guided
    seed: int

    stage = "pool"
    name = "hierarchy"

    @property
    def value_type(self) -> type:  # type: ignore[override]
        return self.pooling.fitted_type

    def compute(self, run: Run) -> Hierarchy:
        def draw(place: int, get: Lookup) -> FloatArray:
            rng = np.random.default_rng([self.seed, place])
            return rng.choice(self.guide.map(get).ravel(), VALUES).astype(np.float32)

        return self.pooling.hierarchy(np.concatenate(list(run.each(draw, self.images))))

    def cost(self) -> Cost:
        return Cost(50 * self.pooling.cell_count, seconds=1e-3 * len(self.images))


class SideSource(ABC):
    """A frozen dataclass of settings, chosen by `side`."""

    #: Whether it trains the run's own detectors.
    trains_detectors: ClassVar[bool] = False

    #: How many of the fused features its maps guide, from the first on, unless all.
    features: int | None = None

    @property
    def places(self) -> list[str | None]:
        """The files and folders that it reads."""
        return []

    @abstractmethod
    def guides(self, graph: Graph) -> list[Guide]:
        """For the training images: one that serves all classes, or one for each."""

    def remarks(self, graph: Graph, command: str) -> list[str]:
        return []


def fitted_guides(
    guides: Sequence[Guide], pooling: Guided, images: Images, labels: IntArray | None, seed: int
) -> list[Guide]:
    """A class's cells come of its positive images and as many negative ones (section 4.5.2)."""

    def sample(column: int) -> Images:
        if len(guides) == 1 or labels is None:
            return draw_images(images, IMAGES, seed)
        positives = draw_images(labelled(column, 1), IMAGES // 2, seed)
        return positives + draw_images(labelled(column, -1), len(positives), seed)

    def labelled(column: int, label: int) -> tuple[Picture, ...]:
        assert labels is not None
        return tuple(images[i] for i in np.flatnonzero(labels[:, column] == label))

    if not pooling.is_fitted:
        return list(guides)
    return [
        replace(guide, hierarchy=FittedHierarchy(sample(column), guide, pooling, seed))
        for column, guide in enumerate(guides)
    ]
