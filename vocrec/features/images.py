"""Decoding images, upright and at a bounded size."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from vocrec.arrays import ByteArray
from vocrec.errors import InputError, require

# Pillow refuses more than 179 megapixels, which is our limit too. It warns from half of that.
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)


class BadImageError(InputError):
    """An image file that cannot be used; the message is the cause."""


@contextmanager
def _opened(file: Path | BinaryIO) -> Iterator[Image.Image]:
    try:
        with Image.open(file) as image:
            yield image
    except UnidentifiedImageError as error:
        raise BadImageError("not an image, or in an unknown format") from error
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError) as error:
        raise BadImageError(str(error)) from error


def stored_size(file: Path | BinaryIO) -> tuple[int, int]:
    """Width and height, from the header alone."""
    with _opened(file) as image:
        return image.size


@dataclass(frozen=True)
class ImageLoader:
    """Shrinks images whose longer side exceeds `max_side`; none is enlarged."""

    max_side: int = 500

    def __post_init__(self) -> None:
        require(self.max_side >= 1, "max_side must be at least 1")

    def working_size(self, width: int, height: int) -> tuple[int, int]:
        scale = min(1.0, self.max_side / max(width, height))
        return max(1, round(width * scale)), max(1, round(height * scale))

    def __call__(self, file: Path | BinaryIO, mode: str = "L") -> ByteArray:
        with _opened(file) as image:
            size = self.working_size(*image.size)
            image.draft(mode, size)  # a JPEG then skips the colour and detail that we would drop
            if image.mode.startswith("I"):  # 16 bits, which convert() would clip at 255
                image = image.convert("I").point(lambda value: value / 257 + 0.5)
            resized = image.convert(mode).resize(size, Image.Resampling.BICUBIC)
            ImageOps.exif_transpose(resized, in_place=True)
            return np.asarray(resized)
