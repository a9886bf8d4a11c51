import numpy as np

from vocrec.simd.halves import as_halves, widen


def test_every_finite_half_converts_as_in_numpy(instruction_set):
    halves = np.arange(2**16, dtype=np.uint16).view(np.float16)
    rows = np.resize(halves[np.isfinite(halves)], (2000, 37))[:, 1:]
    floats = widen(rows, np.empty((2000, 40), np.float32)[:, :36])
    assert floats.tobytes() == rows.astype(np.float32).tobytes()

    exact = np.unique(floats)
    ties = (exact[:-1] + exact[1:]) / 2
    values = np.concatenate(
        [exact, ties, np.nextafter(ties, 0), np.nextafter(ties, np.inf), [1e-40]], dtype="f"
    )
    assert as_halves(values).tobytes() == values.astype(np.float16).tobytes()
