"""Each hierarchy against its definition, and against the poolings that it generalises."""

from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.cluster import KMeans
from support import draw, random_mixture, rngs

import vocrec as api
from vocrec.coding.fisher import Fisher
from vocrec.coding.llc import Llc
from vocrec.coding.supercoding import SuperCoding
from vocrec.coding.supervector import SuperVector
from vocrec.coding.vq import Vq
from vocrec.errors import InputError
from vocrec.features.points import Points
from vocrec.learning.kernels import intersection
from vocrec.pooling.guided import BalancedPyramid, Clusters
from vocrec.pooling.pyramid import SpatialPyramid, WholeImage
from vocrec.pooling.pyramid_match import PyramidMatch
from vocrec.pooling.thresholds import nested_thresholds

CODINGS = [Fisher(), SuperCoding(), SuperVector(), Vq(), Llc(2)]
GUIDED = [Clusters(), Clusters(background="3x1"), BalancedPyramid()]


def scattered(rng, count=150, size=None):
    mixture, size = random_mixture(rng, 4, 5), size or tuple(rng.integers(1, 90, 2).tolist())
    positions = rng.integers(0, 2 * np.array(size) - 1, (count, 2)) / 2
    return mixture, Points(positions.astype(np.float32), draw(rng, mixture, count), size)


def members(partition):
    return partition.cells[:, partition.atoms]


def vector(mixture, points, partition, coding=CODINGS[0]):
    return api.pooled_vector(points.descriptors, mixture, coding, partition)


@given(rngs, st.sampled_from(CODINGS), st.sampled_from([0.0, 0.3, -7.0]))
def test_location_alone_gives_exactly_the_spatial_pyramid(rng, coding, level):
    mixture, points = scattered(rng)
    grids = ("1x1", "3x1", "2x2", "4x5")
    flat = np.full(rng.integers(1, 30, 2), level)
    guided, plain = BalancedPyramid(grids)(points, flat), SpatialPyramid(grids)(points)
    np.testing.assert_array_equal(
        vector(mixture, points, guided, coding), vector(mixture, points, plain, coding)
    )


@given(rngs, st.sampled_from(CODINGS))
def test_one_level_gives_exactly_the_whole_image(rng, coding):
    (mixture, points), side = scattered(rng), rng.random((9, 7))
    expected = vector(mixture, points, WholeImage()(points), coding)
    for partition in (
        Clusters((1,))(points, side),
        Clusters((1,), background="3x1")(points, side),
        BalancedPyramid(("1x1",))(points, side),
        SpatialPyramid(("1x1",))(points),
        PyramidMatch(0)(points),
    ):
        np.testing.assert_array_equal(vector(mixture, points, partition, coding), expected)


@given(rngs, st.integers(0, 4))
def test_one_word_and_the_intersection_kernel_give_the_pyramid_match(rng, depth):
    word = random_mixture(rng, 1, 5)
    sets = [scattered(rng, int(rng.integers(1, 60)))[1] for _ in range(2)]

    def matched(bits):
        bins = [(each.descriptors[:, :bits] >= 0) @ 2 ** np.arange(bits) for each in sets]
        return np.minimum(*(np.bincount(b, minlength=16) / len(b) for b in bins)).sum()

    totals = [0, *map(matched, range(depth, -1, -1))]  # from the finest level
    expected = sum((new - old) / 2**level for level, (old, new) in enumerate(pairwise(totals)))
    left, right = (vector(word, each, PyramidMatch(depth)(each), Vq())[None] for each in sets)
    assert intersection(left, right)[0, 0] == pytest.approx(expected, abs=1e-5)


@given(rngs, st.sampled_from([(2,), (3,), (2, 4), (1, 2, 6)]))
def test_thresholds_are_those_of_k_means_within_each_cluster(rng, levels):
    values = rng.gamma(2, size=400).astype(np.float32)
    groups = [values]
    for count, cuts in zip(levels, nested_thresholds(values, levels), strict=True):
        parts, finer = count // len(groups), []
        for group in groups:
            start = np.linspace(group.min(), group.max(), parts)[:, None]
            labels = KMeans(parts, init=start, tol=0).fit_predict(group[:, None].astype(float))
            finer += [group[labels == part] for part in range(parts)]
        groups = finer
        assert np.bincount(np.digitize(values, cuts)).tolist() == list(map(len, groups))


def test_clusters_rise_with_the_map_and_weigh_by_their_rank():
    _, points = scattered(np.random.default_rng(0), 500, (80, 60))
    side = np.repeat([[0.0, 0.2, 0.8, 1.0]], 3, axis=0)
    x, y = (points.positions.T + 0.5) // [[20], [20]]
    two, four = [x < 2, x >= 2], [x == k for k in range(4)]
    plain, mixed = (each(points, side) for each in GUIDED[:2])
    np.testing.assert_array_equal(members(plain), [x >= 0, *two, *four])
    np.testing.assert_allclose(3 * plain.shares, [1, 0.2, 0.8, *np.array([1, 4, 9, 16]) / 30])
    bands = [(x < 2) & (y == k) for k in range(3)]
    np.testing.assert_array_equal(members(mixed), [x >= 0, *two, *bands, *four[2:]])
    np.testing.assert_allclose(4 * mixed.shares, [1, 0.2, 0.8, *[1 / 3] * 3, 9 / 25, 16 / 25])
    assert [each.cell_count for each in GUIDED] == [7, 8, 5]


def test_by_other_images_clusters_a_cell_weighs_by_how_sure_it_is():
    _, points = scattered(np.random.default_rng(0), 500, (80, 60))
    side, two = np.array([[5.0, 5.2, 5.8, 6.0]]), Clusters((2,), emphasis=0)
    fitted = two.hierarchy(side)
    np.testing.assert_array_equal(two(points, side - 0.6, fitted).sizes, [500, 0])
    for shift, ratio in {0: 1, -0.18: 0.8, 0.09: 1.1}.items():
        shares = two(points, side + shift, fitted).shares
        np.testing.assert_allclose(shares, [0.5, 0.5 * ratio**3], 1e-4)
    np.testing.assert_allclose(two(points, side * 100, fitted).shares, [0.5, 4])
    fixed = Clusters((2,), emphasis=0, sureness=0)
    np.testing.assert_array_equal(fixed(points, side + 0.09, fitted).shares, [0.5, 0.5])


@given(rngs, st.integers(1, 4), st.integers(1, 4))
def test_a_balanced_grids_cells_are_equally_salient(rng, rows, columns):
    side = rng.random((6, 8)) ** 3 * np.arange(8)
    y, x = np.indices((240, 320)).reshape(2, -1)
    points = Points(np.column_stack([x, y]).astype(np.float32), x, (320, 240))
    partition = BalancedPyramid((f"{rows}x{columns}",))(points, side + 5)
    masses = members(partition) @ side[y // 40, x // 40]
    np.testing.assert_allclose(masses / masses.sum(), 1 / (rows * columns), atol=0.015)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("pooling", GUIDED, ids=str)
@pytest.mark.parametrize("coding", CODINGS, ids=str)
def test_flat_maps_and_empty_cells_give_finite_vectors(pooling, coding):
    rng, spot = np.random.default_rng(0), np.pad([[1.0]], 20)
    for count in (0, 1, 50):
        mixture, points = scattered(rng, count)
        for side in (np.zeros((1, 1)), np.ones((5, 4)), spot, 1 + 1e-7 * rng.random((5, 5))):
            partition = pooling(points, side)
            assert set(np.bincount(partition.levels, partition.sizes)) == {count}
            length = np.linalg.norm(vector(mixture, points, partition, coding))
            assert length <= 1.0001 and (length > 0.5) == (count > 0)


def test_bad_settings_and_maps_are_refused():
    for levels in ((), (0,), (2, 3), (1, 128)):
        with pytest.raises(InputError, match="levels"):
            Clusters(levels)
    _, points = scattered(np.random.default_rng(0))
    for side in (np.zeros(3), np.zeros((0, 2)), np.full((2, 2), np.nan)):
        with pytest.raises(InputError, match="a map is"):
            Clusters()(points, side)
    with pytest.raises(InputError, match=r"pca\.dim=5"):
        PyramidMatch(6)(points)
