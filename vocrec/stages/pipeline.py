"""From an image to its vector: the methods, and the nodes that they make."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

from vocrec.coding.interface import Clustering, Coding
from vocrec.coding.quantization import ProductQuantization
from vocrec.errors import require
from vocrec.features.images import ImageLoader
from vocrec.features.pca import Pca
from vocrec.features.points import Feature
from vocrec.fusion import Fusion, parts, shares
from vocrec.model.graphs import in_order
from vocrec.pooling.normalization import Normalization
from vocrec.pooling.partition import Pooling
from vocrec.stages.compress import Compressed
from vocrec.stages.encode import Encoded, Projected
from vocrec.stages.extract import Descriptors, Sample, Sampling
from vocrec.stages.pool import Pooled
from vocrec.stages.train_gmm import FittedVocabulary, Vocabulary
from vocrec.stages.vectors import Fused, Vectors
from vocrec.store.nodes import Images, Node

#: The sections that vocabularies depend on.
VOCABULARY_KEYS = ("image", "features", "sample", "pca", "gmm")

Vocabularies = Mapping[Feature, Node[FittedVocabulary]]


@dataclass(frozen=True)
class Pipeline:
    image: ImageLoader
    features: Feature | Fusion[Feature]
    sample: Sampling
    pca: Pca
    gmm: Clustering
    coding: Coding | Fusion[Coding]
    pooling: Pooling
    norm: Normalization
    compression: ProductQuantization | None = None

    def __post_init__(self) -> None:
        for feature in parts(self.features):
            require(
                self.pca.dim <= feature.dimensions,
                f"pca.dim={self.pca.dim} exceeds the {feature.dimensions} dimensions of "
                f"{type(feature).__name__}",
            )
        require(
            self.gmm.size <= self.sample.size,
            f"gmm.size={self.gmm.size} exceeds sample.size={self.sample.size}. Raise the latter.",
        )
        for coding in parts(self.coding):
            coding.encoder().workload(self.gmm.size, self.pca.dim)  # checks the size

    def nodes(self, training: Images, seed: int, given: Vocabularies | None = None) -> Fused:
        """A part for each feature and coding. What is not `given` is fitted on `training`."""
        channels = [
            (vectors, feature_share * coding_share)
            for feature, feature_share in shares(self.features)
            for vectors, coding_share in self._codings(feature, training, seed, given or {})
        ]
        return Fused(*zip(*channels, strict=True))

    def _codings(
        self, feature: Feature, training: Images, seed: int, given: Vocabularies
    ) -> Iterator[tuple[Vectors, float]]:
        descriptors = Descriptors(self.image, feature)
        sampled, per_image = self.sample.choose(training, seed)
        sample = Sample(descriptors, per_image, seed)
        vocabulary = given.get(feature) or Vocabulary(sampled, sample, self.pca, self.gmm, seed)
        projected = Projected(descriptors, vocabulary, self.pca.dim)
        encoded = cache(partial(Encoded, projected, vocabulary, self.gmm.size))
        for coding, share in shares(self.coding):
            codes = encoded(coding.encoder())  # one node, for all codings that agree
            pooled = Pooled(
                descriptors, vocabulary, projected, codes, coding, self.pooling, self.norm
            )
            if self.compression:
                yield Compressed.of(pooled, self.compression, training, seed), share
            else:
                yield pooled, share


def vocabularies(root: Node[Any]) -> Vocabularies:
    """Those of a graph, such as a model's."""
    nodes = (node for node in in_order(root) if isinstance(node, Projected))
    return {node.descriptors.feature: node.vocabulary for node in nodes}
