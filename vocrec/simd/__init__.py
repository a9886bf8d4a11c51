"""Chooses the kernels' instruction set, and lays out memory as they want it."""

import importlib
import math
import os
from types import ModuleType

import numpy as np

from vocrec.arrays import FloatArray
from vocrec.errors import require
from vocrec.simd._cpu import instruction_sets

#: Floats in the widest vector, and in a cache line.
WIDEST = 16

AVAILABLE = instruction_sets()
INSTRUCTION_SET = os.environ.get("VOCREC_SIMD") or AVAILABLE[-1]


def load_kernel(name: str, instruction_set: str = INSTRUCTION_SET) -> ModuleType:
    require(
        instruction_set in AVAILABLE,
        f"VOCREC_SIMD={instruction_set} cannot run here. Choose from: {', '.join(AVAILABLE)}",
    )
    return importlib.import_module(f"{name}_{instruction_set}")


def padded(length: int) -> int:
    """`length` rounded up to whole vectors."""
    return -(-length // WIDEST) * WIDEST


def aligned_empty(*shape: int) -> FloatArray:
    """float32 that starts on a cache line; a vector that straddles two loads at half speed."""
    size = math.prod(shape)
    memory = np.empty(size + WIDEST, np.float32)
    start = -memory.ctypes.data // memory.itemsize % WIDEST
    return memory[start : start + size].reshape(shape)


def aligned_zeros(*shape: int) -> FloatArray:
    array = aligned_empty(*shape)
    array.fill(0)
    return array


def padded_rows(matrix: FloatArray) -> FloatArray:
    """A copy with zeros after each row, up to whole vectors."""
    rows = aligned_zeros(len(matrix), padded(matrix.shape[1]))
    rows[:, : matrix.shape[1]] = matrix
    return rows


def pack_affine(weights: FloatArray, bias: FloatArray, *, spare: float = 0.0) -> FloatArray:
    """The panels that `affine.pxd` multiplies by. Columns added as padding yield `spare`."""
    inputs, outputs = weights.shape
    matrix = np.zeros((inputs + 1, padded(outputs)), np.float32)
    matrix[0] = spare
    matrix[:, :outputs] = np.vstack([bias, weights])
    panels = aligned_zeros(padded(outputs) // WIDEST, inputs + 1, WIDEST)
    panels[:] = matrix.reshape(inputs + 1, -1, WIDEST).swapaxes(0, 1)
    return panels
