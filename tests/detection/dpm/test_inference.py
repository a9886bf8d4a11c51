"""Every fast step of the part model against the obvious slow one."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.lib.stride_tricks import sliding_window_view
from scipy.ndimage import maximum_filter

from vocrec.detection.dpm import scanning
from vocrec.detection.dpm.deformation import Springs, room_for
from vocrec.detection.dpm.fourier import FilterSpectra, LevelSpectra, Maps
from vocrec.detection.dpm.model import PartModel
from vocrec.detection.dpm.peaks import peaks
from vocrec.detection.dpm.placement import Placements, feature_vectors, placed
from vocrec.detection.dpm.prediction import lessons, predicted, predictor
from vocrec.detection.dpm.start import blank_roots, with_parts
from vocrec.detection.dpm.windows import Windows, framing
from vocrec.evaluation.boxes import clipped, moved, overlap
from vocrec.features.pyramid import HogPyramid, mirrored_cells, outside

SEEDS, SIDES = st.integers(0, 999), st.integers(1, 30)
BORDER = 40


def pyramid_of(seed, height=70, width=101, **settings):
    image = np.random.default_rng(seed).integers(0, 256, (height, width, 3), np.uint8)
    return HogPyramid(levels=2, **settings)(image)


def random_model(seed, parts=3, channels=32):
    """Two classes, with roots of odd and even sides."""
    rng = np.random.default_rng(seed)
    boxes = np.array([[0, 0, 15, 3.0], [0, 0, 7, 8], [0, 0, 6, 13]])
    model = blank_roots(0, boxes, np.arange(3), channels)
    model = with_parts(replace(model, classes=np.array([0, 0, 1])), parts)
    for weights in (*map(model.root, range(3)), model.parts):
        weights[:] = rng.normal(0, 3e-4, weights.shape)
    model.biases[:] = rng.normal(0, 0.2, model.biases.shape)
    model.costs[:] = rng.uniform([0.001, -0.05], 0.05, model.costs.shape)
    model.anchors[:] = rng.integers(2 * model.shapes[:, None] - 5, size=model.anchors.shape)
    return model


def correlated(level, weights):
    """At (y, x), of the filter whose corner is BORDER cells before that."""
    around = np.tile(outside(level.shape[2]), (*np.add(level.shape[:2], 2 * BORDER), 1))
    around[BORDER:-BORDER, BORDER:-BORDER] = level
    rows, columns = np.subtract(around.shape[:2], weights.shape[:2]) + 1
    each = around.astype(float) @ weights.reshape(-1, level.shape[2]).T
    places = enumerate(np.ndindex(weights.shape[:2]))
    return sum(each[y : y + rows, x : x + columns, k] for k, (y, x) in places)


def deformed(responses, costs):
    """At (y, x), the best of the moves from (y + 4, x + 4)."""
    down, across = costs @ [np.arange(-4, 5) ** 2, np.arange(-4, 5)]
    return (sliding_window_view(responses, (9, 9)) - down[:, None] - across).max(axis=(2, 3))


def naive_scores(model, k, pyramid, level):
    """For each place of the root's centre."""
    coarse, fine = pyramid.level(level + pyramid.octave), pyramid.level(level)
    y, x = np.indices(np.add(coarse.shape[:2], 1)) - (model.shapes[k] // 2)[:, None, None]
    total = correlated(coarse, model.root(k))[y + BORDER, x + BORDER] + model.biases[k, 2]
    total += model.biases[k, level // pyramid.octave] if level < 2 * pyramid.octave else 0
    for part, costs, anchor in zip(model.parts[k], model.costs[k], model.anchors[k], strict=True):
        top, left = anchor + BORDER - 4
        total += deformed(correlated(fine, part), costs)[2 * y + top, 2 * x + left]
    return total


def map_of(maps, level):
    start, rows, columns, stride = maps.levels[level]
    return maps.values[start : start + rows * stride].reshape(rows, stride, -1)[:, :columns]


def all_windows(model, pyramid):
    shapes = pyramid.levels[pyramid.octave :, 1:] + 1
    table = np.array(
        [
            (k, mirrored, level, *(centre - model.shapes[k] // 2))
            for k, mirrored, level in product(range(len(model)), (0, 1), range(len(shapes)))
            for centre in np.ndindex(*shapes[level])
        ]
    )
    return Windows(*table[:, :3].T, table[:, 3:])


def as_set(windows):
    return set(map(tuple, np.column_stack(list(vars(windows).values())).tolist()))


@settings(max_examples=10)
@given(seed=SEEDS, rows=SIDES, columns=SIDES, channels=st.sampled_from([32, 96]))
def test_responses_equal_the_direct_sum(instruction_set, seed, rows, columns, channels):
    rng = np.random.default_rng(seed)
    cells = rng.integers(0, 128, (rows * columns + 40 * 29, channels), np.int8)
    filters = rng.normal(0, 1, (3, 6, 6, channels)) * [[[[1e-4]]], [[[0]]], [[[10]]]]
    levels = np.array([[0, 40, 29], [40 * 29, rows, columns]])
    maps = LevelSpectra(cells, levels).responses(FilterSpectra(filters))
    for (number, (start, height, width)), k in product(enumerate(levels), range(3)):
        level = cells[start : start + height * width].reshape(height, width, -1)
        sums = correlated(level, filters[k])
        expected = sums[BORDER - 5 : BORDER + height, BORDER - 5 : BORDER + width] - sums[0, 0]
        allowed = 1e-4 * np.linalg.norm(filters[k]) * 6 * np.linalg.norm(cells[0].astype(float))
        assert np.abs(map_of(maps, number)[..., k] - expected).max() <= allowed


def test_the_largest_sums_do_not_overflow(instruction_set):
    cells = np.full((30 * 30, 96), 127, np.int8)
    maps = LevelSpectra(cells, np.array([[0, 30, 30]])).responses(
        FilterSpectra(np.ones((1, 6, 6, 96)))
    )
    assert map_of(maps, 0)[5:30, 5:30, 0] == pytest.approx(36 * 95 * 127, rel=1e-3)


@given(seed=SEEDS, rows=SIDES, columns=SIDES)
def test_the_distance_transform_equals_trying_every_move(instruction_set, seed, rows, columns):
    rng, shapes = np.random.default_rng(seed), np.array([[9, 40], [rows, columns]])
    responses = Maps.empty(shapes, shapes + 2)
    responses.values[:] = rng.normal(0, 1, responses.values.shape)
    costs, anchors = rng.uniform([0, -1], 1, (13, 2, 2)), rng.integers(0, 9, (13, 2))
    springs = Springs(costs, anchors)
    best = springs.transform(responses, room_for(responses))
    for level, k in product(range(2), range(13)):
        expected = deformed(np.pad(map_of(responses, level)[..., k], 20), costs[k])
        top, left = 20 - 4 - 5 + anchors[k] % 2
        ours = np.pad(map_of(best, level)[..., k], 1) + springs.gains[k]
        expected = expected[top - 2 :: 2, left - 2 :: 2][: len(ours), : ours.shape[1]]
        assert np.abs(ours - expected).max() < 1e-5


@pytest.mark.parametrize(("parts", "lbp"), [(3, False), (0, False), (1, True)])
def test_every_window_scores_as_the_model_says(instruction_set, monkeypatch, parts, lbp):
    monkeypatch.setattr(scanning, "RUN_TILES", 3)
    pyramid = pyramid_of(parts, 100, 131, lbp=lbp)
    model = random_model(parts, parts, pyramid.cells.shape[1])
    runs, scanned = list(scanning.score_maps(model, pyramid)), []
    assert len(runs) > 1
    for k, mirrored, run in product(range(3), (0, 1), runs):
        for level, (start, rows, columns) in enumerate(run.levels, run.first):
            scanned.append(run.scores[2 * k + mirrored, start : start + rows * columns])
            if instruction_set == "baseline":  # the others are held to the direct sums below
                own = model.mirrored() if mirrored else model
                expected = naive_scores(own, k, pyramid, level)
                assert np.abs(scanned[-1] - expected.ravel()).max() < 5e-4

    placements, scores = placed(model, pyramid, all_windows(model, pyramid))
    assert np.abs(scores - np.concatenate(scanned)).max() < 5e-4 < 0.1 < scores.std()
    rows = feature_vectors(model, pyramid, placements)
    assert np.abs(np.vecdot(rows, model.vectors[placements.components]) - scores).max() < 1e-5


def test_a_mirrored_model_finds_in_a_mirrored_image_what_the_model_does():
    pyramid, model = pyramid_of(0, 64, 96), random_model(1)
    levels = (pyramid.level(k) for k in range(len(pyramid.levels)))
    cells = np.concatenate([mirrored_cells(level).reshape(-1, 32) for level in levels])
    windows = all_windows(model, pyramid)
    windows = windows[windows.levels == 0]
    top, left = windows.corners.T
    corners = np.column_stack([top, 12 - model.shapes[windows.components, 1] - left])
    twins = replace(windows, mirrored=1 - windows.mirrored, corners=corners)
    expected = placed(model, pyramid, windows)[1]
    mirror = replace(pyramid, cells=np.ascontiguousarray(cells))
    assert placed(model, mirror, twins)[1] == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize(("most", "floor"), [(1, -np.inf), (20, -np.inf), (500, 0.5)])
def test_peaks_are_the_best_of_the_local_maxima(instruction_set, most, floor):
    pyramid, model = pyramid_of(3), random_model(3)
    windows, scores = peaks(model, pyramid, most, floor)
    assert len(scores) and placed(model, pyramid, windows)[1] == pytest.approx(scores, abs=5e-4)
    (run,) = scanning.score_maps(model, pyramid)
    for k in range(3):
        either = run.scores[2 * k : 2 * k + 2].max(axis=0)
        maps = [either[start:][: h * w].reshape(h, w) for start, h, w in run.levels]
        tops = np.concatenate([each[each == maximum_filter(each, 3)] for each in maps])
        expected = np.sort(tops[tops > floor])[::-1][:most]
        assert np.array_equal(scores[windows.components == k], expected)


@given(seed=SEEDS, least=st.sampled_from([0.5, 0.7]))
def test_framing_lists_every_window_that_overlaps_enough(seed, least):
    rng, pyramid, model = np.random.default_rng(seed), pyramid_of(0, 110, 140), random_model(0, 0)
    box = clipped(np.append(rng.uniform(-20, 40, 2), rng.uniform(70, 160, 2)), pyramid.size)
    windows = all_windows(model, pyramid)
    windows = windows[windows.components > 0]
    boxes = windows.boxes(model, pyramid)
    if np.prod(box[2:] - box[:2]) < 0.7 * 110 * 140:
        boxes = clipped(boxes, pyramid.size)
    expected = windows[overlap(boxes, box) >= least]
    assert as_set(framing(model, pyramid, np.array([1, 2]), box, least)) == as_set(expected)


def test_box_prediction_learns_a_rule_whichever_way_the_object_faces():
    rng, count = np.random.default_rng(0), 4000
    zeros, mirrored = np.zeros(count, int), rng.integers(0, 2, count)
    moves = rng.integers(-4, 5, (count, 3, 2)).astype(np.int8)
    placements = Placements(zeros, mirrored, zeros, np.zeros((count, 2), int), moves)
    boxes, facing = np.tile([10.0, 20, 110, 70], (count, 1)), 1 - 2 * mirrored
    change = [0.1 * facing + 0.02 * moves[:, 0, 1], 0.03 * moves[:, 1, 0]]
    change += [0.04 * facing * moves[:, 2, 1], zeros - 0.2]
    objects, model = moved(boxes, np.column_stack(change)), random_model(0)
    model.predictors[0] = predictor(lessons(placements, boxes, objects))
    assert predicted(model, placements, boxes) == pytest.approx(objects, abs=0.2)


def test_a_model_is_its_vectors():
    model = random_model(0)
    again = PartModel.concatenated([model.mirrored().mirrored()]).with_vectors(model.vectors)
    assert all(map(np.array_equal, vars(again).values(), vars(model).values(), strict=True))
