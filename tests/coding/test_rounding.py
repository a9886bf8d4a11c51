import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from support import cosines, draw, random_mixture, rngs

import vocrec as api
from vocrec.coding.codes import Codes
from vocrec.coding.fisher import Fisher
from vocrec.coding.rounding import STEP, restored, rounded
from vocrec.pooling.normalization import Normalization
from vocrec.pooling.partition import Partition


@given(rngs, st.integers(1, 40), st.sampled_from([0, 1, 33]))
def test_a_point_comes_back_within_half_a_step(instruction_set, rng, dimensions, count):
    mixture = random_mixture(rng, 5, dimensions)
    points = draw(rng, mixture, count)
    codes = mixture.expect(points, 0.01)[0]
    points[:1] += 100
    first = (codes.dense(5) > 0).argmax(axis=1)
    means, steps = mixture.means[first], STEP * np.sqrt(mixture.variances[first])
    expected = points.clip(means - 128 * steps, means + 127 * steps)
    back = restored(mixture, rounded(mixture, points, codes), codes)
    assert (abs(back - expected) <= 0.501 * steps).all()


def test_points_without_words_are_no_trouble():
    mixture, none = random_mixture(np.random.default_rng(0), 2, 3), np.zeros((4, 0), np.uint16)
    points = np.tile(mixture.means[0], (4, 1))
    back = restored(mixture, rounded(mixture, points, Codes.of(none)), Codes.of(none))
    np.testing.assert_array_equal(back, points)


def test_fisher_vectors_of_photographs_hardly_change(photos):
    images = [api.dense_sift(api.read_image(path), step=6).descriptors for path in photos]
    sample = np.vstack(images)[::10]
    pca = api.fit_pca(sample, 48)
    mixture = api.fit_gmm(pca(sample), 32, iterations=5)
    for points in map(pca, images):
        codes, whole = Fisher().encoder().encode(mixture, points), Partition.whole(len(points))
        both = points, restored(mixture, rounded(mixture, points, codes), codes)
        assert cosines(*(Normalization()(Fisher()(mixture, p, codes, whole)) for p in both)) > 0.999
