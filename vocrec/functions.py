"""The kernels as plain functions on arrays. Their `settings` are the command line's keys."""

import os
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from vocrec.arrays import ByteArray, FloatArray, as_matrix
from vocrec.coding.clusters import Kmeans
from vocrec.coding.em import Em
from vocrec.coding.fisher import Fisher
from vocrec.coding.gmm import Mixture
from vocrec.coding.interface import Coding
from vocrec.coding.usual import usual_norm
from vocrec.datasets.pictures import ImageFile
from vocrec.errors import require
from vocrec.features.images import ImageLoader
from vocrec.features.pca import Pca, Projection
from vocrec.features.points import Points
from vocrec.features.sift import DenseSift
from vocrec.fusion import is_method
from vocrec.learning.gram import gram_matrix
from vocrec.learning.linear import LinearModel
from vocrec.learning.svm import Svm
from vocrec.parallel import Workers, one_blas_thread
from vocrec.pooling.partition import Partition


def read_image(path: str | os.PathLike[str], *, color: bool = False, **settings: Any) -> ByteArray:
    """An upright image: grey, or with `color` (height, width, 3). Settings: `image.*`."""
    return ImageFile.of(Path(path)).pixels(ImageLoader(**settings), "RGB" if color else "L")


def dense_sift(image: ArrayLike, **settings: Any) -> Points:
    """Positions and descriptors of a grey image, of bytes or in 0..1. Settings: `features.*`."""
    return DenseSift(**settings)(image)


def fit_pca(descriptors: ArrayLike, dim: int = Pca.dim) -> Projection:
    """Call the result on descriptors to project them."""
    return Pca(dim).fit(np.asarray(descriptors))


def fit_gmm(
    points: ArrayLike, size: int = Em.size, *, seed: int = 0, threads: int = 1, **settings: Any
) -> Mixture:
    """`priors`, `means` and diagonal `variances`. Settings: `gmm.*`."""
    with one_blas_thread():
        return Em(size, **settings).fit(as_matrix(points), seed=seed, workers=Workers(threads))


def fit_kmeans(
    points: ArrayLike, size: int, *, seed: int = 0, threads: int = 1, **settings: Any
) -> Mixture:
    """The same for k-means, whose centres are the `means`. Settings: `iterations`."""
    with one_blas_thread():
        return Kmeans(size, **settings).fit(as_matrix(points), seed=seed, workers=Workers(threads))


def posteriors(points: ArrayLike, gmm: Mixture) -> FloatArray:
    """(points, Gaussians). `gmm.expect` gives only the large ones, in far less memory."""
    return gmm.expect(as_matrix(points))[0].dense(len(gmm.priors))


def pooled_vector(
    points: ArrayLike,
    vocabulary: Mixture,
    coding: Coding,
    partition: Partition | None = None,
    **settings: Any,
) -> FloatArray:
    """The normalised vector of some points, over the cells of `partition`. Settings: `norm.*`."""
    require(isinstance(vocabulary, Mixture), "the vocabulary comes from fit_gmm or fit_kmeans")
    require(is_method(coding), f"coding takes one method object, such as Fisher(), not {coding!r}")
    points = as_matrix(points)
    codes = coding.encoder().encode(vocabulary, points)
    cells, norm = partition or Partition.whole(len(points)), usual_norm(coding, **settings)
    return norm(coding(vocabulary, points, codes, cells), cells.shares)


def fisher_vector(
    points: ArrayLike,
    gmm: Mixture,
    partition: Partition | None = None,
    *,
    min_posterior: float = Fisher.min_posterior,
    **settings: Any,
) -> FloatArray:
    """`pooled_vector` with Fisher's coding."""
    return pooled_vector(points, gmm, Fisher(min_posterior), partition, **settings)


def fit_svm(
    vectors: ArrayLike, labels: ArrayLike, *, seed: int = 0, threads: int = 1, **settings: Any
) -> LinearModel:
    """`weights` and `biases`, for `labels` (samples, classes) of 1 and −1. Settings: `svm.*`."""
    vectors, labels, workers = as_matrix(vectors), np.asarray(labels), Workers(threads)
    require(
        labels.ndim == 2 and labels.dtype.kind in "if" and (labels < 0).any(),
        "labels are (samples, classes): 1 for present, -1 for absent, and 0 to leave a sample out",
    )
    with one_blas_thread():
        gram = gram_matrix([vectors], len(vectors), workers)
        solution = Svm(**settings).fit(gram, labels, seed=seed, workers=workers)
        return LinearModel.from_dual(solution.coefficients, [vectors])
