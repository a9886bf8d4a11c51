"""Box prediction (Felzenszwalb et al. 2010, section 7.1), from where the parts have moved to.

For each component, a ridge regression gives the move from the root's box to the object's.
"""

import numpy as np

from vocrec.arrays import FloatArray
from vocrec.detection.dpm.model import PartModel
from vocrec.detection.dpm.placement import Placements
from vocrec.evaluation.boxes import moved, moves

RIDGE = 30.0


def predicted(model: PartModel, placements: Placements, boxes: FloatArray) -> FloatArray:
    """`boxes` are those of the roots."""
    change = np.einsum("nt,ntk->nk", _terms(placements), model.predictors[placements.components])
    return moved(boxes, _turned(change, placements))


def lessons(placements: Placements, boxes: FloatArray, objects: FloatArray) -> FloatArray:
    """What a predictor learns from each placement: its terms, and then the move."""
    return np.hstack([_terms(placements), _turned(moves(boxes, objects), placements)])


def predictor(lessons: FloatArray) -> FloatArray:
    terms, wanted = lessons[:, :-4], lessons[:, -4:]
    return np.linalg.solve(terms.T @ terms + RIDGE * np.eye(terms.shape[1]), terms.T @ wanted)


def _terms(placements: Placements) -> FloatArray:
    return np.column_stack([np.ones(len(placements)), *placements.own_moves.transpose(2, 0, 1)])


def _turned(moves: FloatArray, placements: Placements) -> FloatArray:
    return np.where(placements.mirrored[:, None], moves * [-1, 1, 1, 1], moves)
