"""`side=saliency`: SUN's maps, with filters that are learned from the training images."""

import math
from dataclasses import dataclass

import numpy as np

from vocrec.arrays import ByteArray
from vocrec.datasets.pictures import Picture
from vocrec.features.images import ImageLoader
from vocrec.pooling.saliency import SaliencyModel, Sun
from vocrec.stages.extract import draw_images, draw_rows
from vocrec.stages.graph import Graph
from vocrec.stages.side import Guide, Maps, SideMaps, SideSource
from vocrec.store.nodes import FLOPS, Cost, Fit, ImageNode, Images, Lookup, Node, Run, Storage

#: The filters are fitted to about so many patches, from at most so many images.
PATCHES, IMAGES = 32_000, 256


@dataclass(frozen=True, eq=False)
class Shrunken(ImageNode[ByteArray]):
    loader: ImageLoader
    shrink: int

    stage = "pool"
    name = "shrunken"
    value_type = np.ndarray
    storage = Storage.NEVER

    def compute(self, image: Picture, get: Lookup) -> ByteArray:
        return image.pixels(self._loader(image), "RGB")

    def pixels(self, image: Picture) -> int:
        return math.prod(self._loader(image).working_size(*image.size))

    def cost(self, image: Picture) -> Cost:
        return Cost(seconds=5e-9 * math.prod(image.size))

    def _loader(self, image: Picture) -> ImageLoader:
        return ImageLoader(math.ceil(max(self.loader.working_size(*image.size)) / self.shrink))


@dataclass(frozen=True, eq=False)
class SaliencyFilters(Fit[SaliencyModel]):
    shrunken: Shrunken
    sun: Sun
    seed: int

    stage = "pool"
    name = "saliency-filters"
    value_type = SaliencyModel

    def compute(self, run: Run) -> SaliencyModel:
        def draw(place: int, get: Lookup) -> ByteArray:
            patches = self.sun.patches(get(self.shrunken)).reshape(-1, self.sun.dimensions)
            return draw_rows(patches, PATCHES // len(self.images), self.images[place], self.seed)

        return self.sun.fit(np.concatenate(list(run.each(draw, self.images))), self.seed)

    def cost(self) -> Cost:
        sun = self.sun
        return Cost(
            4 * sun.dimensions * sun.filters, 12 * PATCHES * sun.dimensions, sun.filters / 20
        )


@dataclass(frozen=True, eq=False)
class SaliencyMaps(SideMaps):
    shrunken: Shrunken
    filters: Node[SaliencyModel]
    sun: Sun

    name = "saliency"

    def compute(self, image: Picture, get: Lookup) -> Maps:
        return Maps.of(self.sun.map(get(self.filters), get(self.shrunken))[None])

    def cost(self, image: Picture) -> Cost:
        sun = self.sun
        patches = self.shrunken.pixels(image) / sun.step**2
        operations = 4 * patches * sun.dimensions * sun.filters
        return Cost(4 * patches, patches * (sun.dimensions + 4 * sun.filters), operations / FLOPS)


@dataclass(frozen=True)
class Saliency(Sun, SideSource):
    def guides(self, graph: Graph) -> list[Guide]:
        config = graph.config
        return [self.guide(config.pipeline.image, graph.train.images, config.options.seed)]

    def guide(self, loader: ImageLoader, training: Images, seed: int) -> Guide:
        shrunken = Shrunken(loader, self.shrink)
        filters = SaliencyFilters(draw_images(training, IMAGES, seed), shrunken, self, seed)
        return Guide(SaliencyMaps(shrunken, filters, self))
