"""`dataset=voc`: an XML file for each image, as labelImg and CVAT write them.

The files are in Annotations, or beside their images. Splits come from ImageSets, or else from
folders such as train and test.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from vocrec.datasets.examples import Dataset, Example
from vocrec.datasets.locating import ImageIndex
from vocrec.datasets.names import UNDIVIDED, own_dataset, role, split_name
from vocrec.datasets.source import Source
from vocrec.datasets.tree import child, files_below, is_image
from vocrec.datasets.voc_lists import split_lists
from vocrec.datasets.voc_xml import annotate, without_boxes
from vocrec.errors import left_out, require, some
from vocrec.evaluation.lists import read_ids

#: Folders of VOC's layout whose pictures have the names of the photographs.
_MASKS = re.compile(r"(?i)(^|/)(segmentationclass|segmentationobject|masks)/")
#: An XML file's path: its folder, up to one that is named for annotations, and its image's name.
_XML = re.compile(r"(?is)((?:.*/)?(?:annotations?|annots|labels|xmls?)/|(?:.*/)?)(.+)\.xml")
_LISTS = re.compile(r"(?is)((?:.*/)?)imagesets/.*")


@dataclass(frozen=True)
class VocFiles(Source):
    def open(self, workdir: Path) -> Dataset:
        root, files = _top(self.place, files_below(self.place, workdir))
        files = [file for file in files if not _MASKS.search(file)]
        index = ImageIndex(root, files)
        annotated = _annotated(root, files, index)
        lists = child(root, "ImageSets", "Main") or child(root, "ImageSets")
        listed = split_lists(lists).items() if lists else ()
        splits = {split_name(name): _members(path, annotated, index) for name, path in listed}
        splits = {name: part for name, part in splits.items() if part} or _by_folder(annotated)

        used = {example.id: example for part in splits.values() for example in part}
        paths = {example.path for example in (used | annotated).values()}
        bare = [file for file in files if is_image(file) and root / file not in paths]
        notes = left_out(bare, "image", "without an XML file")
        notes += left_out([name for name in annotated if name not in used], "image", "in no list")
        return own_dataset({name: without_boxes(part) for name, part in splits.items()}, notes)


def _top(root: Path, files: list[str]) -> tuple[Path, list[str]]:
    """The folder that has ImageSets, if there is one, and the files in it."""
    tops = sorted({match[1] for match in map(_LISTS.fullmatch, files) if match}) or [""]
    top = tops[0]
    require(not top or len(tops) == 1, f"{root} holds several data sets. Name one: {some(tops)}")
    return root / top, [file.removeprefix(top) for file in files if file.startswith(top)]


def _annotated(root: Path, files: list[str], index: ImageIndex) -> dict[str, Example]:
    """An image is found by its XML file's name. The <filename> inside is too often stale."""
    annotations = child(root, "Annotations")
    prefix = f"{annotations.name}/" if annotations else ""
    by_folder: dict[str, dict[str, str]] = defaultdict(dict)
    for match in map(_XML.fullmatch, files):
        if match and match[0].startswith(prefix):
            by_folder[match[1]][match[2]] = match[0]
    require(by_folder, f"{root} has no XML file, in Annotations or beside the images.")

    found = {}
    for folder, xml_files in by_folder.items():
        images = index.locate(xml_files, home=folder, hint=folder)
        for name, file in xml_files.items():
            key = (folder + name).removeprefix(prefix)
            found[key] = annotate(replace(images.example(name, root / file), id=key), root / file)
    claims = Counter(example.path for example in found.values() if not example.lost)
    return {
        key: each.with_fault(f"{each.path}: {key}.xml is one of several XML files for it")
        if claims[each.path] > 1
        else each
        for key, each in sorted(found.items())
    }


def _members(path: Path, annotated: Mapping[str, Example], index: ImageIndex) -> list[Example]:
    """A test list whose images all lack XML is a split without labels."""
    names, by_image = read_ids(path), {example.path: example for example in annotated.values()}
    images = index.locate([name for name in names if name not in annotated], hint=path.stem)
    listed = [annotated.get(n) or replace(images.example(n, path), id=n) for n in names]
    members = [each if each.id in annotated else by_image.get(each.path, each) for each in listed]
    if role(path.stem) == "test" and all(each.labels is None for each in members):
        return members
    return [
        each.with_fault(f"{path}: there is no {each.id}.xml") if each.labels is None else each
        for each in members
    ]


def _by_folder(annotated: Mapping[str, Example]) -> dict[str, list[Example]]:
    """By a folder that is named for a split, above the XML or the image, if there are two such."""
    splits = defaultdict(list)
    for name, example in annotated.items():
        folders = [*name.split("/")[:-1], example.path.parent.name]
        splits[split_name(next(filter(role, folders), "other"))].append(example)
    return splits if len(splits.keys() - {"other"}) > 1 else {UNDIVIDED: [*annotated.values()]}
