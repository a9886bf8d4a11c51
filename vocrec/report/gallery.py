"""Small pictures of a run's hits, false positives and misses, within a budget of bytes."""

import base64
import io
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from PIL import Image

from vocrec.datasets.examples import Example
from vocrec.datasets.pictures import Picture
from vocrec.evaluation.boxes import clipped, sides
from vocrec.features.images import ImageLoader
from vocrec.report.evidence import Case, Cases

#: Of all of a report's pictures, before base64 adds a third.
BYTES = 12e6
#: A gallery has at most so many tiles, and fewer if all together would exceed USUAL_TILES.
PER_GALLERY, USUAL_TILES = 6, 720
#: Of a picture's longer side, which gives a square photograph so many bytes a pixel.
LEAST_SIDE, MOST_SIDE, BYTES_A_PIXEL = 64, 260, 0.15
QUALITIES = (70, 45, 20, 0)


@dataclass(frozen=True)
class Outline:
    kind: str  # `object` for an annotated one, and `own` for that of the case
    place: list[float]  # left, top, width and height, in percent


@dataclass(frozen=True)
class Tile:
    name: str  # of the image
    case: Case
    #: As data URLs: the photograph, if it could be read, and then any picture of the method.
    pictures: Sequence[str] = ()
    size: tuple[int, int] = (0, 0)
    outlines: Sequence[Outline] = ()


@dataclass(frozen=True)
class Galleries:
    by_class: dict[str, dict[str, list[Tile]]]  # and then by the fields of `Cases`
    legend: str  # of the method's pictures, if it has any

    def __iter__(self) -> Iterator[tuple[str, str, Tile]]:
        """Each tile, after its class and its gallery."""
        for name, galleries in self.by_class.items():
            yield from ((name, kind, tile) for kind in galleries for tile in galleries[kind])


@dataclass(frozen=True)
class Budget:
    per_gallery: int
    tile_bytes: float

    @classmethod
    def of(cls, classes: int) -> Budget:
        """For so many in all the runs that get galleries."""
        galleries = classes * len(Cases._fields)
        each = min(max(USUAL_TILES // galleries, 1), PER_GALLERY)
        return cls(each, BYTES / (each * galleries))

    def tile(
        self, name: str, case: Case, example: Example, image: Picture, shown: Image.Image | None
    ) -> Tile:
        """For the class of that `name`. `shown` is the method's picture."""
        allowance = self.tile_bytes / (2 if shown else 1)
        side = min(max(math.isqrt(int(allowance / BYTES_A_PIXEL)), LEAST_SIDE), MOST_SIDE)
        photo = Image.fromarray(image.pixels(ImageLoader(side), "RGB"))
        pictures = [photo, shown.resize(photo.size)] if shown else [photo]
        boxes = [("object", each.box) for each in example.boxes or () if each.name == name]
        boxes += [] if case.box is None else [("own", tuple(case.box))]
        outlines = [_outline(*each, example.size or image.size) for each in boxes]
        urls = [_compressed(each, allowance) for each in pictures]
        return Tile(example.id, case, urls, photo.size, outlines)


def _outline(kind: str, box: Sequence[float], frame: tuple[int, int]) -> Outline:
    shares = 100 * clipped(np.array(box, np.float64), frame) / np.tile(frame, 2)
    return Outline(kind, np.append(shares[:2], sides(shares)).round(1).tolist())


def _compressed(picture: Image.Image, allowance: float) -> str:
    for quality in QUALITIES:
        content = io.BytesIO()
        picture.save(content, "WEBP", quality=quality, method=2)
        if content.tell() <= allowance:
            break
    return data_url("image/webp", content.getvalue())


def data_url(kind: str, content: bytes) -> str:
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"
