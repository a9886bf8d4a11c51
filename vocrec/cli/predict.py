"""`predict`: a model file and some images in, labels or boxes out."""

import os
from collections.abc import Sequence

from vocrec.cli.progress import progress
from vocrec.cli.request import Request
from vocrec.errors import bullets, count, require
from vocrec.files import to_json
from vocrec.model.file import load
from vocrec.model.inputs import listed
from vocrec.parallel import Workers, usable_cores
from vocrec.report.drawing import BOXES_SUFFIX, CELLS_SUFFIX, draw_all, drawing_paths
from vocrec.report.output import check_output, write_output
from vocrec.report.predictions import boxes_csv, predictions_csv, predictions_json, predictions_text


def predict(request: Request, paths: Sequence[str]) -> None:
    """Fails if any image could not be read, but only after giving the results for the rest."""
    paths = [*paths, *request.images]
    require(
        request.model and paths,
        "name a model and some images: vocrec predict model=FILE images=PATH",
    )
    images = [os.fspath(image) for image in listed(paths)]  # type: ignore[arg-type]
    if request.draw:  # earlier drawings may lie among the photos
        images = [image for image in images if not image.endswith((BOXES_SUFFIX, CELLS_SUFFIX))]
    require(images, f"there is no image in {', '.join(paths)}.")
    check_output(request.output, [request.model, *images])

    model = load(str(request.model), network=request.network)
    detects, drawings = model.task == "detection", []
    if request.draw:
        drawings = drawing_paths(request.draw, images, BOXES_SUFFIX if detects else CELLS_SUFFIX)
    predictions = model.predict(
        images,
        threshold=request.threshold,
        side_root=request.side_root,
        threads=request.threads,
        progress=progress,
    )
    failed = [f"{each.image}: {each.error}" for each in predictions if each.error]
    if not request.output:
        print(predictions_text(predictions), flush=True)
    elif request.output.lower().endswith(".csv"):
        table = boxes_csv(predictions) if detects else predictions_csv(model.classes, predictions)
        write_output(request.output, table)
    else:
        write_output(request.output, to_json(predictions_json(model.classes, predictions)))
    workers = Workers(request.threads or usable_cores())
    if drawings and detects:
        draw_all(predictions, model.classes, drawings, workers)
    elif drawings:
        from vocrec.stages.draw import draw_predicted  # most predictions draw nothing

        draw_predicted(model.reading(request.side_root), predictions, drawings, workers)
    require(
        not failed,
        f"{len(failed):,} of {count(len(images), 'image')} could not be read:\n{bullets(failed)}",
    )
