"""Data sets in the layout of PASCAL VOC:

JPEGImages/<id>.jpg
Annotations/<id>.xml
ImageSets/Main/<split>.txt            ids
ImageSets/Main/<class>_<split>.txt    ids with labels; optional
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from vocrec.arrays import IntArray
from vocrec.datasets.dataset import Dataset, Source, Split
from vocrec.datasets.voc_xml import Annotation, read_annotations
from vocrec.errors import InputError, bullets, require
from vocrec.evaluation.detection import Objects
from vocrec.evaluation.lists import read_ids, read_rows

LISTS = Path("ImageSets", "Main")
CLASSES = (
    *("aeroplane", "bicycle", "bird", "boat", "bottle", "bus", "car", "cat", "chair", "cow"),
    *("diningtable", "dog", "horse", "motorbike", "person", "pottedplant", "sheep", "sofa"),
    *("train", "tvmonitor"),
)


@dataclass(frozen=True)
class PascalVoc(Source):
    """`root` is the edition's own folder, or VOCdevkit, or the folder that holds that."""

    root: str = "data"
    edition: str = "VOC2007"

    def open(self, workdir: Path) -> Dataset:
        root = Path(self.root).expanduser()
        for folder in (root, root / self.edition, root / "VOCdevkit" / self.edition):
            if (folder / LISTS).is_dir():
                return VocFolder(folder, CLASSES)
        raise InputError(
            f"{root} {f'has no {LISTS}' if root.exists() else 'does not exist'}.\n"
            f"Unpack PASCAL {self.edition} there, or say where it is: dataset.root=DIR, or "
            "VOCREC_DATA for the folder that holds VOCdevkit. dataset=demo needs no files."
        )


class VocFolder(Dataset):
    def __init__(self, root: Path, classes: Sequence[str]) -> None:
        self.root = root
        self._classes = tuple(classes)

    @property
    def classes(self) -> tuple[str, ...]:
        return self._classes

    def split(self, name: str) -> Split:
        path = self.root / LISTS / f"{name}.txt"
        if not path.is_file():
            names = sorted(p.stem for p in path.parent.glob("*.txt") if "_" not in p.stem)
            raise InputError(
                f"{self.root} has no split '{name}' (it has: {', '.join(names) or 'none'}).\n"
                "Name the splits to use, for example: dataset.train=train dataset.test=val"
            )
        ids = read_ids(path)
        require(ids, f"{path} lists no images")
        return Split(name, ids)

    def images(self, split: Split) -> list[Path]:
        folder = self.root / "JPEGImages"
        files = sorted(folder.glob("*"), key=lambda path: path.suffix == ".jpg")
        found = {p.stem: p for p in files if p.suffix.lower() in (".jpg", ".jpeg", ".png")}
        missing = [f"{folder / name}.jpg" for name in split.ids if name not in found]
        listed = len(split.ids)
        require(
            len(missing) < listed,
            f"{self.root} has no images for split '{split.name}' ({listed:,} listed, 0 found).\n"
            f"Unpack them into {folder}, or use splits that are there, for example: "
            "dataset.train=train dataset.test=val",
        )
        require(
            not missing,
            f"split '{split.name}' is missing {len(missing):,} of its {listed:,} images. "
            f"Restore them, or take them out of {self.root / LISTS / split.name}.txt:\n"
            + bullets(missing),
        )
        return [found[name] for name in split.ids]

    def labels(self, split: Split) -> IntArray:
        """From the class lists, as in the devkit, where they cover the split; else from the XML."""
        columns = [self._listed_labels(split, name) for name in self.classes]
        objects = self.objects(split) if any(column is None for column in columns) else {}
        return np.column_stack(
            [
                _implied_labels(objects[name], len(split.ids)) if column is None else column
                for name, column in zip(self.classes, columns, strict=True)
            ]
        )

    def _listed_labels(self, split: Split, name: str) -> IntArray | None:
        path = self.root / LISTS / f"{name}_{split.name}.txt"
        if not path.is_file():
            return None
        images, values = read_rows(path, ["label"], split.index, skip_unknown=True)
        require(np.isin(values, (-1, 0, 1)).all(), f"{path} has a label other than 1, -1 and 0")
        labels = np.zeros(len(split.ids), np.int8)
        labels[images] = values[:, 0]
        require((labels[images] == values[:, 0]).all(), f"{path} gives an image two labels")
        return labels if len(np.unique(images)) == len(labels) else None

    def objects(self, split: Split) -> dict[str, Objects]:
        found: dict[str, list[tuple[int, Annotation]]] = {name: [] for name in self.classes}
        problems = []
        for image, name in enumerate(split.ids):
            path = self.root / "Annotations" / f"{name}.xml"
            try:
                for annotation in read_annotations(path):
                    label = annotation.name.lower()
                    require(label in found, f"'{annotation.name}' is not a class of this data set")
                    found[label].append((image, annotation))
            except InputError as error:
                problems.append(f"{path}: {error}")
        require(
            not problems,
            f"split '{split.name}' has annotations that cannot be read. Repair them, or use "
            f"another split:\n{bullets(problems)}",
        )
        return {
            name: Objects(
                np.array([image for image, _ in pairs], np.intp),
                np.array([annotation.box for _, annotation in pairs]).reshape(-1, 4),
                np.array([annotation.difficult for _, annotation in pairs], bool),
            )
            for name, pairs in found.items()
        }


def _implied_labels(objects: Objects, images: int) -> IntArray:
    labels = np.full(images, -1, np.int8)
    labels[objects.images] = 0
    labels[objects.images[~objects.difficult]] = 1
    return labels
