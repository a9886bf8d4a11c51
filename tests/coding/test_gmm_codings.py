import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import draw, encode, naive_posteriors, random_mixture, random_partition, rngs

from vocrec.coding.fisher import Fisher
from vocrec.coding.supercoding import MeanVector, SuperCoding
from vocrec.coding.supervector import SuperVector
from vocrec.coding.vlad import Vlad


def residuals(mixture, points):
    """γ (points, words, 1), and x − μ (points, words, dimensions)."""
    return naive_posteriors(mixture, points)[0][..., None], points[:, None] - mixture.means


def adapted(mixture, points, relevance):
    """The means and variances of Eq. 3.17 to 3.22."""
    gamma, x = naive_posteriors(mixture, points)[0], points.astype(float)
    n = gamma.sum(axis=0)[:, None] + 1e-300
    alpha, means = n / (n + relevance), mixture.means.astype(float)
    new_means = alpha * (gamma.T @ x) / n + (1 - alpha) * means
    squares = alpha * (gamma.T @ x**2) / n + (1 - alpha) * (mixture.variances + means**2)
    return new_means, squares - new_means**2


def fisher(mixture, points):
    gamma, offsets = residuals(mixture, points)
    z = offsets / np.sqrt(mixture.variances)
    scale = max(len(points), 1) * np.sqrt(mixture.priors)[:, None]
    return np.hstack([(gamma * z).sum(axis=0), (gamma * (z**2 - 1)).sum(axis=0) / 2**0.5]) / scale


def supercoding(mixture, points):
    means, variances = adapted(mixture, points, 5)
    mean_shift = (means - mixture.means) / np.sqrt(mixture.variances)
    return np.hstack([mean_shift, (variances - mixture.variances) / mixture.variances])


def weighted_supercoding(mixture, points):
    return np.sqrt(mixture.priors)[:, None] * supercoding(mixture, points)


def meanvector(mixture, points):
    shift = adapted(mixture, points, 5)[0] - mixture.means
    return np.sqrt(mixture.priors[:, None] / mixture.variances) * shift


def supervector(mixture, points):
    gamma, offsets = residuals(mixture, points)
    count = max(len(points), 1)
    p = gamma.sum(axis=0) / count + 1e-300
    s = 0.5 * np.average(mixture.variances, 0, mixture.priors).mean() ** 0.5
    return np.hstack([s * np.sqrt(p), (gamma * offsets).sum(axis=0) / count / np.sqrt(p)])


def vlad(mixture, points):
    gamma, offsets = residuals(mixture, points)
    return (gamma * offsets).sum(axis=0)


def hard_vlad(mixture, points):
    gamma, offsets = residuals(mixture, points)
    return ((gamma == gamma.max(axis=1, keepdims=True)) * offsets).sum(axis=0)


CODINGS = {
    fisher: Fisher(0),
    supercoding: SuperCoding(0, 5),
    weighted_supercoding: SuperCoding(0, 5, weighted=True),
    meanvector: MeanVector(0, 5),
    supervector: SuperVector(0, 0.5),
    vlad: Vlad(0),
    hard_vlad: Vlad(1),
}


@pytest.mark.parametrize("formula", CODINGS)
@given(rng=rngs, count=st.integers(0, 200), words=st.integers(1, 40), dimensions=st.integers(1, 50))
def test_each_cell_equals_the_formula(instruction_set, formula, rng, count, words, dimensions):
    mixture, coding = random_mixture(rng, words, dimensions), CODINGS[formula]
    points, partition = draw(rng, mixture, count), random_partition(rng, count)
    cells = encode(coding, mixture, points, partition)
    assert cells.shape == (3, words, coding.word_length(dimensions)) and cells.dtype == np.float32
    expected = [formula(mixture, points[partition.members(cell)]) for cell in range(3)]
    np.testing.assert_allclose(cells, expected, atol=1e-4)


@given(rng=rngs, relevance=st.sampled_from([1, 16, 256]))
def test_supercodings_kernel_gives_the_divergences_of_the_thesis(rng, relevance):
    mixture = random_mixture(rng, 7, 5)
    images = [draw(rng, random_mixture(rng, 3, 5), count) for count in (90, 200)]
    a, b = (encode(SuperCoding(0, relevance), mixture, x)[0].astype(float) for x in images)
    (means_a, sigma_a), (means_b, sigma_b) = (adapted(mixture, x, relevance) for x in images)

    def distance(half):
        u, v = a[:, half], b[:, half]
        return np.vdot(u, u) + np.vdot(v, v) - 2 * np.vdot(u, v)

    sigma = mixture.variances
    eq_3_31 = ((means_a - means_b) ** 2 / sigma).sum()
    eq_3_29 = ((sigma_a**2 + sigma_b**2 - 2 * sigma_a * sigma_b) / sigma**2).sum() / 2
    assert distance(slice(5)) == pytest.approx(eq_3_31, rel=1e-4)
    assert distance(slice(5, 10)) == pytest.approx(2 * eq_3_29, rel=1e-4)
