"""`dataset=coco`: boxes in COCO's JSON, a file for each split."""

import json
import math
import os
import re
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from vocrec.datasets.examples import Annotation, CocoIds, Dataset, Example
from vocrec.datasets.locating import ImageIndex, Located
from vocrec.datasets.names import UNDIVIDED, own_dataset, role, split_name
from vocrec.datasets.source import Source
from vocrec.datasets.tree import files_below
from vocrec.errors import InputError, bullets, left_out, require

MOST_BYTES = 2**31

#: COCO's own files for other tasks.
_OTHER_TASKS = re.compile(r"(captions|person_keypoints|stuff|panoptic)_")


@dataclass(frozen=True)
class CocoFiles(Source):
    """`root` is a JSON file, or a folder with such files. Images are below `image_root`."""

    image_root: str | None = None

    def open(self, workdir: Path) -> Dataset:
        root = self.place
        if root.is_file():
            above = root.absolute().parent
            root = above.parent if above.name.lower() == "annotations" else root.parent
        files = files_below(root, workdir)
        images = Path(self.image_root).expanduser() if self.image_root else root
        index = ImageIndex(images, files if images == root else files_below(images, workdir))
        paths = [self.place] if self.place.is_file() else [root / f for f in files if _is_json(f)]

        parts: dict[Path, list[Example]] = {}
        classes: list[str] = []
        others, damaged = [], []
        for path in paths:
            place = Path(os.path.relpath(path, root))
            try:
                if content := _load(path):
                    classes += _categories(content).values()
                    home = place.parent.as_posix() if images == root else "."
                    locate = partial(index.locate, home=home, hint=place.as_posix())
                    parts[place] = _examples(content, path, locate)
                else:
                    others.append(path.name)
            except InputError as error:
                damaged.append(f"{path}: {error}")
        require(not damaged, f"repair, or move away, what cannot be read:\n{bullets(damaged)}")
        require(parts, f"{self.place} has no COCO file: JSON with images and categories.")
        return own_dataset(
            _splits(parts), left_out(others, "JSON file", "in another format"), classes
        )


def _is_json(file: str) -> bool:
    return file.lower().endswith(".json") and not _OTHER_TASKS.match(file.rpartition("/")[2])


def _splits(parts: Mapping[Path, list[Example]]) -> dict[str, list[Example]]:
    """A file is a split, as annotations/instances_val2017.json or valid/_annotations.coco.json is.

    If none is named for a split, they are batches of one undivided set.
    """
    names = {}
    for place in parts:
        stem = re.sub(r"^(instances|image_info)_", "", place.stem)
        names[place] = split_name(next(filter(role, [stem, *place.parts[:-1]]), stem))
    is_divided = len(parts) > 1 and any(map(role, names.values()))
    splits: dict[str, dict[str, Example]] = defaultdict(dict)
    described: dict[tuple[str, str], Path] = {}
    for place, examples in parts.items():
        name = names[place] if is_divided else UNDIVIDED
        for example in examples:
            other = described.setdefault((name, example.id), place)
            if other != place and not example.lost:
                raise InputError(
                    f"{other} and {place} both describe {example.id}. Move one away, or name the "
                    "other: dataset.root=FILE"
                )
            splits[name][example.id] = _joined(splits[name].get(example.id), example)
    return {name: [part[key] for key in sorted(part)] for name, part in splits.items()}


def _load(path: Path) -> dict[str, Any] | None:
    """None for JSON of another kind."""
    require(path.stat().st_size <= MOST_BYTES, "larger than 2 GiB, the limit for a JSON file")
    try:
        content = json.loads(path.read_bytes(), object_hook=_without_outlines)
    except ValueError as error:
        raise InputError(f"malformed JSON: {error}") from error
    except RecursionError as error:
        raise InputError("JSON that is nested too deeply") from error
    return content if isinstance(content, dict) and {"images", "categories"} <= {*content} else None


def _without_outlines(entry: dict[str, Any]) -> dict[str, Any]:
    entry.pop("segmentation", None)  # they would take most of the memory
    return entry


def _entries(content: dict[str, Any], section: str, *needed: str) -> list[dict[str, Any]]:
    entries = content.get(section) or []
    require(isinstance(entries, list), f"'{section}' is not a list")
    for number, entry in enumerate(entries, 1):
        if not isinstance(entry, dict) or any(entry.get(key) in (None, "") for key in needed):
            raise InputError(f"entry {number} of '{section}' needs {' and '.join(needed)}")
    return entries


def _text(value: object) -> str:
    """Tools write the same id as 7, 7.0 and "7"."""
    return str(value).removesuffix(".0")


def _by_id(content: dict[str, Any], section: str, needed: str) -> dict[str, dict[str, Any]]:
    found: dict[str, dict[str, Any]] = {}
    for entry in _entries(content, section, "id", needed):
        first = found.setdefault(_text(entry["id"]), entry)
        require(first[needed] == entry[needed], f"two {section} have the id {entry['id']}")
    return found


def _categories(content: dict[str, Any]) -> dict[str, str]:
    return {key: str(entry["name"]) for key, entry in _by_id(content, "categories", "name").items()}


def _examples(
    content: dict[str, Any], path: Path, locate: Callable[[list[str]], Located]
) -> list[Example]:
    images, categories = _by_id(content, "images", "file_name"), _categories(content)
    entries = defaultdict(list)
    for entry in _entries(content, "annotations", "image_id"):
        entries[_text(entry["image_id"])].append(entry)

    located = locate([str(image["file_name"]) for image in images.values()])
    is_labelled = bool(entries)
    ids = {str(each["name"]): each["id"] for each in content["categories"] or ()}
    examples = []
    for key, image in images.items():
        example = located.example(str(image["file_name"]), path)
        example = replace(example, coco=CocoIds(image["id"], ids))
        try:
            boxes = [_annotation(entry, categories) for entry in entries[key]]
        except InputError as error:
            examples.append(example.with_fault(f"{path}: {image['file_name']}: {error}"))
        else:
            examples.append(example.with_boxes(boxes, _size(image)) if is_labelled else example)
    for key in entries.keys() - images.keys():
        lost = f"{path}: there are annotations for image_id {key}, which is not among the images"
        examples.append(Example(f"image_id {key}", path, {}, lost=lost))
    return examples


def _annotation(entry: dict[str, Any], categories: dict[str, str]) -> Annotation:
    category = _text(entry.get("category_id"))
    require(category in categories, f"category_id {category} is not among the categories")
    try:
        x, y, width, height = map(float, entry["bbox"])
    except (KeyError, TypeError, ValueError) as error:
        raise InputError("an annotation needs a bbox of [x, y, width, height]") from error
    require(math.isfinite(x + y + width + height), "a bbox is not finite")
    (left, right), (top, bottom) = sorted((x, x + width)), sorted((y, y + height))
    crowd, ignore = (
        _text(entry.get(key)).lower() in ("1", "true") for key in ("iscrowd", "ignore")
    )
    return Annotation(categories[category], (left, top, right, bottom), crowd or ignore, crowd)


def _size(image: dict[str, Any]) -> tuple[int, int] | None:
    try:
        return round(float(image["width"])), round(float(image["height"]))
    except KeyError, TypeError, ValueError, OverflowError:
        return None


def _joined(earlier: Example | None, example: Example) -> Example:
    """An image that a file lists twice has the boxes of both entries."""
    if earlier is None:
        return example
    boxes = dict.fromkeys([*(earlier.boxes or ()), *(example.boxes or ())])
    both = earlier.with_boxes(boxes, earlier.size) if boxes else earlier
    return replace(both, fault=earlier.fault or example.fault)
