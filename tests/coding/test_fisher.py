import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import cosines, draw, naive_posteriors, random_mixture, rngs

from vocrec.coding.em import Em
from vocrec.coding.fisher import Fisher
from vocrec.coding.statistics import cell_statistics
from vocrec.errors import InputError
from vocrec.features.images import ImageLoader
from vocrec.features.pca import Pca
from vocrec.features.sift import DenseSift
from vocrec.pooling.normalization import Normalization
from vocrec.pooling.partition import Partition


def naive_fisher(mixture, points):
    gamma = naive_posteriors(mixture, points)[0][..., None]
    z = (points[:, None] - mixture.means) / np.sqrt(mixture.variances)
    scale = max(len(points), 1) * np.sqrt(mixture.priors)[:, None]
    u = (gamma * z).sum(axis=0) / scale
    v = (gamma * (z**2 - 1)).sum(axis=0) / scale / np.sqrt(2)
    return np.hstack([u, v])


def encode(coding, mixture, points, partition=None):
    codes = coding.encoder()(mixture, points)
    return coding(mixture, points, codes, partition or Partition.whole(len(points)))


@given(
    rng=rngs,
    count=st.integers(0, 200),
    words=st.integers(1, 40),
    dimensions=st.integers(1, 50),
    atoms=st.integers(1, 6),
)
def test_each_cell_equals_the_formula(instruction_set, rng, count, words, dimensions, atoms):
    mixture = random_mixture(rng, words, dimensions)
    points = draw(rng, mixture, count)
    partition = Partition(rng.integers(0, atoms, count, np.int32), rng.random((3, atoms)) < 0.5)
    expected = [naive_fisher(mixture, points[partition.members(cell)]) for cell in range(3)]
    np.testing.assert_allclose(encode(Fisher(0), mixture, points, partition), expected, atol=1e-4)


def test_codes_of_other_points_or_words_are_refused():
    rng = np.random.default_rng(0)
    large, small = random_mixture(rng, 9, 3), random_mixture(rng, 2, 3)
    points = draw(rng, large, 20)
    codes = large.expect(points)[0]
    for mixture, some in [(small, points), (large, points[:5])]:
        with pytest.raises(InputError, match="must be those of"):
            cell_statistics(mixture, some, codes)


@pytest.fixture(scope="module")
def real(photos):
    descriptors = [DenseSift()(ImageLoader()(photo)).descriptors for photo in photos]
    sample = np.concatenate(descriptors)[::5]
    projection = Pca(80).fit(sample)
    return Em(256, iterations=5).fit(projection(sample)), list(map(projection, descriptors[:3]))


def test_matches_vlfeat_on_photographs(instruction_set, vlfeat, real):
    from cyvlfeat.fisher import fisher

    mixture, images = real
    for points in images:
        theirs = fisher(points, mixture.means, mixture.variances, mixture.priors)
        theirs = np.hstack(theirs.reshape(2, 256, 80))
        assert np.abs(encode(Fisher(0), mixture, points)[0] - theirs).max() <= 1e-4


def test_default_pruning_barely_turns_the_vector(real):
    mixture, images = real
    norm = Normalization(per_gaussian=False)
    for points in images:
        exact, pruned = (norm(encode(coding, mixture, points)) for coding in (Fisher(0), Fisher()))
        assert cosines(exact, pruned) > 0.995
