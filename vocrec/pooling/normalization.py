"""Power and L2 normalisation of pooled vectors (Chen 2013, section 3.4.3)."""

from dataclasses import dataclass

import numpy as np

from vocrec.arrays import FloatArray, inverse_root
from vocrec.errors import require


@dataclass(frozen=True)
class Normalization:
    """In order: sign(v)·|v|^power; unit length for each Gaussian; unit length for each cell.

    A Gaussian's part is divided by √(its squared length + damping · the cell's mean of those), so
    that one which drew hardly any points is not blown up to the size of the rest.

    Each cell is then scaled to the share of the kernel that its pooling gives it, or with
    `equal_cells` to an equal one. With `l2` the whole has unit length, so an SVM's C means the same
    for any pooling. Zeros stay zeros.
    """

    power: float = 0.5
    per_gaussian: bool = True
    damping: float = 0.2
    l2: bool = True
    equal_cells: bool = False

    def __post_init__(self) -> None:
        require(0 < self.power <= 1, "power must be above 0 and at most 1")
        require(0 <= self.damping <= 1000, "damping must be from 0 to 1,000")
        require(
            self.per_gaussian or self.damping == Normalization.damping,
            "damping has no effect when per_gaussian is false. Leave it out.",
        )

    def __call__(self, cells: FloatArray, shares: FloatArray | None = None) -> FloatArray:
        """From (cells, words, values) to one flat vector. `shares` are as in a `Partition`."""
        vector = np.abs(cells)
        vector **= self.power
        np.copysign(vector, cells, out=vector)
        # Both L2 steps only rescale whole Gaussians, so they cost one pass together.
        squares = np.vecdot(vector, vector).astype(np.float64)
        scale = np.ones_like(squares)
        if self.per_gaussian:
            scale = inverse_root(squares + self.damping * squares.mean(axis=1, keepdims=True))
        if self.l2:
            scale *= inverse_root(len(cells) * np.vecdot(squares, scale**2))[:, None]
        if shares is not None and not self.equal_cells:
            scale *= np.sqrt(len(cells) * shares)[:, None]
        vector *= scale[..., None].astype(vector.dtype)
        return vector.ravel()
