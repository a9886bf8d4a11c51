"""The devkit's result files, one for each class.

comp1_cls_<split>_<class>.txt    id score
comp3_det_<split>_<class>.txt    id score left top right bottom

comp2 and comp4 are the same for methods that used outside data.
"""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from vocrec.arrays import FloatArray
from vocrec.errors import InputError, bullets, require
from vocrec.evaluation.boxes import from_devkit, to_devkit
from vocrec.evaluation.detection import Detections
from vocrec.evaluation.lists import read_rows
from vocrec.files import write_text

_COMPETITIONS = {"cls": 1, "det": 3}


def result_name(kind: str, split: str, name: str) -> str:
    """`kind` is cls or det. Slashes are escaped, so that a/b and a_b get a file each."""
    file = f"comp{_COMPETITIONS[kind]}_{kind}_{split}_{name}.txt"
    return file.replace("/", "%2F").replace("\\", "%5C")


def find_results(folder: Path, kind: str, split: str, classes: Sequence[str]) -> dict[str, Path]:
    """The file of each class that has one, in `folder` or else below it."""
    require(folder.is_dir(), f"results={folder} is not a folder")
    files = _result_files(folder, "*") or _result_files(folder, "**/*")
    found = {}
    for name in classes:
        ending = result_name(kind, split, name).lower().partition("_")[2]
        candidates = [path for path in files if path.name.lower().endswith(f"_{ending}")]
        require(
            len(candidates) <= 1,
            f"{folder} has several result files for '{name}'. Keep one set in a folder:\n"
            + bullets([str(path) for path in candidates]),
        )
        if candidates:
            found[name] = candidates[0]
    if not found:
        hint = f" It has {files[0].name}: check dataset, dataset.test and task." if files else ""
        raise InputError(f"{folder} has no file like {result_name(kind, split, classes[0])}.{hint}")
    return found


def _result_files(folder: Path, pattern: str) -> list[Path]:
    return sorted(path for path in folder.glob(pattern) if re.match(r"(?i)comp\d", path.name))


def read_scores(path: Path, index: Mapping[str, int]) -> FloatArray:
    """A score for each image of `index`; −∞ for one that the file leaves out."""
    images, values = read_rows(path, ["score"], index)
    require(len(images), f"{path} has no scores")
    repeated = np.flatnonzero(np.bincount(images) > 1)
    if len(repeated):
        raise InputError(f"{path} scores '{list(index)[repeated[0]]}' more than once")
    scores = np.full(len(index), -np.inf)
    scores[images] = values[:, 0]
    return scores


def write_scores(path: Path, ids: Sequence[str], scores: FloatArray) -> None:
    write_text(path, "".join(f"{i} {score!s}\n" for i, score in zip(ids, scores, strict=True)))


def read_detections(path: Path, index: Mapping[str, int]) -> Detections:
    images, values = read_rows(path, ["score", "left", "top", "right", "bottom"], index)
    require(np.isfinite(values[:, 1:]).all(), f"{path} has a box with an infinite coordinate")
    require(
        not len(values) or values[:, 1:].max() >= 2,
        f"{path} has no coordinate above 2. Boxes must be in pixels, not fractions of the image.",
    )
    boxes = from_devkit(values[:, 1:])
    # A detector may emit the odd inverted box, which is a false positive. Many mean another layout.
    inverted = int((boxes[:, 2:] < boxes[:, :2]).any(axis=1).sum())
    require(
        inverted <= len(boxes) / 5,
        f"{path}: {inverted:,} of {len(boxes):,} boxes end before they start. The columns must be "
        "'id score left top right bottom', with no widths or heights.",
    )
    return Detections(images, values[:, 0], boxes)


def write_detections(path: Path, ids: Sequence[str], detections: Detections) -> None:
    columns = detections.images, detections.scores, to_devkit(detections.boxes)
    lines = (
        "{} {:.9g} {} {} {} {}\n".format(ids[image], score, *box)
        for image, score, box in zip(*(column.tolist() for column in columns), strict=True)
    )
    write_text(path, "".join(lines))
