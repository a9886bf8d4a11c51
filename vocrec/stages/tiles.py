"""pool, for adaptable regions: each image's tiles, and the windows that it offers."""

from dataclasses import dataclass

import numpy as np

from vocrec.arrays import IntArray
from vocrec.coding.codes import MOST_WORDS
from vocrec.datasets.pictures import Picture
from vocrec.errors import require
from vocrec.features.images import ImageLoader
from vocrec.regions.method import Regions
from vocrec.regions.tiles import Tiles, tile_maxima
from vocrec.stages.encode import Encoded
from vocrec.stages.extract import Descriptors
from vocrec.stages.scenes import Framed, Proposals
from vocrec.store.nodes import Cost, ImageNode, Lookup, View

#: To search an image, for each byte of its tiles and each appearance model.
SEARCH_SECONDS = 6e-10


@dataclass(frozen=True, eq=False)
class Tiled(ImageNode[Tiles]):
    """The words of fused features follow each other."""

    descriptors: tuple[Descriptors, ...]
    codes: tuple[Encoded, ...]
    shares: tuple[float, ...]
    side: int
    power: float

    stage = "pool"
    name = "tiles"
    value_type = Tiles

    def __post_init__(self) -> None:
        require(
            self.words <= MOST_WORDS,
            f"regions take at most {MOST_WORDS:,} words in all features. Lower gmm.size.",
        )

    @property
    def words(self) -> int:
        return sum(each.words for each in self.codes)

    def compute(self, image: Picture, get: Lookup) -> Tiles:
        maxima = [
            share**0.5 * tile_maxima(get(points), get(codes), codes.words, self.side, self.power)
            for points, codes, share in zip(self.descriptors, self.codes, self.shares, strict=True)
        ]
        return Tiles.of(np.hstack(maxima))

    def cost(self, image: Picture) -> Cost:
        points = sum(each.most_points(image) for each in self.descriptors)
        dense = self.side**2 * self.words
        return Cost(3 * min(1.5 * points, dense), 12 * dense, 1e-7 * points + 2e-9 * dense)


@dataclass(frozen=True, eq=False)
class Outlook(View, Framed):
    """What a search reads of an image."""

    tiles: Tiled
    proposals: Proposals | None

    @property
    def loader(self) -> ImageLoader:
        return self.tiles.descriptors[0].loader

    def search_seconds(self, settings: Regions, image: Picture, classes: int) -> float:
        models = classes * len(settings.structure(self.tiles.words).counts)
        return settings.loc * SEARCH_SECONDS * self.tiles.cost(image).disk * models

    def windows(self, settings: Regions, image: Picture, get: Lookup) -> IntArray:
        boxes = get(self.proposals) if self.proposals else np.zeros((0, 4))
        return settings.windows(boxes / np.tile(self.loader.working_size(*image.size), 2))
