"""A note says what a constraint was made from, in few enough numbers to keep between rounds.

They are an image, an object's copy or −1 for a negative, and then the fields of a placement.
"""

import numpy as np

from vocrec.arrays import Array, IntArray
from vocrec.detection.dpm.placement import Placements
from vocrec.learning.constraints import Constraints

IMAGE, OBJECT, COMPONENT, MOVES = 0, 1, 2, 7


def notes_of(image: int, objects: IntArray | int, placements: Placements) -> IntArray:
    count = len(placements)
    *fields, moves = vars(placements).values()
    columns = np.full(count, image), np.broadcast_to(objects, count), *fields
    return np.column_stack([*columns, moves.reshape(count, 2 * moves.shape[1])]).astype(np.int32)


def noted(notes: IntArray) -> Placements:
    moves = notes[:, MOVES:].astype(np.int8).reshape(len(notes), (notes.shape[1] - MOVES) // 2, 2)
    components, mirrored, levels = notes[:, COMPONENT : COMPONENT + 3].T
    return Placements(components, mirrored, levels, notes[:, MOVES - 2 : MOVES], moves)


def constraints_of(rows: Array, notes: IntArray, costs: tuple[float, float]) -> Constraints:
    """All placements with a root in one place, either way round, are one negative example.

    `costs` are those of an object's copy and of a negative.
    """
    is_object = notes[:, OBJECT] >= 0
    _, _, _, _, level, top, left = notes[:, :MOVES].T.astype(np.int64)
    places = ((notes[:, IMAGE] * np.int64(2**9) + level) * 2**15 + top + 64) * 2**15 + left + 64
    return Constraints(
        rows * np.where(is_object, 1, -1).astype(np.int8)[:, None],
        np.ones(len(rows), np.float32),
        np.where(is_object, *costs).astype(np.float32),
        np.where(is_object, -1 - notes[:, OBJECT], places),
        notes,
    )
