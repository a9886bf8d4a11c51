"""evaluate: scores for the test images, and the devkit's verdict on ours or on anyone's."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from vocrec.arrays import FloatArray, IntArray
from vocrec.datasets.dataset import Dataset, Split
from vocrec.evaluation import devkit
from vocrec.evaluation.detection import detection_ap
from vocrec.evaluation.precision import AveragePrecision, classification_ap
from vocrec.stages.pool import Pooled
from vocrec.stages.train import READ_SECONDS, Classifier
from vocrec.store.nodes import Cost, SetNode
from vocrec.store.reading import BLOCK_BYTES
from vocrec.store.runner import Runner

PerClass = dict[str, AveragePrecision | None]
#: With the notes that a reader of the figures needs.
Verdict = tuple[PerClass, list[str]]


@dataclass(frozen=True, eq=False)
class Scores(SetNode[FloatArray]):
    """(images, classes). The test labels are no input, so they cannot affect it."""

    classifier: Classifier
    vectors: Pooled

    stage = "evaluate"
    name = "scores"
    value_type = np.ndarray

    def compute(self, run: Runner) -> FloatArray:
        blocks = self.vectors.columns(run, self.images, self.stage)
        return run.value(self.classifier).model.scores(blocks)

    def cost(self) -> Cost:
        count, classes = len(self.images), self.classifier.labels.shape[1]
        return Cost(4 * count * classes, BLOCK_BYTES, READ_SECONDS * count * self.vectors.length)


def judge_scores(
    scores: dict[str, FloatArray], classes: tuple[str, ...], labels: IntArray
) -> PerClass:
    return {
        name: classification_ap(scores[name], column) if name in scores else None
        for name, column in zip(classes, labels.T, strict=True)
    }


def save_scores(folder: Path, split: Split, scores: dict[str, FloatArray]) -> None:
    for name, column in scores.items():
        devkit.write_scores(folder / devkit.result_name("cls", split.name, name), split.ids, column)


def _judge_classification_files(folder: Path, dataset: Dataset, split: Split) -> Verdict:
    files = devkit.find_results(folder, "cls", split.name, dataset.classes)
    scores = {name: devkit.read_scores(path, split.index) for name, path in files.items()}
    notes = [
        f"{name}: {unscored:,} of {len(column):,} images have no score, and rank last"
        for name, column in scores.items()
        if (unscored := np.isneginf(column).sum())
    ]
    return judge_scores(scores, dataset.classes, dataset.labels(split)), notes


def _judge_detection_files(folder: Path, dataset: Dataset, split: Split) -> Verdict:
    files = devkit.find_results(folder, "det", split.name, dataset.classes)
    found = {name: devkit.read_detections(path, split.index) for name, path in files.items()}
    return {
        name: detection_ap(found[name], objects) if name in found else None
        for name, objects in dataset.objects(split).items()
    }, []


#: For each task, what judges a folder of its result files.
TASKS: dict[str, Callable[[Path, Dataset, Split], Verdict]] = {
    "classification": _judge_classification_files,
    "detection": _judge_detection_files,
}
