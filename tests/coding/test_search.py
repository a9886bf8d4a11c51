import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans
from support import draw, random_mixture, rngs

from vocrec.coding.clusters import Kmeans
from vocrec.coding.kmeans import kmeans, word_search
from vocrec.coding.llc import Llc
from vocrec.coding.search import WordSearch
from vocrec.coding.vq import Vq
from vocrec.features.images import ImageLoader
from vocrec.features.sift import DenseSift
from vocrec.parallel import Workers


@given(
    rng=rngs,
    count=st.sampled_from([0, 1, 7, 100, 1700]),
    words=st.integers(9, 300),
    dimensions=st.integers(1, 40),
    groups=st.integers(1, 40),
    neighbours=st.integers(1, 9),
)
def test_probing_every_group_is_exact(
    instruction_set, rng, count, words, dimensions, groups, neighbours
):
    centres, points = (rng.normal(1000, 1, (n, dimensions)).astype("f4") for n in (words, count))
    found = WordSearch(centres, rng.integers(0, groups, words))(points, neighbours)
    distances = cdist(points, centres, "sqeuclidean")
    nearest = np.sort(distances)[:, :neighbours]
    np.testing.assert_allclose(np.take_along_axis(distances, found, 1), nearest, atol=1e-4)
    assert (np.diff(np.sort(found)) > 0).all()


@given(rng=rngs, probes=st.integers(1, 30))
def test_the_nearest_groups_are_probed_and_few_others(instruction_set, rng, probes):
    words, points, groups = (
        rng.normal(size=(400, 12)),
        rng.normal(size=(300, 12)),
        np.arange(400) % 50,
    )
    ranks = cdist(points, words.reshape(8, 50, 12).mean(axis=0)).argsort().argsort()[:, groups]
    distances, found = cdist(points, words), WordSearch(words, groups)(points, 1, probes)
    within = np.where(ranks < probes, distances, np.inf).min(axis=1, keepdims=True)
    assert (np.take_along_axis(distances, found, 1) <= within + 1e-5).all()
    assert (np.take_along_axis(ranks, found, 1) < probes).mean() > 0.9


def test_a_points_words_do_not_depend_on_the_other_points(instruction_set):
    rng = np.random.default_rng(0)
    search, points = word_search(rng.normal(size=(900, 9)).astype("f4")), rng.normal(size=(4000, 9))
    np.testing.assert_array_equal(search(points, 3, 4)[::-7], search(points[::-7], 3, 4))


def test_words_that_are_all_the_same_are_each_found_once(instruction_set):
    found = word_search(np.ones((700, 3), np.float32))(np.zeros((5, 3)), 4, 2)
    assert [len(set(row)) for row in found] == [4] * 5


@pytest.mark.parametrize(("coding", "size", "neighbours"), [(Vq(), 4000, 1), (Llc(), 8192, 5)])
def test_the_default_search_finds_97_percent_on_photographs(real_data, coding, size, neighbours):
    photos = sorted((real_data / "voc07-mini/VOC2007/JPEGImages").glob("*.jpg"))[::5]
    some = [DenseSift()(ImageLoader()(photo)).descriptors[::61].copy() for photo in photos]
    mixture, points = (
        Kmeans(size, 3).fit(np.concatenate(some[:150])),
        np.concatenate(some[150:])[::2],
    )
    found = coding.encode(mixture, points).words.reshape(-1, neighbours, 1)
    truth = cdist(points, mixture.means).argsort()[:, None, :neighbours]
    assert (found == truth).any(axis=2).mean() >= 0.97


@pytest.mark.parametrize(("size", "slack"), [(30, 1.0001), (1000, 1.01)])
def test_kmeans_is_as_good_as_scikit_learn_from_the_same_start(size, slack):
    rng = np.random.default_rng(0)
    points = draw(rng, random_mixture(rng, 8, 10), 15_000) + 1000
    ours = kmeans(points, points[:size], iterations=6)
    theirs = KMeans(size, init=points[:size], max_iter=6, tol=0).fit(points.astype(float))
    assert cdist(points, ours, "sqeuclidean").min(axis=1).sum() <= slack * theirs.inertia_
    np.testing.assert_array_equal(
        ours, kmeans(points, points[:size], iterations=6, workers=Workers(3))
    )


def test_a_kmeans_vocabulary_has_its_clusters_shares_and_variances():
    rng = np.random.default_rng(0)
    clusters = [rng.normal(0, 1, (300, 2)), rng.normal(50, 3, (100, 2))]
    mixture = Kmeans(2).fit(np.vstack(clusters))
    order = mixture.means[:, 0].argsort()
    np.testing.assert_allclose(mixture.priors[order], [0.75, 0.25])
    np.testing.assert_allclose(mixture.means[order], [c.mean(axis=0) for c in clusters], atol=1e-4)
    np.testing.assert_allclose(
        mixture.variances[order], [c.var(axis=0) for c in clusters], rtol=1e-3
    )


def test_a_point_that_is_repeated_takes_only_one_word():
    points = np.random.default_rng(0).normal(size=(2000, 6))
    points[:800] = 9
    assert (abs(Kmeans(100).fit(points).means - 9).max(axis=1) < 1).sum() == 1
