"""Where training starts (Felzenszwalb et al. 2010, section 5.2): roots, facing, and parts."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from vocrec.arrays import Array, BoolArray, FloatArray, IntArray
from vocrec.detection.dpm.fourier import SIDE
from vocrec.detection.dpm.model import OCTAVES, PartModel
from vocrec.evaluation.boxes import sides
from vocrec.features.pyramid import ONE, OUTSIDE

#: A root has the area of its smallest fifth of boxes, but from so many cells to so many.
SMALL_SHARE, ROOT_AREAS = 0.2, (47, 78)
MOST_ASPECT = 9
#: Rounding its sides never gives a root more cells than this.
ROOT_ROOM = 90
#: A class has fewer components if each would otherwise get fewer boxes than this.
LEAST_BOXES = 10
#: A new part's length, and its cost for a move of one cell.
PART_LENGTH, PART_COST = 0.1, 0.02
TRIES = 20


def aspect_groups(boxes: FloatArray, components: int) -> IntArray:
    """The component of each box: equally many have each, from the widest to the tallest."""
    width, height = sides(boxes).T
    ranks = np.argsort(np.argsort(height / width, kind="stable"))
    return ranks * np.clip(len(boxes) // LEAST_BOXES, 1, components) // len(boxes)


def blank_roots(column: int, boxes: FloatArray, groups: IntArray, channels: int) -> PartModel:
    """For one class, whose `boxes` are in cells of the finest roots."""
    count = groups.max() + 1
    return PartModel(
        np.full(count, column, np.int32),
        np.array([_shape(boxes[groups == k]) for k in range(count)], np.int32),
        np.zeros((count, 0, 2), np.int32),
        np.zeros((count, OCTAVES), np.float32),
        np.zeros((count, 0, 2, 2), np.float32),
        np.zeros((count, ROOT_ROOM, channels), np.float32),
        np.zeros((count, 0, SIDE, SIDE, channels), np.float32),
        np.zeros((count, 1, 4), np.float32),
    )


def _shape(boxes: FloatArray) -> IntArray:
    width, height = sides(boxes).T
    aspect = np.clip(np.median(height / width), 1 / MOST_ASPECT, MOST_ASPECT)
    area = np.clip(np.quantile(width * height, SMALL_SHARE), *ROOT_AREAS)
    area = max(area, (SIDE / 2) ** 2 * max(aspect, 1 / aspect))  # so that a part fits across it
    return np.rint(np.sqrt([area * aspect, area / aspect]))


def facing_one_way(component: PartModel, cells: Sequence[Array]) -> Array:
    """The feature vectors of objects that are warped to its root, some of them mirrored."""
    many = component[np.zeros(len(cells), np.intp)]
    rows = np.zeros(many.vectors.shape, np.int8)
    many = many.with_vectors(rows)
    many.biases[:, -1] = 1
    for k, each in enumerate(cells):
        many.root(k)[:] = each
    mirrored = many.mirrored().vectors
    return np.where(facing_back(rows, mirrored)[:, None], mirrored, rows)


def facing_back(rows: Array, mirrored: Array) -> BoolArray:
    """Which objects to mirror, so that all face one way: that makes their mean least symmetric."""
    differences = rows.astype(np.float32) - mirrored
    signs = np.sign(np.random.default_rng(0).standard_normal((len(rows), TRIES), np.float32))
    squares = np.vecdot(differences, differences)[:, None]
    for _ in range(TRIES):
        agreement = differences @ (differences.T @ signs) - squares * signs
        signs = (signs + np.sign(agreement)) / 2  # by halves, or two could keep exchanging sides
    signs = np.where(signs < 0, -1, 1).astype(np.float32)
    return signs[:, np.linalg.norm(differences.T @ signs, axis=0).argmax()] < 0


def with_parts(model: PartModel, count: int) -> PartModel:
    """Each is a piece of the enlarged root. Together they cover most of its positive weights."""
    anchors = np.zeros((len(model), count, 2), np.int32)
    parts = np.zeros((len(model), count, *model.parts.shape[2:]), np.float32)
    for k in range(len(model)):
        root = cv2.resize(model.root(k), None, fx=2, fy=2, interpolation=cv2.INTER_CUBIC)
        root[..., OUTSIDE] = 0
        anchors[k] = _covering((root.clip(0) ** 2).sum(axis=2), count)
        for part, (y, x) in zip(parts[k], anchors[k], strict=True):
            part[:] = root[y : y + SIDE, x : x + SIDE]
            part *= PART_LENGTH / ONE / max(float(np.linalg.norm(part)), 1e-20)
    costs = np.tile(np.array([PART_COST, 0], np.float32), (len(model), count, 2, 1))
    predictors = np.zeros((len(model), 1 + 2 * count, 4), np.float32)
    return replace(model, anchors=anchors, costs=costs, parts=parts, predictors=predictors)


def _covering(energy: FloatArray, count: int) -> IntArray:
    """From random places, each square in turn moves to where it adds most. The best try wins."""
    rng, places = np.random.default_rng(0), np.subtract(energy.shape, SIDE - 1)
    masks = np.zeros((*places, *energy.shape), np.float32)
    for y, x in np.ndindex(*places):
        masks[y, x, y : y + SIDE, x : x + SIDE] = 1
    masks, energy = masks.reshape(places.prod(), -1), energy.ravel()
    tries = rng.integers(len(masks), size=(count, 10 * TRIES))
    covers = masks[tries].sum(axis=0)
    for _ in range(4):
        for chosen in tries:
            covers -= masks[chosen]
            # What others cover counts a little, so that spare parts do not all take one corner.
            chosen[:] = ((energy * 0.01**covers) @ masks.T).argmax(axis=1)
            covers += masks[chosen]
    best = tries[:, ((covers > 0) @ energy).argmax()]
    return np.column_stack(np.unravel_index(best, places))
