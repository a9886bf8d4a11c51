"""From an image to its vector or its scene: the methods, and the nodes that they make."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from vocrec.coding.clusters import Kmeans
from vocrec.coding.interface import Clustering, Coding, own_words
from vocrec.coding.quantization import ProductQuantization
from vocrec.detection.point_detector import PointDetector
from vocrec.errors import require
from vocrec.features.images import ImageLoader
from vocrec.features.pca import Pca
from vocrec.features.points import Feature
from vocrec.fusion import Fusion, parts, shares
from vocrec.model.graphs import in_order
from vocrec.pooling.guided import Guided
from vocrec.pooling.normalization import Normalization
from vocrec.pooling.partition import Pooling
from vocrec.pooling.pyramid import WholeImage
from vocrec.regions.method import Regions
from vocrec.stages.compress import Compressed, Unstored
from vocrec.stages.detect import Detected
from vocrec.stages.encode import Encoded, Projected
from vocrec.stages.extract import Descriptors, Sample, Sampling
from vocrec.stages.pool import Pooled
from vocrec.stages.rounded import Restored, Rounded
from vocrec.stages.scenes import CodedPoints, Proposals, Scenes
from vocrec.stages.side import Guide
from vocrec.stages.tiles import Outlook, Tiled
from vocrec.stages.train_gmm import FittedVocabulary, Vocabulary
from vocrec.stages.vectors import Fused, Vectors
from vocrec.store.nodes import Images, Node

#: The sections that vocabularies depend on.
VOCABULARY_KEYS = ("image", "features", "sample", "pca", "gmm")
#: Of the k-means of a coding that has its own. More gain nothing.
OWN_ITERATIONS = 5

Vocabularies = Mapping[Feature, Node[FittedVocabulary]]


@dataclass(frozen=True)
class Pipeline:
    image: ImageLoader
    features: Feature | Fusion[Feature]
    sample: Sampling
    pca: Pca
    gmm: Clustering
    coding: Coding | Fusion[Coding]
    pooling: Pooling | Guided
    norm: Normalization
    compression: ProductQuantization | None = None

    def __post_init__(self) -> None:
        for feature in parts(self.features):
            require(
                self.pca.dim <= feature.dimensions,
                f"pca.dim={self.pca.dim} exceeds the {feature.dimensions} dimensions of "
                f"{type(feature).__name__}",
            )
        for coding in parts(self.coding):
            key, size = (
                "coding.words" if own_words(coding) else "gmm.size",
                self._words(coding).size,
            )
            require(
                size <= self.sample.size,
                f"{key}={size} exceeds sample.size={self.sample.size}. Raise the latter.",
            )
            coding.encoder().workload(size, self.pca.dim)  # checks the size

    def vectors(
        self,
        maker: Maker,
        guide: Guide | None = None,
        *,
        many: bool = False,
        guided: int | None = None,
    ) -> Fused:
        """A part for each feature and coding. With `many`, they are one class's among others'.

        Any features after the first `guided` are pooled whole, and serve all classes.
        """

        def part(place: int, feature: Feature, coding: Coding) -> Vectors:
            if guided is None or place < guided:
                return self._vectors(maker, feature, coding, guide, many)
            whole = replace(self, pooling=WholeImage())
            return maker(Pipeline._vectors, whole, maker, feature, coding, None, False)

        channels = [
            (part(place, feature, coding), feature_share * coding_share)
            for place, (feature, feature_share) in enumerate(shares(self.features))
            for coding, coding_share in shares(self.coding)
        ]
        return Fused(*zip(*channels, strict=True))

    def scenes(self, maker: Maker, detector: PointDetector) -> Scenes:
        """The coding must be pointwise."""
        coding: Any = self.coding
        dimensions = coding.pointwise_dimensions(self.pca.dim)

        def channel(place: int, feature: Feature, share: float) -> CodedPoints:
            gmm = replace(self.gmm, size=detector.words(self.gmm.size, place))
            codes = replace(self, gmm=gmm)._codes(maker, feature, coding)
            points = codes.projected
            return CodedPoints(
                codes.vocabulary, points.descriptors, points, codes, dimensions, share
            )

        proposals = Proposals(self.image, detector.proposer) if detector.proposer else None
        channels = (channel(place, *each) for place, each in enumerate(shares(self.features)))
        return Scenes(tuple(channels), detector.pitch, proposals)

    def outlook(self, maker: Maker, settings: Regions) -> Outlook:
        """The coding must be LLC."""
        coding: Any = self.coding
        features, weights = zip(*shares(self.features), strict=True)
        codes = tuple(self._codes(maker, feature, coding) for feature in features)
        descriptors = tuple(each.projected.descriptors for each in codes)
        proposals = Proposals(self.image, settings.proposer) if settings.proposer else None
        return Outlook(Tiled(descriptors, codes, weights, settings.side, settings.power), proposals)

    def _vectors(
        self, maker: Maker, feature: Feature, coding: Coding, guide: Guide | None, many: bool
    ) -> Vectors:
        codes = self._codes(maker, feature, coding)
        rest = codes, coding, self.pooling, self.norm, guide
        if many:
            kept = maker(Rounded, codes.projected, codes)
            pooled: Pooled = Unstored(kept, codes.vocabulary, maker(Restored, kept, codes), *rest)
        else:
            pooled = Pooled(codes.projected.descriptors, codes.vocabulary, codes.projected, *rest)
        if self.compression:
            return Compressed.of(pooled, self.compression, maker.training, maker.seed)
        return pooled

    def _codes(self, maker: Maker, feature: Feature, coding: Coding) -> Encoded:
        descriptors = Descriptors.of(self.image, feature)
        sampled, per_image = self.sample.choose(maker.training, maker.seed)
        sample = maker(Sample, descriptors, per_image, maker.seed)
        gmm, lent = self._words(coding), None if own_words(coding) else maker.given.get(feature)
        vocabulary = lent or maker(Vocabulary, sampled, sample, self.pca, gmm, maker.seed)
        projected = maker(Projected, descriptors, vocabulary, self.pca.dim)
        return maker(Encoded, projected, vocabulary, gmm.size, coding.encoder())

    def _words(self, coding: Coding) -> Clustering:
        return Kmeans(size, OWN_ITERATIONS) if (size := own_words(coding)) else self.gmm


class Maker:
    """Makes equal nodes once, so that codings and pipelines share whatever they agree on.

    A vocabulary that is not `given` is fitted on `training`.
    """

    def __init__(self, training: Images, seed: int, given: Vocabularies | None = None) -> None:
        self.training, self.seed, self.given = training, seed, given or {}
        self._made: dict[object, Any] = {}

    def __call__[Made](self, kind: Callable[..., Made], *fields: object) -> Made:
        return self._made.setdefault((kind, fields), kind(*fields))


def vocabularies(root: Node[Any]) -> Vocabularies:
    """Those of a graph, such as a model's, but not those that its side information needs."""
    pooled = [node.codes for node in in_order(root) if isinstance(node, Pooled)]
    coded = [node for node in in_order(root) if isinstance(node, Encoded)]
    nodes = coded if isinstance(root, Detected) or not pooled else pooled
    shared = (node for node in nodes if not own_words(node.encoder))
    return {node.projected.descriptors.feature: node.vocabulary for node in shared}
