"""`draw=DIR` for a classifier: pictures of how images are pooled, into cells or regions."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from PIL.Image import Image

from vocrec.datasets.pictures import Picture
from vocrec.model.graphs import in_order
from vocrec.model.inputs import as_picture
from vocrec.model.model import Model
from vocrec.model.prediction import Prediction
from vocrec.parallel import Workers, one_blas_thread
from vocrec.report.cells import cell_panels, side_by_side
from vocrec.report.drawing import save_jpeg
from vocrec.report.regions import with_regions
from vocrec.stages.pool import Pooled
from vocrec.stages.predict import GatheredScores, Scores
from vocrec.stages.search import Latents
from vocrec.stages.vectors import Learnable
from vocrec.store.memory import MemoryRun
from vocrec.store.nodes import Images, Lookup, Node, Run


def subject_of(output: Node[Any]) -> Learnable | Latents:
    """What there is to show of the classifier that makes `output`."""
    kinds = Scores, GatheredScores, Latents
    node = next(node for node in in_order(output) if isinstance(node, kinds))
    return node if isinstance(node, Latents) else node.vectors


def panels_of(
    subject: Learnable | Latents, image: Picture, column: int | None, get: Lookup
) -> list[Image]:
    """As the class in `column` sees it, where that matters. Regions default to the best-scoring."""
    if isinstance(subject, Latents):
        search = subject.search
        pixels, structure = image.pixels(search.outlook.loader, "RGB"), get(search.model).structure
        found = get(subject)
        column = int(found.scores.argmax()) if column is None else column
        return [with_regions(pixels, found[column], structure, search.settings.side)]
    _, own = subject.by_class[(column or 0) % len(subject.by_class)]
    pooled = next(node for node in in_order(own) if isinstance(node, Pooled))
    descriptors = pooled.codes.projected.descriptors
    pixels = image.pixels(descriptors.loader, "RGB")
    side = pooled.guide.map(get) if pooled.guide else None
    return cell_panels(pixels, side, get(descriptors), pooled.partition(get))


def draw(
    run: Run,
    subject: Learnable | Latents,
    images: Images,
    columns: Sequence[int | None],
    paths: Sequence[Path],
) -> None:
    def save(place: int, get: Lookup) -> None:
        save_jpeg(
            paths[place], side_by_side(panels_of(subject, images[place], columns[place], get))
        )

    with run.progress("draw", len(images), "image") as tick:
        for _ in run.each(save, images):
            tick()


def draw_predicted(
    model: Model, predictions: Sequence[Prediction], paths: Sequence[Path], workers: Workers
) -> None:
    """Each image that could be read, as its likeliest class sees it."""
    read = [(each, path) for each, path in zip(predictions, paths, strict=True) if each.label]
    images = tuple(as_picture(each.image) for each, _ in read)
    columns = [model.classes.index(str(each.label)) for each, _ in read]
    with one_blas_thread():
        subject = subject_of(model.output)
        draw(MemoryRun(workers), subject, images, columns, [path for _, path in read])
