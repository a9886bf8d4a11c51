"""Another system's result files, as the context of a run."""

from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

import numpy as np

from vocrec.arrays import FloatArray, IntArray
from vocrec.datasets.examples import Split
from vocrec.detection.found import Found
from vocrec.errors import InputError, require, some
from vocrec.evaluation import devkit
from vocrec.evaluation.precision import classification_ap

PERFECT = 0.99


def filed_scores(folder: str, split: Split, classes: Sequence[str]) -> FloatArray:
    """(images, classes). An image that a file leaves out has the lowest score in it."""
    files = _files("context.scores", folder, "cls", split, classes)
    lacking = [name for name in classes if name not in files]
    require(
        not lacking,
        f"context.scores={folder} has no file of split '{split.name}' for {some(lacking)}.",
    )
    return np.column_stack(
        [_finite(devkit.read_scores(files[name], split.index), files[name]) for name in classes]
    )


def filed_boxes(folder: str, split: Split, classes: Sequence[str]) -> Found:
    """In the images' own pixels. A class without a file has none."""

    def boxes(name: str, path: Path) -> Found:
        read = devkit.read_detections(path, split.index)
        columns = np.full(len(read.images), classes.index(name), np.int32)
        return Found(read.images, columns, read.boxes, _finite(read.scores, path)[:, None])

    files = _files("context.detections", folder, "det", split, classes)
    found = Found.concatenated(boxes(name, path) for name, path in files.items())
    return found.resized(split.frames, [image.size for image in split.images])


def too_good(key: str, scores: FloatArray, labels: IntArray) -> list[str]:
    """A remark, if the training images' scores (images, classes) seem learned by heart."""
    precisions = filter(None, map(classification_ap, scores.T, labels.T, strict=True))
    remark = (
        f"context.{key} is all but perfect on the training split. If its models have seen those "
        "images, it is trusted too much: give out-of-fold results."
    )
    return [remark] * (fmean(each.area for each in precisions) > PERFECT)


def _files(key: str, name: str, kind: str, split: Split, classes: Sequence[str]) -> dict[str, Path]:
    folder = Path(name).expanduser()
    require(folder.is_dir(), f"{key}={name} is not a folder")
    try:
        return devkit.find_results(folder, kind, split.name, classes)
    except InputError as error:
        raise InputError(
            f"{error}\n{key} needs files of both splits, and the training split's must be from "
            "models that have not seen those images."
        ) from error


def _finite(scores: FloatArray, path: Path) -> FloatArray:
    finite = scores[abs(scores) < np.finfo(np.float32).max]
    require(len(finite) or not len(scores), f"{path} has no finite score")
    return scores.clip(finite.min(initial=np.inf), finite.max(initial=-np.inf)).astype(np.float32)
