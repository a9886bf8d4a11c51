"""train-gmm: the vocabulary, a PCA and then a GMM or k-means, fitted to a training sample."""

from dataclasses import dataclass

import numpy as np

from vocrec.coding.gmm import Mixture
from vocrec.coding.interface import Clustering
from vocrec.features.pca import Pca, Projection
from vocrec.stages.extract import Sample
from vocrec.store.nodes import FLOPS, Cost, Fit, Run


@dataclass(frozen=True)
class FittedVocabulary:
    projection: Projection
    mixture: Mixture


@dataclass(frozen=True, eq=False)
class Vocabulary(Fit[FittedVocabulary]):
    sample: Sample
    pca: Pca
    gmm: Clustering
    seed: int

    stage = "train-gmm"
    name = "vocabulary"
    value_type = FittedVocabulary
    version = 2

    def compute(self, run: Run) -> FittedVocabulary:
        sample = np.concatenate(list(run.values(self.sample, self.images)))
        projection = self.pca.fit(sample)
        with run.progress(self.stage, self.gmm.iterations, "iteration") as tick:
            points = projection(sample)
            mixture = self.gmm.fit(points, seed=self.seed, workers=run.workers, tick=tick)
        return FittedVocabulary(projection, mixture)

    def cost(self) -> Cost:
        dimensions = self.sample.descriptors.feature.dimensions
        points = sum(map(self.sample.most_points, self.images))
        parameters = 2 * self.gmm.size * self.pca.dim
        return Cost(
            disk=4 * (parameters + dimensions * self.pca.dim),
            memory=points * (6 * dimensions + 12 * self.pca.dim),
            seconds=(self.gmm.iterations + 5) * points * self.gmm.operations(self.pca.dim) / FLOPS,
        )
