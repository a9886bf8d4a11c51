"""`draw=DIR` for a classifier: pictures of how images are pooled."""

from collections.abc import Sequence
from pathlib import Path

from vocrec.model.graphs import in_order
from vocrec.model.inputs import as_picture
from vocrec.model.model import Model
from vocrec.model.prediction import Prediction
from vocrec.parallel import Workers, one_blas_thread
from vocrec.report.cells import save_cells
from vocrec.stages.pool import Pooled
from vocrec.stages.predict import scored_vectors
from vocrec.stages.vectors import Learnable
from vocrec.store.memory import MemoryRun
from vocrec.store.nodes import Images, Lookup, Run


def draw_cells(
    run: Run, vectors: Learnable, images: Images, columns: Sequence[int], paths: Sequence[Path]
) -> None:
    """Where each class has its own map, an image is shown with that of the class in `columns`."""

    def draw(place: int, get: Lookup) -> None:
        _, own = vectors.by_class[columns[place] % len(vectors.by_class)]
        pooled = next(node for node in in_order(own) if isinstance(node, Pooled))
        descriptors = pooled.codes.projected.descriptors
        pixels = images[place].pixels(descriptors.loader, "RGB")
        side = pooled.guide.map(get) if pooled.guide else None
        save_cells(paths[place], pixels, side, get(descriptors), pooled.partition(get))

    with run.progress("draw", len(images), "image") as tick:
        for _ in run.each(draw, images):
            tick()


def draw_predicted(
    model: Model, predictions: Sequence[Prediction], paths: Sequence[Path], workers: Workers
) -> None:
    """Each image that could be read, with the map of its likeliest class."""
    read = [(each, path) for each, path in zip(predictions, paths, strict=True) if each.label]
    images = tuple(as_picture(each.image) for each, _ in read)
    columns = [model.classes.index(str(each.label)) for each, _ in read]
    with one_blas_thread():
        vectors = scored_vectors(model.output)
        draw_cells(MemoryRun(workers), vectors, images, columns, [path for _, path in read])
