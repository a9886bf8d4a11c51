"""`backend=vlfeat`: dense SIFT, EM and Fisher vectors computed by VLFeat, through cyvlfeat.

Each class keeps the settings of its native parent and replaces the computation.
"""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter

from vocrec.arrays import Array, FloatArray
from vocrec.coding.codes import Codes
from vocrec.coding.em import Em
from vocrec.coding.fisher import Fisher
from vocrec.coding.gmm import Mixture
from vocrec.errors import InputError, require
from vocrec.features.grid import Scale
from vocrec.features.sift import WINDOW_BINS, DenseSift
from vocrec.parallel import Tick, Workers
from vocrec.pooling.partition import Partition

try:
    from cyvlfeat.fisher import fisher
    from cyvlfeat.gmm.cygmm import cy_gmm  # its wrapper, gmm(), fails on a given start
    from cyvlfeat.sift import dsift
except ImportError as error:
    raise InputError(
        f"backend=vlfeat needs cyvlfeat ({error}).\n"
        "Install libvlfeat-dev, then run `make vlfeat` in a clone, or:\n"
        "  pip install cython setuptools wheel && pip install --no-build-isolation cyvlfeat"
    ) from error


@dataclass(frozen=True)
class VlfeatSift(DenseSift):
    def _describe(
        self, pixels: Array, width: int, scale: Scale, positions: Array, descriptors: Array
    ) -> int:
        frames, values = dsift(
            gaussian_filter(pixels[:, :width], scale.size / self.magnification, mode="nearest"),
            step=self.step,
            size=scale.size,
            bounds=(scale.offset, scale.offset, len(pixels) - 1, width - 1),
            window_size=WINDOW_BINS,
            norm=True,
            fast=True,
            float_descriptors=True,
        )
        kept = frames[:, 2] >= self.min_contrast
        values = values[kept]
        if self.root:
            values = 512 * np.sqrt(values / np.maximum(values.sum(axis=1, keepdims=True), 1e-30))
        positions[: len(values)] = frames[kept][:, [1, 0]]
        descriptors[: len(values)] = np.minimum(values + 0.5, 255)
        return len(values)


@dataclass(frozen=True)
class VlfeatEm(Em):
    def __post_init__(self) -> None:
        super().__post_init__()
        require(self.tolerance == Em.tolerance, "tolerance is fixed in VLFeat; leave it out")

    def _refine(
        self, mixture: Mixture, points: FloatArray, floor: FloatArray, workers: Workers, tick: Tick
    ) -> Mixture:
        # cyvlfeat takes one floor for all dimensions, so work in units where each is 1.
        unit = np.sqrt(floor).astype(np.float32)
        means, variances, priors, _, _ = cy_gmm(
            points / unit,
            self.size,
            self.iterations,
            b"custom",
            1,
            0,
            covariance_bound=np.ones(1, np.float32),
            init_priors=mixture.priors,
            init_means=mixture.means / unit,
            init_covars=mixture.variances / unit**2,
        )
        return Mixture(priors, means * unit, variances * unit**2)


@dataclass(frozen=True)
class VlfeatFisher(Fisher):
    """VLFeat computes its own posteriors, unpruned, again for each cell."""

    def __post_init__(self) -> None:
        require(
            self.min_posterior == Fisher.min_posterior,
            "min_posterior is fixed in VLFeat; leave it out",
        )

    def __call__(
        self, mixture: Mixture, points: FloatArray, codes: Codes, partition: Partition
    ) -> FloatArray:
        words, dimensions = mixture.means.shape
        cells = np.zeros((len(partition.cells), 2, words, dimensions), np.float32)
        for cell, out in enumerate(cells):
            members = points[partition.members(cell)]
            if len(members):
                out.flat[:] = fisher(members, mixture.means, mixture.variances, mixture.priors)
        return np.concatenate([cells[:, 0], cells[:, 1]], axis=-1)
