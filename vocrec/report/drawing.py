"""Images with a detector's boxes drawn on them."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from vocrec.errors import require
from vocrec.features.images import ImageLoader
from vocrec.files import is_writable, replacing
from vocrec.model.prediction import Prediction
from vocrec.parallel import Workers
from vocrec.report.tables import printable

if TYPE_CHECKING:
    from PIL.Image import Image

BOXES_SUFFIX, CELLS_SUFFIX = ".boxes.jpg", ".cells.jpg"
LOADER = ImageLoader(max_side=1600)
#: Successive classes turn this far round the colour wheel, so that no two come close.
GOLDEN_ANGLE = 137.5


def drawing_paths(folder: str, images: Sequence[str], suffix: str) -> list[Path]:
    """Where each image's drawing goes. Subfolders and endings are kept, so no two collide."""
    place, sources = Path(folder).expanduser(), [Path(os.path.abspath(each)) for each in images]  # noqa: PTH100  (links stay)
    require(
        is_writable(place) and not place.is_file(),
        f"draw={folder} is not a folder that can be written to. Choose another.",
    )
    top = os.path.commonpath([source.parent for source in sources])
    return [place / f"{source.relative_to(top)}{suffix}" for source in sources]


def colour_of(number: int) -> str:
    return f"hsv({round(number * GOLDEN_ANGLE) % 360},70%,100%)"


def draw_all(
    predictions: Sequence[Prediction],
    classes: Sequence[str],
    paths: Sequence[Path],
    workers: Workers,
) -> None:
    workers.run(lambda i: _draw(predictions[i], classes, paths[i]), range(len(paths)))


def _draw(prediction: Prediction, classes: Sequence[str], path: Path) -> None:
    from PIL import Image, ImageDraw, ImageFont  # most predictions draw nothing

    if not prediction.size:
        return
    image = Image.fromarray(LOADER(Path(prediction.image), "RGB"))
    scale, unit = image.width / prediction.size[0], max(1, round(max(image.size) / 400))
    draw, font = ImageDraw.Draw(image), ImageFont.load_default(8 + 4 * unit)
    for each in reversed(prediction.boxes or ()):  # the likeliest ends on top
        colour = colour_of(classes.index(each.label))
        box = [side * scale for side in each.box]
        text = f"{printable(each.label)} {each.probability:.2f}"
        corner = box[0] + unit, box[1] + unit
        draw.rectangle(box, outline=colour, width=unit + 1)
        draw.rectangle(draw.textbbox(corner, text, font, "lt", stroke_width=unit), fill=colour)
        draw.text(corner, text, "black", font, "lt")
    save_jpeg(path, image)


def save_jpeg(path: Path, image: Image) -> None:
    with replacing(path) as temporary:
        image.save(temporary, "JPEG", quality=90)
