"""The first labels of background regions, by exemplar LDA (Bilen et al. 2014, section 4).

Each background region p of a positive image makes a classifier θ ∝ S⁻¹(p − m) (Eq. 6). Of those
that are not too much alike, an SVM with an L1 penalty picks the ones that best tell the class's
images from others. A region then takes the label of the one that scores it highest.
"""

import threading
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from vocrec.arrays import FloatArray, IntArray, inverse_root, spans
from vocrec.regions.convex import Cache
from vocrec.regions.lessons import Lessons
from vocrec.regions.pooling import unit_vectors

#: Of two classifiers whose cosine is above this, the later is dropped.
MOST_SIMILARITY = 0.4
#: What is added to the diagonal of S, as a multiple of that diagonal's mean.
RIDGE = 1.0
#: The C of the SVM that picks, for scores whose deviation is 1.
SELECTION_C = 0.05
#: The most regions that S is made of and that become exemplars, and the most windows of each sign
#: that the SVM sees.
USUAL, EXEMPLARS, TESTED = 2048, 192, 400
#: Windows whose regions are held as floats at one time.
CHUNK = 64

#: LIBLINEAR shuffles with one generator for the whole process.
_LIBLINEAR = threading.Lock()


@dataclass(frozen=True)
class Background:
    """The mean m and the covariance S of regions in general.

    There are fewer regions than words, so S⁻¹ is kept as I − FᵀF, up to a factor.
    """

    mean: FloatArray
    factor: FloatArray

    @classmethod
    def of(cls, vectors: FloatArray) -> Background:
        from scipy.linalg import cholesky, solve_triangular  # slow to import

        mean = vectors.mean(axis=0)
        centred = vectors - mean
        gram = (centred @ centred.T).astype(np.float64)
        gram[np.diag_indices_from(gram)] += RIDGE * gram.trace() / vectors.shape[1] + 1e-6
        root = cholesky(gram, lower=True).astype(np.float32)
        return cls(mean, solve_triangular(root, centred, lower=True))

    def classifiers(self, exemplars: FloatArray) -> FloatArray:
        """θ for each, of length 1."""
        shifts = exemplars - self.mean
        thetas = shifts - shifts @ self.factor.T @ self.factor
        return thetas * inverse_root(np.vecdot(thetas, thetas))[:, None]


def dissimilar(thetas: FloatArray) -> IntArray:
    """The places of those that are unlike every one that is kept before them."""
    kept: list[int] = []
    for place, cosines in enumerate(thetas @ thetas.T):
        if (cosines[kept] <= MOST_SIMILARITY).all():
            kept.append(place)
    return np.array(kept, np.intp)


def most_telling(scores: FloatArray, signs: IntArray, most: int) -> IntArray:
    """The classifiers with the largest weights, from `scores` (images, regions, classifiers)."""
    from sklearn.exceptions import ConvergenceWarning  # slow to import
    from sklearn.svm import LinearSVC

    if len(set(signs)) < 2:
        return np.arange(scores.shape[2])[:most]
    svm = LinearSVC("l1", dual=False, tol=0.01, C=SELECTION_C, class_weight="balanced")
    with _LIBLINEAR, warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        svm.set_params(random_state=0).fit(scores.reshape(len(scores), -1), signs)
    weights = abs(svm.coef_).reshape(scores.shape[1:]).sum(axis=0)
    return np.argsort(-weights, kind="stable")[:most]


def with_exemplar_labels(lessons: Lessons, caches: Sequence[Cache]) -> list[Cache]:
    """Each class's cache, with these labels for the background regions of all its windows."""
    structure, regions = lessons.structure, lessons.structure.pools[1].regions
    rng = np.random.default_rng(lessons.seed)

    def vectors(cache: Cache) -> FloatArray:
        boxes = structure.rectangles(cache.windows, lessons.gallery.side)[:, regions]
        return unit_vectors(lessons.gallery, cache.images, boxes, structure.words)

    def shown(cache: Cache, most: int, rng: np.random.Generator) -> tuple[IntArray, FloatArray]:
        """Some of the regions that are not empty: their images and their vectors."""
        cache = cache[rng.permutation(len(cache.images))[: most // 4]]
        found = vectors(cache)
        places = rng.permutation(np.argwhere(found.any(axis=2)))[:most]
        return cache.images[places[:, 0]], found[*places.T]

    def label(column: int) -> Cache:
        cache, rng = caches[column], np.random.default_rng([lessons.seed, column])
        signs = lessons.labels[cache.images, column]
        sources, exemplars = shown(cache[signs > 0], EXEMPLARS, rng)
        thetas = background.classifiers(exemplars)
        if not len(kept := dissimilar(thetas)):
            return cache
        scores, is_empty = np.zeros((2, len(signs), len(regions), len(kept)), np.float32)
        for span in spans(len(signs), CHUNK):
            found = vectors(cache[span])
            is_empty[span] = ~found.any(axis=2, keepdims=True)
            scores[span] = (found - background.mean) @ thetas[kept].T
        # An exemplar would be chosen for how well it knows its own image.
        scores *= (1 - is_empty) * (cache.images[:, None, None] != sources[kept])
        scores *= inverse_root(np.square(scores).mean(axis=(0, 1)))
        tested = np.concatenate(
            [rng.permutation(np.flatnonzero(signs == sign))[:TESTED] for sign in (1, -1)]
        )
        best = most_telling(scores[tested], signs[tested], len(regions))
        labels = cache.labels.copy()
        labels[:, regions] = np.where(is_empty[..., 0], len(regions), scores[..., best].argmax(2))
        tick()
        return replace(cache, labels=labels)

    with lessons.progress("train: exemplars", len(caches), "class") as tick:
        _, usual = shown(Cache.concatenated(caches), USUAL, rng)
        if not len(usual):
            return list(caches)
        background = Background.of(usual)
        return list(lessons.workers.map(label, lessons.classes))
