"""A mask or a heat map, as an image file or a NumPy array."""

from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from vocrec.arrays import Array, FloatArray
from vocrec.features.images import MOST_PIXELS, BadImageError, ImageLoader, opened

ARRAY_SUFFIX = ".npy"
#: Larger maps are shrunk to this.
LARGEST = ImageLoader(max_side=1000)
#: A picture in more colours than this is no mask of labels.
MOST_COLOURS = 128
#: The channels of a grey picture that was saved in colour differ by at most this.
GREY_SLACK = 8


def read_map(path: Path, size: tuple[int, int]) -> FloatArray:
    """(rows, columns), for an upright image of that size. An image file's range is 0..1."""
    values = _array(path) if path.suffix.lower() == ARRAY_SUFFIX else _picture(path)
    if not np.isfinite(values).all():
        raise BadImageError("it holds NaN or infinity")
    if values.shape == size != size[::-1]:
        raise BadImageError("its width and height are those of the image exchanged. Turn it.")
    small = LARGEST.working_size(*values.shape[::-1])
    if small != values.shape[::-1]:
        return np.asarray(Image.fromarray(values).resize(small, Image.Resampling.BOX))
    return values


def _array(path: Path) -> FloatArray:
    try:
        array: Array = np.lib.format.open_memmap(path, "r")
    except (OSError, ValueError, EOFError) as error:
        raise BadImageError(f"not a NumPy array of numbers ({error})") from error
    values = array.squeeze() if array.ndim > 2 else array
    if values.ndim != 2 or values.dtype.kind not in "biuf" or not 0 < values.size <= MOST_PIXELS:
        raise BadImageError(f"expected (rows, columns) of numbers, not {array.shape} {array.dtype}")
    return np.array(values, np.float32)


def _picture(path: Path) -> FloatArray:
    with opened(path) as stored:
        image = ImageOps.exif_transpose(stored)
        if image.mode == "F" or image.mode.startswith("I"):
            return np.asarray(image, np.float32) / (1 if image.mode == "F" else 2**16 - 1)
        if image.has_transparency_data and np.ptp(alpha := _bytes(image, "RGBA")[..., 3]):
            return alpha / np.float32(255)
        if image.mode in ("1", "L") or np.ptp(_bytes(image, "RGB"), axis=2).max() <= GREY_SLACK:
            return _bytes(image, "L") / np.float32(255)
        if not image.convert("RGB").getcolors(MOST_COLOURS):
            raise BadImageError("its many colours have no order. Save it in grey, or as .npy")
        return _labelled(image)


def _labelled(image: Image.Image) -> FloatArray:
    """1 wherever a mask of coloured labels is not background: index 0, or black, or else white."""
    if image.mode == "P":
        return (np.asarray(image) > 0).astype(np.float32)
    colours = _bytes(image, "RGB")
    is_black, is_white = colours.max(axis=2) == 0, colours.min(axis=2) == 255
    return 1 - (is_black if is_black.any() else is_white).astype(np.float32)


def _bytes(image: Image.Image, mode: str) -> Array:
    return np.asarray(image.convert(mode))
