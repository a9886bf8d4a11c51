"""Principal components of vectors that are longer than they are many, from their Gram matrix."""

import numpy as np

from vocrec.arrays import FloatArray

#: A component with less than this share of the vectors' squared lengths is rounding error.
LEAST_VARIANCE = 1e-6


def principal_coefficients(gram: FloatArray, most: int) -> FloatArray:
    """(components, samples): each is that sum of the vectors, of unit length, the widest first."""
    from scipy.linalg import eigh  # slower to import than a prediction is to make

    if not most:
        return gram[:0]
    means, count = gram.mean(axis=0), len(gram)
    centred = gram - means - means[:, None] + means.mean()
    variances, vectors = eigh(centred, subset_by_index=(max(0, count - most), count - 1))
    kept = np.flatnonzero(variances > LEAST_VARIANCE * gram.trace())[::-1]
    coefficients = vectors.T[kept] / np.sqrt(variances[kept, None])
    return coefficients - coefficients.mean(axis=1, keepdims=True)
