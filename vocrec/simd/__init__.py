"""Chooses the kernels' instruction set, and lays out memory as they want it."""

import importlib
import math
import os
from types import ModuleType

import numpy as np

from vocrec.arrays import FloatArray, spans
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
    rows = aligned_zeros(*matrix.shape[:-1], padded(matrix.shape[-1]))
    rows[..., : matrix.shape[-1]] = matrix
    return rows


def pack_affine(weights: FloatArray, bias: FloatArray | float, *, spare: float = 0.0) -> FloatArray:
    """The panels that `affine.pxd` multiplies by, for each matrix in the last two axes.

    Columns added as padding yield `spare`.
    """
    *stack, inputs, outputs = weights.shape
    panels = aligned_zeros(*stack, padded(outputs) // WIDEST, inputs + 1, WIDEST)
    biases = np.full(padded(outputs), spare, np.float32)
    biases[:outputs] = bias
    panels[..., 0, :] = biases.reshape(-1, WIDEST)
    for panel, span in enumerate(spans(outputs, WIDEST)):
        panels[..., panel, 1:, : span.stop - span.start] = weights[..., span]
    return panels
