"""retrieve: the test images that are most like a query, by their regions and by the pyramid."""

from pathlib import Path

import numpy as np
from PIL.Image import Image

from vocrec.arrays import IntArray
from vocrec.datasets.names import class_key
from vocrec.datasets.pictures import ImageFile
from vocrec.errors import InputError, require, some, suggestion
from vocrec.evaluation.precision import ranking
from vocrec.features.images import BadImageError
from vocrec.regions.inference import Choices
from vocrec.regions.retrieval import by_labels, pyramid_vector
from vocrec.report.regions import contact_sheet, matches_text
from vocrec.report.summary import Summary
from vocrec.stages.draw import panels_of
from vocrec.stages.graph import Graph
from vocrec.stages.search import LatentScores
from vocrec.store.keys import digest
from vocrec.store.runner import Runner


def query_of(graph: Graph) -> tuple[str, ImageFile, int | None]:
    """Its name, its image, and any class that was asked for. This is known before any work."""
    options, test = graph.config.options, graph.test
    columns = {class_key(name): column for column, name in enumerate(graph.classes)}
    column = None if options.label is None else columns.get(class_key(options.label))
    require(
        options.label is None or column is not None,
        f"label={options.label} is no class here.{suggestion(str(options.label), graph.classes)} "
        f"Choose from: {some(graph.classes)}",
    )
    name = options.query or test.ids[np.random.default_rng(options.seed).integers(len(test))]
    if name in test.index:
        return name, test.images[test.index[name]], column
    path = Path(name).expanduser()
    require(
        path.is_file(),
        f"query={name} is neither a file nor an image of split '{test.name}', "
        f"such as {test.ids[0]}.",
    )
    try:
        image = ImageFile.of(path)
        image.verify()
    except BadImageError as error:
        raise InputError(f"query={name}: {error}") from error
    return name, image, column


def retrieve(graph: Graph, run: Runner) -> Summary:
    """Labels mean something only within a class. So both rank the images that seem to show it."""
    assert isinstance(graph.outcome, LatentScores)
    latents, test, options = graph.outcome.latents, graph.test, graph.config.options
    tiled, structure = latents.search.outlook.tiles, run.value(latents.search.model).structure
    name, query, column = query_of(graph)
    ((asked, tiles),) = run.each(lambda _, get: (get(latents), get(tiled)), (query,))
    column = int(asked.scores.argmax()) if column is None else column

    found = Choices.stacked(run.values(latents, test.images))
    shows = (found.scores.argmax(axis=1) == column) | (found.scores[:, column] > 0)
    ranked = ranking(found.scores[:, column])
    ranked = ranked[[test.images[place].content != query.content for place in ranked]]
    places = ranked[shows[ranked] | (np.arange(len(ranked)) < options.matches)]
    others, images = found[places, column], tuple(test.images[place] for place in places)

    order, distances = by_labels(asked[column], others, structure, tiled.side)
    wanted = pyramid_vector(tiles, tiled.words)
    each = run.each(lambda _, get: pyramid_vector(get(tiled), tiled.words) @ wanted, images)
    cosines = np.fromiter(each, float)
    lists = {
        "regions": ("distance", order[: options.matches], distances),
        "pyramid": ("cosine", ranking(cosines)[: options.matches], cosines),
    }
    matches = {
        method: [{"image": test.ids[places[k]], measure: values[k].item()} for k in best]
        for method, (measure, best, values) in lists.items()
    }

    def pictures(best: IntArray) -> list[Image]:
        shown = query, *(images[k] for k in best)
        return list(run.each(lambda k, get: panels_of(latents, shown[k], column, get)[0], shown))

    rows = {method: pictures(best) for method, (_, best, _) in lists.items()}
    label, key = (
        graph.classes[column],
        digest([run.store[latents].description, query.digest, matches]),
    )
    sheet = run.store.workdir / "results" / f"retrieved-{digest([key, label])}.jpg"
    contact_sheet(sheet, rows, matches)
    details = {"query": name, "class": label, "test": test.name, **matches, "sheet": str(sheet)}
    return Summary(f"like {name}", details=details, body=matches_text(name, label, matches))
