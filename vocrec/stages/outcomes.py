"""What each subcommand makes of its finished nodes."""

import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from statistics import fmean

from vocrec.datasets.pictures import Picture
from vocrec.datasets.remarks import class_remarks
from vocrec.errors import count
from vocrec.model.file import save
from vocrec.model.graphs import detached
from vocrec.model.model import Model
from vocrec.report.summary import Summary
from vocrec.stages.evaluate import judge_scores, save_scores
from vocrec.stages.extract import draw_images
from vocrec.stages.graph import Graph
from vocrec.store.keys import digest
from vocrec.store.nodes import ImageNode, ImageValues
from vocrec.store.runner import Runner


def _training(graph: Graph, runner: Runner) -> Summary:
    """The cross-validated figure lets settings be compared without touching the test split."""
    fitted, config, train = runner.value(graph.classifier), graph.config, graph.train
    summary = Summary()
    if len(fitted.held_out):
        scores = dict(zip(graph.classes, fitted.held_out[: len(train)].T, strict=True))
        judged = judge_scores(scores, train, config.dataset.ap, exclusive=graph.is_exclusive)
        summary = Summary(
            f"{config.svm.folds}-fold cross-validation on {train.name}", judged.metrics
        )
    summary = summary.noting(class_remarks(train.classes, graph.classes, train))
    return summary.adding(task=config.options.task, **_fit_details(graph, runner))


def _evaluation(graph: Graph, runner: Runner) -> Summary:
    config, test, matrix = graph.config, graph.test, runner.value(graph.scores)
    scores = dict(zip(graph.classes, matrix.T, strict=True))
    key = digest([runner.store[graph.scores].description, test.name, test.ids, graph.classes])
    folder = runner.store.workdir / "results" / key
    save_scores(folder, test, scores)
    if test.is_labelled:
        summary = judge_scores(scores, test, config.dataset.ap, exclusive=graph.is_exclusive)
    else:
        submission = config.dataset.submit(folder, test, graph.classes, matrix)
        summary = Summary(details={"submission": str(submission)})

    classes = tuple(dict.fromkeys([*test.classes, *graph.classes]))
    notes = class_remarks(classes, graph.classes, test)
    lent = config.vocabulary.trained_on if config.vocabulary else ()
    if seen := sum(image.content in lent for image in test.images):
        notes.append(f"the vocabulary's model was trained on {count(seen, 'test image')}")
    if config.model:
        origin, summary = config.options.model, summary.adding(model=config.options.model)
    else:
        origin, summary = graph.train.name, summary.adding(**_fit_details(graph, runner))
    if config.options.timed:
        summary = summary.adding(**_costs_per_image(graph, runner))
    task = config.options.task
    summary = replace(summary, title=f"{task}, {origin} -> {test.name}").noting(notes)
    return summary.adding(task=task, test=test.name, test_images=len(test), results=str(folder))


def _costs_per_image(graph: Graph, runner: Runner) -> dict[str, float]:
    """From a file to what the classifier reads, on one thread and whatever is stored."""
    nodes = [node for node in graph.scores.inputs if isinstance(node, ImageNode)]
    images = draw_images(graph.test.images, graph.config.options.timed, graph.config.options.seed)

    def size(image: Picture) -> int:
        return sum(value.nbytes for value in map(ImageValues(runner, image), nodes))

    size(images[0])  # reads the vocabularies, which happens once
    start = time.thread_time()
    mean_size = fmean(map(size, images))
    seconds = (time.thread_time() - start) / len(images)
    return {"seconds_per_image": seconds, "bytes_per_image": mean_size}


def _fit_details(graph: Graph, runner: Runner) -> dict[str, object]:
    c = runner.value(graph.classifier).c
    return {"train": graph.train.name, "train_images": len(graph.train), "c": c}


def _export(graph: Graph, runner: Runner) -> Summary:
    config, path = graph.config, Path(str(graph.config.options.model)).expanduser()
    trained_on = frozenset(image.content for image in graph.train.images)
    output = detached(graph.predictions, runner)
    save(Model(graph.classes, config.methods, output, trained_on), path)
    note = f"the model has learned from {count(len(graph.train), 'image')}"
    hint = "" if config.options.refit == "all" else "; refit=all uses every labelled image"
    return _training(graph, runner).noting([note + hint]).adding(model=str(path))


OUTCOMES: dict[str, Callable[[Graph, Runner], Summary]] = {
    "train": _training,
    "evaluate": _evaluation,
    "export": _export,
}
