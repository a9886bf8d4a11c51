"""What the part model reads of an image, and what it finds there."""

import math
from dataclasses import dataclass
from typing import Any

from vocrec.datasets.pictures import Picture
from vocrec.detection.dpm.detector import Dpm
from vocrec.detection.found import Found
from vocrec.features.images import ImageLoader
from vocrec.features.pyramid import HogPyramid, Pyramid
from vocrec.stages.detect import BOX_BYTES, Finder
from vocrec.stages.scenes import SceneSource
from vocrec.store.nodes import Cost, ImageNode, Images, Lookup, Node, Storage

#: Seconds for one value of a pyramid: to compute it, and to apply one filter to it.
VALUE_SECONDS, FILTER_SECONDS = 4e-9, 6e-11
#: For each channel of a filter.
SPECTRUM_BYTES = 1500


@dataclass(frozen=True, eq=False)
class Pyramids(ImageNode[Pyramid], SceneSource):
    """Computing one takes about as long as reading it would."""

    image_loader: ImageLoader
    features: HogPyramid

    stage = "detect"
    name = "pyramids"
    value_type = Pyramid
    storage = Storage.NEVER

    @property
    def loader(self) -> ImageLoader:
        return self.image_loader

    @property
    def least_side(self) -> float:
        return self.features.cell / self.features.zoom

    def scene(self, get: Lookup) -> Pyramid:
        return get(self)

    def compute(self, image: Picture, get: Lookup) -> Pyramid:
        return self.features(image.pixels(self.loader, "RGB"))

    def cost(self, image: Picture) -> Cost:
        return Cost(memory=10 * self._values(image), seconds=VALUE_SECONDS * self._values(image))

    def scanning_cost(self, detector: Dpm, image: Picture, classes: int) -> Cost:
        filters = 2 * detector.components * classes * (detector.parts + 1)
        seconds = FILTER_SECONDS * self._values(image) * filters
        memory = 1e8 + filters * SPECTRUM_BYTES * self.features.channels
        return Cost(BOX_BYTES * classes * detector.detections, memory, seconds)

    def training_cost(self, detector: Dpm, images: Images, classes: int) -> Cost:
        schedule, count, folds = detector.schedule, len(images), detector.folds
        trainings = [(schedule, count), *[(schedule.halved(), count - count // folds)] * folds]
        rounds = [(own.count(k, seen), seen) for own, seen in trainings for k in range(len(own))]
        mined, relabelled = map(sum, zip(*rounds, strict=True))
        seconds = (count + mined) * self.scanning_cost(detector, images[0], classes).seconds
        seconds += 2 * relabelled * self.cost(images[0]).seconds
        weights = 4 * classes * detector.components * detector.length
        memory = min(detector.budget, 3 * count * weights) + 80 * weights
        return Cost(3 * len(rounds) * weights, memory, seconds)

    def _values(self, image: Picture) -> float:
        finest = math.prod(self.loader.working_size(*image.size)) / (self.least_side / 2) ** 2
        return finest * self.features.channels / (1 - 4 ** (-1 / self.features.levels))


@dataclass(frozen=True, eq=False)
class Scanned(Finder):
    pyramids: Pyramids
    fitted: Node[Any]
    dpm: Dpm
    classes: int

    @property
    def scenes(self) -> Pyramids:
        return self.pyramids

    @property
    def other_rankings(self) -> tuple[str, ...]:
        return self.dpm.other_rankings

    def compute(self, image: Picture, get: Lookup) -> Found:
        return self.dpm.detect(get(self.fitted), get(self.pyramids))

    def cost(self, image: Picture) -> Cost:
        return self.pyramids.scanning_cost(self.dpm, image, self.classes)
