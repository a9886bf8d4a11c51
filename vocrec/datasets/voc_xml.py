"""PASCAL VOC annotation files."""

import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from lxml import etree

from vocrec.errors import InputError, require
from vocrec.evaluation.boxes import from_devkit, to_devkit

CORNERS = ("xmin", "ymin", "xmax", "ymax")
MOST_BYTES = 2**24

_FLAGS = {"1": True, "true": True, "0": False, "false": False, "": False, "unspecified": False}


@dataclass(frozen=True)
class Annotation:
    name: str
    box: tuple[float, ...]  # in the convention of vocrec.evaluation.boxes
    difficult: bool


def read_annotations(path: Path) -> list[Annotation]:
    """The objects, without their parts. An error's message is the cause alone."""
    try:
        require(path.stat().st_size <= MOST_BYTES, "larger than 16 MiB, the limit for one image")
        parser = etree.XMLParser(resolve_entities=False, remove_comments=True)
        root = etree.fromstring(path.read_bytes().lstrip(), parser)
    except OSError as error:
        raise InputError(error.strerror) from error
    except etree.XMLSyntaxError as error:
        raise InputError(f"malformed XML: {error.msg}") from error
    for element in root.iter(etree.Element):
        element.tag = etree.QName(element).localname.lower()
    require(root.tag == "annotation", f"expected <annotation>, not <{root.tag}>")
    return [_annotation(element) for element in root.iterfind("object")]


def _annotation(element: etree._Element) -> Annotation:
    where = f"the object on line {element.sourceline}"
    name = " ".join(element.findtext("name", "").split())
    require(name, f"{where} has no name")
    flag = element.findtext("difficult", "").strip().lower()
    require(flag in _FLAGS, f"{where} has difficult='{flag}', which should be 0 or 1")
    try:
        x1, y1, x2, y2 = (float(element.findtext(f"bndbox/{tag}", "")) for tag in CORNERS)
    except ValueError as error:
        raise InputError(f"{where} needs a number for each of {', '.join(CORNERS)}") from error
    require(math.isfinite(x1 + y1 + x2 + y2), f"{where} has a corner that is not finite")
    box = from_devkit(np.array([min(x1, x2), min(y1, y2), max(x1, x2), max(y1, y2)]))
    return Annotation(name, tuple(box.tolist()), _FLAGS[flag])


def write_annotations(path: Path, size: tuple[int, int], annotations: list[Annotation]) -> None:
    root = etree.Element("annotation")
    _add(root, filename=f"{path.stem}.jpg")
    _add(etree.SubElement(root, "size"), width=size[0], height=size[1], depth=3)
    for annotation in annotations:
        element = etree.SubElement(root, "object")
        _add(element, name=annotation.name, difficult=int(annotation.difficult))
        corners = (f"{corner:g}" for corner in to_devkit(np.array(annotation.box)))
        _add(etree.SubElement(element, "bndbox"), **dict(zip(CORNERS, corners, strict=True)))
    path.write_bytes(etree.tostring(root, pretty_print=True))


def _add(parent: etree._Element, **texts: object) -> None:
    for tag, text in texts.items():
        etree.SubElement(parent, tag).text = str(text)
