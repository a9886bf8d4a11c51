from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from vocrec.detection.dpm.picture import CELL, GAP, picture
from vocrec.detection.dpm.schedule import Schedule
from vocrec.detection.dpm.start import (
    ROOT_ROOM,
    aspect_groups,
    blank_roots,
    facing_back,
    with_parts,
)
from vocrec.detection.dpm.weighting import OBJECT_COST, Weighting


def boxes_of(*sides):
    return np.array([[0, 0, width, height] for width, height in sides], float)


def test_components_share_the_boxes_by_their_aspect():
    boxes = boxes_of(*[(20, 40), (90, 30), (6, 6)] * 10)
    groups = aspect_groups(boxes, 3)
    assert groups.tolist() == [2, 0, 1] * 10
    assert blank_roots(0, boxes, groups, 32).shapes.tolist() == [[5, 15], [7, 7], [12, 6]]
    assert not aspect_groups(boxes[:19], 3).any()


@given(width=st.floats(1, 400), height=st.floats(1, 400))
def test_any_root_fits_its_room_and_holds_a_part(width, height):
    (shape,) = blank_roots(0, boxes_of((width, height)), np.zeros(1, int), 32).shapes
    assert shape.prod() <= ROOT_ROOM and shape.min() >= 3


def test_objects_are_turned_to_face_one_way():
    rng = np.random.default_rng(0)
    rows, is_turned = rng.normal(rng.normal(0, 1, 200), 2, (40, 200)), rng.random(40) < 0.5
    rows[is_turned] = rows[is_turned, ::-1]
    assert len(set(facing_back(rows, rows[:, ::-1]) == is_turned)) == 1


def test_parts_start_where_the_root_has_its_positive_weights():
    model = blank_roots(0, boxes_of((8, 8)), np.zeros(1, int), 32)
    root = model.root(0)
    root[:3, 1:4, 0], root[5:, 5:, 1], root[4:, :3, 2] = 1, 2, -1
    model = with_parts(model, 2)
    assert sorted(model.anchors[0].tolist()) == [[0, 2], [10, 10]]


def test_the_picture_shows_edges_across_the_gradients_and_the_cheapest_move():
    model = blank_roots(0, boxes_of((8, 8)), np.zeros(1, int), 32)
    model.root(0)[0, 0, 0] = 1  # a gradient along x
    model = replace(with_parts(model, 1), costs=np.array([[[[0.1, 0], [0.1, -0.2]]]]))
    panels = np.split(picture(model)[GAP:-GAP, :, 2], 3, axis=1)
    root, _, costs = (panel[:, GAP:-GAP] for panel in panels)
    assert set(np.nonzero(root)[1]) == set(range(CELL - 2, CELL + 2))
    darkest = np.argwhere(costs[1 : 6 * CELL - 1, 1 : 6 * CELL - 1] == 0).mean(axis=0) + 1.5
    assert darkest.tolist() == [3 * CELL, 4 * CELL]


@given(total=st.integers(1, 5000), rounds=st.integers(1, 9), least=st.integers(1, 300))
def test_the_last_rounds_mine_every_image(total, rounds, least):
    schedule, images = Schedule(2, rounds, least), list(range(total))
    mined = [np.concatenate(schedule.batches(k, images)) for k in range(len(schedule))]
    assert not len(mined[0]) and all(len(set(each)) == len(each) for each in mined)
    assert set(np.concatenate(mined[-3:])) == set(images)


@given(components=st.integers(1, 8), room=st.integers(1000, 30_000), share=st.floats(0, 0.5))
def test_copies_leave_room_for_negatives_that_outweigh_the_objects(components, room, share):
    objects = max(components, int(share * room))
    weighting = Weighting.of(objects, components, room)
    of_copy, of_negative = weighting.costs
    assert of_copy * weighting.copies == pytest.approx(OBJECT_COST)
    assert objects * weighting.copies <= room / 2  # even if one component takes them all
    assert of_negative * room / 2 > OBJECT_COST * objects / components
