"""scikit-learn transformers. They run the command line's own nodes, in memory."""

import os
from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
from joblib import effective_n_jobs
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted, check_random_state

from vocrec.arrays import Array, FloatArray, as_matrix
from vocrec.coding.em import Em
from vocrec.coding.fisher import Fisher
from vocrec.coding.interface import Coding
from vocrec.coding.usual import usual_clustering, usual_norm
from vocrec.datasets.pictures import Picture
from vocrec.errors import InputError, require
from vocrec.features.images import BadImageError, ImageLoader
from vocrec.features.pca import Pca
from vocrec.features.points import Feature, Points
from vocrec.features.sift import DenseSift
from vocrec.fusion import Fusion, is_method, parts
from vocrec.model.graphs import detached
from vocrec.model.inputs import OneImage, as_picture
from vocrec.parallel import Workers, one_blas_thread
from vocrec.pooling.guided import Guided
from vocrec.pooling.normalization import Normalization
from vocrec.pooling.partition import Pooling
from vocrec.pooling.pyramid import WholeImage
from vocrec.stages.extract import Sampling
from vocrec.stages.pipeline import Maker, Pipeline
from vocrec.stages.side import Guide, fitted_guides
from vocrec.stages.side_saliency import Saliency
from vocrec.store.keys import fingerprint
from vocrec.store.memory import MemoryRun
from vocrec.store.nodes import Images

Features = Feature | Fusion[Feature]


class _Encoder(TransformerMixin, BaseEstimator, ABC):  # type: ignore[misc]
    pca_dim: int | None
    gmm_size: int
    sample_size: int
    coding: Coding | Fusion[Coding] | None
    norm: Normalization | None
    random_state: int | None
    n_jobs: int | None

    @abstractmethod
    def _pictures(self, samples: Iterable[Any]) -> Images: ...

    @abstractmethod
    def _front(self, pictures: Images) -> tuple[ImageLoader, Features, Pooling | Guided]: ...

    def fit(self, X: Iterable[Any], y: object = None) -> Self:
        """Fits the vocabularies."""
        for name, value in self.get_params().items():
            if name in ("features", "pooling", "coding", "norm"):
                require(
                    value is None or all(map(is_method, parts(value))),
                    f"{name} takes a method object, not {value!r}",
                )
        pictures = self._pictures(X)
        require(pictures, "there is nothing to fit to")
        loader, features, pooling = self._front(pictures)
        dimensions = min(feature.dimensions for feature in parts(features))
        pca = Pca(dimensions if self.pca_dim is None else self.pca_dim)
        coding = self.coding or Fisher()
        fitted = Sampling(self.sample_size), pca, usual_clustering(coding, self.gmm_size)
        norm = self.norm or usual_norm(coding)
        pipeline = Pipeline(loader, features, *fitted, coding, pooling, norm)
        seed = self.random_state
        if not isinstance(seed, int | np.integer):
            seed = check_random_state(seed).randint(2**31)
        with one_blas_thread():
            vectors = pipeline.vectors(Maker(pictures, seed), *_guides(pipeline, pictures, seed))
            self.vectors_ = detached(vectors, self._run())
        return self

    def transform(self, X: Iterable[Any]) -> FloatArray:
        """One normalised float32 vector for each sample."""
        check_is_fitted(self)
        with one_blas_thread():
            first, *others = self.vectors_.columns(self._run(), self._pictures(X), "transform")
        return np.hstack([first, *others]) if others else first

    def _run(self) -> MemoryRun:
        return MemoryRun(Workers(effective_n_jobs(self.n_jobs)))


class ImageEncoder(_Encoder):
    """From images, as paths, arrays or Pillow images, to the vectors that `vocrec pool` makes.

    `features`, `coding`, `pooling` and `norm` are method objects, such as `DenseSift(step=8)`.
    None is the command line's default.
    """

    def __init__(
        self,
        *,
        max_side: int = ImageLoader.max_side,
        features: Features | None = None,
        pooling: Pooling | Guided | None = None,
        pca_dim: int | None = Pca.dim,
        gmm_size: int = Em.size,
        sample_size: int = Sampling.size,
        coding: Coding | Fusion[Coding] | None = None,
        norm: Normalization | None = None,
        random_state: int | None = 0,
        n_jobs: int | None = -1,
    ) -> None:
        self.max_side, self.features, self.pooling = max_side, features, pooling
        self.pca_dim, self.gmm_size, self.sample_size = pca_dim, gmm_size, sample_size
        self.coding, self.norm, self.random_state, self.n_jobs = coding, norm, random_state, n_jobs

    def _pictures(self, samples: Iterable[OneImage]) -> Images:
        require(not isinstance(samples, str | os.PathLike), "expected a list of images, not a path")
        return tuple(self._run().workers.map(_picture, enumerate(samples)))

    def _front(self, pictures: Images) -> tuple[ImageLoader, Features, Pooling | Guided]:
        return (
            ImageLoader(self.max_side),
            self.features or DenseSift(),
            self.pooling or WholeImage(),
        )


class DescriptorEncoder(_Encoder):
    """From local descriptors of your own, an array (points, dimensions) for each sample.

    With `pca_dim=None`, the PCA decorrelates them and keeps every dimension.
    """

    def __init__(
        self,
        *,
        pca_dim: int | None = None,
        gmm_size: int = Em.size,
        sample_size: int = Sampling.size,
        coding: Coding | Fusion[Coding] | None = None,
        norm: Normalization | None = None,
        random_state: int | None = 0,
        n_jobs: int | None = -1,
    ) -> None:
        self.pca_dim, self.gmm_size, self.sample_size = pca_dim, gmm_size, sample_size
        self.coding, self.norm, self.random_state, self.n_jobs = coding, norm, random_state, n_jobs

    def _pictures(self, samples: Iterable[Array]) -> Images:
        return tuple(_Described(as_matrix(descriptors)) for descriptors in samples)

    def _front(self, pictures: Images) -> tuple[ImageLoader, Features, Pooling | Guided]:
        widths = {picture.size[0] for picture in pictures}
        require(len(widths) == 1, "every sample's descriptors must have the same dimensions")
        return ImageLoader(), _AsGiven(*widths), WholeImage()


def _guides(pipeline: Pipeline, pictures: Images, seed: int) -> list[Guide]:
    """A pooling that needs maps gets those of saliency, which need no labels."""
    if not isinstance(pipeline.pooling, Guided):
        return []
    guide = Saliency().guide(pipeline.image, pictures, seed)
    return fitted_guides([guide], pipeline.pooling, pictures, None, seed)


def _picture(numbered: tuple[int, OneImage]) -> Picture:
    position, image = numbered
    try:
        return as_picture(image)
    except BadImageError as error:
        name = image if isinstance(image, str | os.PathLike) else f"image {position}"
        raise InputError(f"{name}: {error}") from error


@dataclass(frozen=True, eq=False)
class _Described(Picture):
    """Stands for an image whose descriptors are already known."""

    descriptors: FloatArray

    @cached_property
    def digest(self) -> str:
        return fingerprint({"": self.descriptors})

    @property
    def size(self) -> tuple[int, int]:
        return self.descriptors.shape[1], self.descriptors.shape[0]

    def pixels(self, loader: ImageLoader, mode: str) -> Array:
        return self.descriptors


@dataclass(frozen=True)
class _AsGiven:
    dimensions: int
    mode: ClassVar[str] = ""

    def __call__(self, image: Array) -> Points:
        return Points(np.zeros((len(image), 2), np.float32), image, (1, 1))

    def most_points(self, width: int, height: int) -> int:
        return height
