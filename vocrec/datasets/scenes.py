"""Draws synthetic scenes: textured objects among clutter, on a background that hints at them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

from vocrec.arrays import FloatArray
from vocrec.datasets.examples import Annotation

#: Objects with a side shorter than this are marked difficult.
DIFFICULT_SIDE = 30


@dataclass(frozen=True)
class Kind:
    texture: Callable[[FloatArray, FloatArray], FloatArray]  # of phases; light where positive
    height: float  # where it tends to be, from 0 at the top to 1
    grain: tuple[int, int]  # of its usual background, in pixels across and down


def _bricks(u: FloatArray, v: FloatArray) -> FloatArray:
    course = np.round(v / (2 * np.pi))
    joints = np.cos(u / 2 + np.pi * course)
    return np.minimum(np.cos(v), joints) + 0.7


KINDS = {
    "bricks": Kind(_bricks, 0.7, (24, 6)),
    "checks": Kind(lambda u, v: np.sin(u / 1.4) * np.sin(v / 1.4), 0.3, (24, 6)),
    "dots": Kind(lambda u, v: np.cos(u) + np.cos(v) - 0.6, 0.3, (6, 24)),
    "rings": Kind(lambda u, v: np.cos(np.hypot(u, v)), 0.7, (6, 24)),
    "spokes": Kind(lambda u, v: np.cos(9 * np.arctan2(v, u)), 0.3, (8, 8)),
    "stripes": Kind(lambda u, v: np.cos(v), 0.7, (8, 8)),
    "waves": Kind(lambda u, v: np.cos(v + 1.3 * np.sin(u / 1.5)), 0.3, (30, 30)),
    "weave": Kind(lambda u, v: np.minimum(np.cos(u), np.cos(v)) + 0.6, 0.7, (30, 30)),
}


def draw_scene(subject: str, rng: np.random.Generator) -> tuple[Image.Image, list[Annotation]]:
    """A scene with an object of class `subject`, and perhaps others."""
    size = (int(rng.integers(160, 224)), int(rng.integers(128, 176)))
    names = list(KINDS)
    setting = subject if rng.random() < 0.6 else str(rng.choice(names))
    image = _background(KINDS[setting].grain, size, rng)
    _clutter(image, 12, rng)
    cast = [*map(str, rng.choice(names, rng.integers(0, 3))), subject]
    annotations = [_place(image, name, rng) for name in cast]
    _clutter(image, 3, rng)
    pixels = np.asarray(image.filter(ImageFilter.GaussianBlur(rng.uniform(0.3, 1.0))))
    noisy = pixels + rng.normal(0, rng.uniform(2, 9), (*pixels.shape[:2], 1))
    return Image.fromarray(noisy.clip(0, 255).astype(np.uint8)), annotations


def _background(
    grain: tuple[int, int], size: tuple[int, int], rng: np.random.Generator
) -> Image.Image:
    shades = rng.normal(0, 18, (size[1] // grain[1], size[0] // grain[0], 1))
    coarse = (rng.uniform(70, 190, 3) + shades).clip(0, 255).astype(np.uint8)
    return Image.fromarray(coarse).resize(size, Image.Resampling.BICUBIC)


def _clutter(image: Image.Image, shapes: int, rng: np.random.Generator) -> None:
    draw = ImageDraw.Draw(image)
    for _ in range(shapes):
        corners = (rng.random(2) * image.size + rng.normal(0, 16, (3, 2))).ravel().tolist()
        colour = tuple(rng.integers(30, 226, 3).tolist())
        if rng.random() < 0.5:
            draw.polygon(corners, fill=colour)
        else:
            draw.line(corners, fill=colour, width=int(rng.integers(1, 4)))


def _place(image: Image.Image, name: str, rng: np.random.Generator) -> Annotation:
    kind = KINDS[name]
    width, height = (rng.uniform(30, 80) * rng.uniform(0.8, 1.25, 2)).astype(int).tolist()
    left = int(rng.integers(0, image.width - width + 1))
    top = round(np.clip(rng.normal(kind.height, 0.2), 0, 1) * (image.height - height))

    y, x = np.mgrid[:height, :width] - np.array([height - 1, width - 1])[:, None, None] / 2
    phase = (x + 1j * y) * np.exp(1j * rng.normal(0, 0.35)) * 2 * np.pi / rng.uniform(7, 15)
    shade = np.tanh(3 * kind.texture(phase.real, phase.imag))[..., None] * rng.uniform(15, 60)
    patch = (rng.uniform(70, 185, 3) + shade).astype(np.uint8)
    roundness = rng.uniform(2, 6)
    inside = np.abs(2 * x / width) ** roundness + np.abs(2 * y / height) ** roundness <= 1
    image.paste(Image.fromarray(patch), (left, top), Image.fromarray(inside))
    box = (left, top, left + width, top + height)
    return Annotation(name, box, min(width, height) < DIFFICULT_SIDE)
