"""What a detector reads of an image: the stored codes of each feature, on one lattice."""

from dataclasses import dataclass

import numpy as np

from vocrec.arrays import FloatArray, IntArray
from vocrec.datasets.pictures import Picture
from vocrec.detection.scene import Channel, Scene
from vocrec.detection.selective import SelectiveSearch
from vocrec.features.images import ImageLoader
from vocrec.stages.encode import Encoded, Projected
from vocrec.stages.extract import Descriptors
from vocrec.stages.train_gmm import FittedVocabulary
from vocrec.store.nodes import Cost, ImageNode, Images, Lookup, Node, Storage, View


@dataclass(frozen=True, eq=False)
class CodedPoints(View):
    vocabulary: Node[FittedVocabulary]
    descriptors: Descriptors
    projected: Projected
    codes: Encoded
    dimensions: int
    share: float

    def channel(self, get: Lookup) -> Channel:
        mixture, positions = get(self.vocabulary).mixture, get(self.descriptors).positions
        points, codes = get(self.projected), get(self.codes)
        return Channel(mixture, positions, points, codes, self.dimensions, self.share)


@dataclass(frozen=True, eq=False)
class Proposals(ImageNode[FloatArray]):
    loader: ImageLoader
    proposer: SelectiveSearch

    stage = "extract"
    name = "proposals"
    value_type = np.ndarray

    def compute(self, image: Picture, get: Lookup) -> FloatArray:
        return self.proposer(image.pixels(self.loader, "RGB"))

    def cost(self, image: Picture) -> Cost:
        return Cost(16 * self.proposer.most, 1e8, 0.4)


@dataclass(frozen=True, eq=False)
class Scenes(View):
    channels: tuple[CodedPoints, ...]
    pitch: int
    proposals: Proposals | None

    @property
    def loader(self) -> ImageLoader:
        return self.channels[0].descriptors.loader

    @property
    def words(self) -> int:
        return self.channels[0].codes.words

    @property
    def length(self) -> int:
        """Of a word's values in all channels."""
        return sum(2 * channel.dimensions or 1 for channel in self.channels)

    def sizes(self, images: Images) -> IntArray:
        """(images, 2): the width and height of each one's scene."""
        return np.array([self.loader.working_size(*image.size) for image in images])

    def pairs(self, image: Picture) -> float:
        """About how many (point, word) pairs a channel has."""
        first = self.channels[0]
        each = first.codes.encoder.workload(self.words, first.projected.dimensions)
        return first.descriptors.most_points(image) * each.pairs

    def scene(self, get: Lookup) -> Scene:
        channels = tuple(each.channel(get) for each in self.channels)
        proposals = [get(self.proposals)] if self.proposals else []
        return Scene(channels, get(self.channels[0].descriptors).size, self.pitch, *proposals)


@dataclass(frozen=True, eq=False)
class Staged(ImageNode[Scene]):
    """A node of its own, so that the maps and the search share its sorted points."""

    scenes: Scenes

    stage = "detect"
    name = "scenes"
    value_type = Scene
    storage = Storage.NEVER

    def compute(self, image: Picture, get: Lookup) -> Scene:
        return self.scenes.scene(get)

    def cost(self, image: Picture) -> Cost:
        pairs = self.scenes.pairs(image) * len(self.scenes.channels)
        return Cost(memory=32 * pairs, seconds=2e-8 * pairs)
