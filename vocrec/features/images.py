"""Decoding images, upright and at a bounded size."""

import struct
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

import numpy as np
from PIL import ExifTags, Image, UnidentifiedImageError

from vocrec.arrays import ByteArray
from vocrec.errors import InputError, require

with suppress(ImportError):  # the `heic` extra
    import pillow_heif

    pillow_heif.register_heif_opener()

MOST_PIXELS = 256_000_000

# Pillow warns from this size and refuses twice as much, which by default shuts out some phones.
if Image.MAX_IMAGE_PIXELS:
    Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS, MOST_PIXELS // 2)
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)

_TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


class BadImageError(InputError):
    """An image that cannot be used; the message is the cause."""


@dataclass(frozen=True)
class Header:
    size: tuple[int, int]  # width and height, as stored
    upright_size: tuple[int, int]  # after the EXIF rotation


def read_header(file: Path | BinaryIO) -> Header:
    with opened(file) as image:
        return Header(image.size, upright_size(image))


def upright_size(image: Image.Image) -> tuple[int, int]:
    return image.size[::-1] if _orientation(image) >= 5 else image.size


def white_level(brightest: int) -> int:
    """Cameras put 10, 12 or 14 bits in a 16-bit file, which would otherwise look blank."""
    return next(2**bits - 1 for bits in (8, 10, 12, 14, 16, 32) if brightest < 2**bits)


def verify(file: Path | BinaryIO) -> None:
    """Decodes all of the image, as cheaply as its format allows."""
    with opened(file) as image:
        image.draft("L", (1, 1))
        _as_seen(image).convert("L")


@dataclass(frozen=True)
class ImageLoader:
    """Shrinks images whose longer side exceeds `max_side`; none is enlarged."""

    max_side: int = 500

    def __post_init__(self) -> None:
        require(self.max_side >= 1, "max_side must be at least 1")

    def working_size(self, width: int, height: int) -> tuple[int, int]:
        scale = min(1.0, self.max_side / max(width, height))
        return max(1, round(width * scale)), max(1, round(height * scale))

    def __call__(self, file: Path | BinaryIO, mode: str = "L", *, exif: bool = True) -> ByteArray:
        with opened(file) as image:
            size = self.working_size(*image.size)
            image.draft(mode, size)  # a JPEG then skips the colour and detail that we would drop
            return _pixels(image, mode, size, exif)

    def convert(self, image: Image.Image, mode: str = "L") -> ByteArray:
        """The same for an image in memory, which is left as it is."""
        with _worded_errors():
            return _pixels(image, mode, self.working_size(*image.size), exif=True)


def _pixels(image: Image.Image, mode: str, size: tuple[int, int], exif: bool) -> ByteArray:
    turn = _TURNS.get(_orientation(image)) if exif else None
    resized = _as_seen(image).convert(mode).resize(size, Image.Resampling.BICUBIC)
    return np.asarray(resized if turn is None else resized.transpose(turn))


def _as_seen(image: Image.Image) -> Image.Image:
    """Does what `convert` would get wrong: it clips deep images, refuses Lab and ignores alpha."""
    if image.mode.startswith("I"):
        scale = 255 / white_level(int(np.asarray(image).max()))
        return image.convert("I").point(lambda value: value * scale + 0.5)
    if image.mode == "F" and np.nanmax(np.asarray(image)) <= 1:
        return image.point(lambda value: value * 255 + 0.5)
    if image.mode == "LAB":
        return image.convert("RGB")
    if image.has_transparency_data:
        white = Image.new("RGBA", image.size, "white")
        return Image.alpha_composite(white, image.convert("RGBA"))
    return image


def _orientation(image: Image.Image) -> int:
    """The EXIF orientation that is still to be applied. Damaged EXIF data counts as none."""
    if image.format == "TIFF":  # Pillow turns these itself
        return 1
    with suppress(SyntaxError, struct.error):
        # PNG's own method would decode the whole image, in search of a misplaced tag.
        tag = Image.Image.getexif(image).get(ExifTags.Base.Orientation)
        if tag in _TURNS:
            return int(tag)
    return 1


@contextmanager
def opened(file: Path | BinaryIO) -> Iterator[Image.Image]:
    """What goes wrong with the file, then or later in the block, is a `BadImageError`."""
    with _worded_errors(), Image.open(file) as image:
        if image.width * image.height > MOST_PIXELS:
            raise Image.DecompressionBombError
        if image.format == "EPS":  # decoding it would run it, in Ghostscript
            raise UnidentifiedImageError
        yield image


@contextmanager
def _worded_errors() -> Iterator[None]:
    try:
        yield
    except UnidentifiedImageError as error:
        raise BadImageError("not an image, or in an unknown format") from error
    except Image.DecompressionBombError as error:
        limit = f"{MOST_PIXELS / 1e6:g} megapixels"
        raise BadImageError(f"larger than {limit}, the limit for an image") from error
    except (OSError, SyntaxError, ValueError, EOFError, RuntimeError) as error:
        raise BadImageError(str(error).strip()) from error
