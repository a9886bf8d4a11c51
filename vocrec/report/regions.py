"""Pictures of a window and its regions, and lists and sheets of the images like a query."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageColor, ImageDraw, ImageFont

from vocrec.arrays import ByteArray
from vocrec.evaluation.boxes import enlarged
from vocrec.regions.inference import Choices
from vocrec.regions.retrieval import ABSENT, shown_labels
from vocrec.regions.structure import Structure
from vocrec.report.drawing import colour_of, save_jpeg
from vocrec.report.tables import printable, text_table

WINDOW, OCCLUDED = "cyan", "black"
#: The opacity of a region's colour, out of 255.
TINT = 30
#: The share of its sides by which a region is drawn smaller, so that neighbours stand apart.
INSET = 0.07
#: Of one picture on a sheet, and of the line under it, in pixels.
THUMBNAIL, CAPTION = 220, 24

type Matches = Mapping[str, Sequence[Mapping[str, Any]]]


def with_regions(
    pixels: ByteArray, choices: Choices, structure: Structure, side: int
) -> Image.Image:
    """As in Bilen et al. 2014, Figure 4: the same colour is the same appearance model."""
    photo = Image.fromarray(pixels)
    draw, unit = ImageDraw.Draw(photo, "RGBA"), max(1, round(max(photo.size) / 170))
    scale = np.tile(np.subtract(photo.size, 1), 2) / side
    boxes, labels = (
        structure.rectangles(choices.windows, side),
        shown_labels(choices, structure, side),
    )
    for region in range(len(labels) - bool(structure.whole)):
        if labels[region] != ABSENT:
            model = int(structure.models[region, labels[region]])
            colour = ImageColor.getrgb(colour_of(model) if model >= 0 else OCCLUDED)
            draw.rectangle(
                enlarged(boxes[region] * scale, -INSET).tolist(), (*colour, TINT), colour, unit
            )
    window = (choices.windows * scale).tolist()
    draw.rectangle(window, outline=OCCLUDED, width=3 * unit)  # sets it off from any region's colour
    draw.rectangle(window, outline=WINDOW, width=2 * unit)
    return photo


def matches_text(query: str, label: str, matches: Matches) -> str:
    pairs = enumerate(zip(matches["regions"], matches["pyramid"], strict=True), 1)
    rows = [[str(rank), *_texts(ours), *_texts(theirs)] for rank, (ours, theirs) in pairs]
    table = text_table([["", "by regions", "distance", "by pyramid", "cosine"], *rows], (0, 2, 4))
    return f"like {printable(query)}, as {printable(label)}\n{table}"


def contact_sheet(path: Path, rows: Mapping[str, Sequence[Image.Image]], matches: Matches) -> None:
    """A row for each method, which starts with the query."""
    columns, height = max(map(len, rows.values())), THUMBNAIL + CAPTION
    sheet = Image.new("RGB", (columns * THUMBNAIL, len(rows) * height), "white")
    draw, font = ImageDraw.Draw(sheet), ImageFont.load_default(13)
    for row, (method, pictures) in enumerate(rows.items()):
        texts = (
            f"{printable(name)[-22:]}  {value}" for name, value in map(_texts, matches[method])
        )
        captions = [f"query, by {method}", *texts]
        for column, (small, caption) in enumerate(zip(pictures, captions, strict=True)):
            small.thumbnail((THUMBNAIL - 6, THUMBNAIL - 6))
            left, bottom = column * THUMBNAIL + 3, row * height + THUMBNAIL
            sheet.paste(small, (left, bottom - small.height))
            draw.text((left, bottom + 3), caption, "black", font)
    save_jpeg(path, sheet)


def _texts(match: Mapping[str, Any]) -> tuple[str, str]:
    name, value = match.values()
    return name, f"{value:.3f}" if isinstance(value, float) else str(value)
