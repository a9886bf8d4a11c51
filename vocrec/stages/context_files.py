"""Another system's result files, as the context of a run."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

import numpy as np

from vocrec.arrays import FloatArray, IntArray
from vocrec.datasets.examples import Split
from vocrec.detection.found import Found
from vocrec.errors import InputError, require, some
from vocrec.evaluation import devkit
from vocrec.evaluation.precision import classification_ap
from vocrec.learning.calibration import normal_scores

PERFECT = 0.99


@dataclass(frozen=True)
class ResultFiles:
    """Scores may be on any scale, so each is known by its place among the training split's."""

    key: str
    folder: str
    train: Split
    classes: Sequence[str]

    def scores(self, split: Split) -> FloatArray:
        """(images, classes). An image that a file leaves out ranks last."""

        def read(split: Split) -> list[FloatArray]:
            files = self._files("cls", split)
            lacking = some([name for name in self.classes if name not in files])
            require(
                not lacking, f"{self.folder} has no file of split '{split.name}' for {lacking}."
            )
            return [devkit.read_scores(files[name], split.index) for name in self.classes]

        return np.column_stack([*map(normal_scores, read(split), read(self.train), strict=True)])

    def boxes(self, split: Split) -> Found:
        """In the images' own pixels. A class without a file has none."""
        known = self._files("det", self.train)

        def read(name: str, path: Path) -> Found:
            usual = found = devkit.read_detections(path, split.index)
            if name in known and split is not self.train:
                usual = devkit.read_detections(known[name], self.train.index)
            scores = normal_scores(found.scores, usual.scores if name in known else np.zeros(0))
            columns = np.full(len(scores), self.classes.index(name), np.int32)
            return Found(found.images, columns, found.boxes, scores[:, None])

        found = Found.concatenated(read(*each) for each in self._files("det", split).items())
        return found.resized(split.frames, [image.size for image in split.images])

    def _files(self, kind: str, split: Split) -> dict[str, Path]:
        folder = Path(self.folder).expanduser()
        require(folder.is_dir(), f"{self.key}={self.folder} is not a folder")
        try:
            return devkit.find_results(folder, kind, split.name, self.classes)
        except InputError as error:
            raise InputError(
                f"{error}\n{self.key} needs files of both splits, and the training split's must be "
                "from models that have not seen those images."
            ) from error


def too_good(key: str, scores: FloatArray, labels: IntArray) -> list[str]:
    """A remark, if the training images' scores (images, classes) seem learned by heart."""
    varied = (labels < 0).any(axis=0)
    found = map(classification_ap, scores.T[varied], labels.T[varied], strict=True)
    remark = (
        f"context.{key} is all but perfect on the training split. If its models have seen those "
        "images, it is trusted too much: give out-of-fold results."
    )
    return [remark] * (fmean([each.area for each in found if each] or [0]) > PERFECT)
