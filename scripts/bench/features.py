"""The other features beside our SIFT, on one thread."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from scripts.bench import peers
from scripts.bench.timing import compare, each, heading
from vocrec.arrays import Array, ByteArray
from vocrec.features.color import ColorMoments
from vocrec.features.grid import DenseFeature
from vocrec.features.hog import DenseHog
from vocrec.features.images import ImageLoader
from vocrec.features.lbp import BINS, DenseLbp
from vocrec.features.opponent_sift import OpponentSift
from vocrec.features.sift import DenseSift

SIZES = {"as given": None, "64 x 64": (64, 64), "2000 x 1500": (2000, 1500)}


def features(paths: Sequence[Path]) -> None:
    for name, size in SIZES.items():
        heading(f"Features, an image, {name}")
        colour: list[Array] = [
            ImageLoader()(path, "RGB") for path in paths[: 2 if name == "2000 x 1500" else None]
        ]
        colour = [cv2.resize(image, size) if size else image for image in colour]
        images: dict[str, list[Array]] = {
            "RGB": colour,
            "L": [cv2.cvtColor(image, cv2.COLOR_RGB2GRAY) for image in colour],
        }
        sift = each(DenseSift(), images["L"], repeats=5)
        for feature, peer in [
            (ColorMoments(), opencv_color),
            (DenseHog(), opencv_hog),
            (DenseLbp(), opencv_lbp),
        ]:
            theirs = {
                "our SIFT": sift,
                "OpenCV + NumPy": each(peer, images[feature.mode], repeats=2),
            }
            ours = each(feature, images[feature.mode], repeats=5)
            compare(type(feature).__name__, ours, theirs, {"our SIFT": 1})
        planes = [image.transpose(2, 0, 1).astype(np.float32, order="C") / 255 for image in colour]
        vlfeat = each(lambda three: list(map(peers.vlfeat_sift, three)), planes)
        ours = each(OpponentSift(), colour, repeats=5)
        compare("OpponentSift", ours, {"our SIFT, three times": 3 * sift, "VLFeat": vlfeat})


def _gathered(cells: ByteArray, side: int, apart: int, every: int) -> ByteArray:
    """Descriptors from a map of cells: `side` squared that are `apart`, at steps of `every`."""
    windows = np.lib.stride_tricks.sliding_window_view(cells, ((side - 1) * apart + 1,) * 2, (0, 1))
    return np.ascontiguousarray(
        windows[::every, ::every, :, ::apart, ::apart].transpose(0, 1, 3, 4, 2)
    )


def opencv_color(image: ByteArray) -> list[ByteArray]:
    found = []
    for size in DenseFeature.sizes:
        mean = cv2.boxFilter(image, cv2.CV_32F, (size, size))[::2, ::2]
        squares = cv2.sqrBoxFilter(image, cv2.CV_32F, (size, size))[::2, ::2]
        variances: Array = np.maximum(squares - mean**2, 0)
        spreads: Array = 2 * np.sqrt(variances)
        cells = np.dstack([mean, spreads]).astype(np.uint8)
        found.append(_gathered(cells, 4, size // 2, 2))
    return found


def opencv_hog(image: ByteArray) -> list[ByteArray]:
    """Simpler than ours: hard votes, and each cell is normalised by itself."""
    dx, dy = (cv2.Sobel(image, cv2.CV_32F, *order, ksize=1) for order in ((1, 0), (0, 1)))
    magnitudes, angles = cv2.cartToPolar(dx, dy)
    grid = _histograms((angles * (9 / np.pi)).astype(np.uint8) % 18, 18, magnitudes)
    found = []
    for size in DenseFeature.sizes:
        signed = cv2.blur(grid, (size // 2,) * 2)
        cells = np.dstack([signed, signed[..., :9] + signed[..., 9:]])
        cells = (cells / np.sqrt(np.vecdot(cells, cells) + 1e-4)[..., None]).clip(max=0.2)
        found.append(_gathered((1024 * cells).astype(np.uint8), 2, size // 2, 1))
    return found


def _histograms(bins: Array, count: int, weights: Array | None = None) -> Array:
    """Of each square of 4 pixels."""
    rows, columns = (-(-side // 4) for side in bins.shape)
    y, x = np.ogrid[: bins.shape[0], : bins.shape[1]]
    places = (y // 4 * columns * count + x // 4 * count + bins).ravel()
    sums = np.bincount(places, None if weights is None else weights.ravel(), rows * columns * count)
    return sums.reshape(rows, columns, count).astype(np.float32)


def opencv_lbp(image: ByteArray) -> list[ByteArray]:
    found, (height, width) = [], image.shape
    for size in DenseFeature.sizes:
        r, patterns = (size + 2) // 4, np.zeros((height, width), np.uint8)
        wide = np.pad(image, r, "edge")
        for bit, (y, x) in enumerate(
            [(0, 0), (0, 1), (0, 2), (1, 2), (2, 2), (2, 1), (2, 0), (1, 0)]
        ):
            brighter = wide[y * r :, x * r :][:height, :width] >= image
            patterns |= brighter.view(np.uint8) << bit
        grid = _histograms(cv2.LUT(patterns, BINS), 59)
        cells = 255 / 4 * np.sqrt(cv2.blur(grid, (size // 2,) * 2).clip(0))
        found.append(_gathered(cells.astype(np.uint8), 2, size // 2, 1))
    return found
