from pathlib import Path

import pytest
from support import box, write, xml

from vocrec.datasets.examples import Annotation, Example, Split
from vocrec.datasets.voc_xml import annotate, without_boxes

CAT = Annotation("cat", (0, 2.5, 10, 20))


@pytest.fixture
def read(tmp_path):
    return lambda content: annotate(Example("a", Path()), write(tmp_path / "a.xml", content))


def test_objects_without_any_box_only_label_the_image(read):
    bare = "<object><name>cat</name></object>"
    bare += "<object><name>dog</name><difficult>1</difficult></object>"
    example, _ = without_boxes([read(xml(bare)), read(xml())])
    assert (example.labels, example.boxes, example.fault) == ({"cat": 1, "dog": 0}, None, None)
    assert "no <bndbox>" in without_boxes([read(xml(bare)), read(xml(box()))])[0].fault
    assert "needs a number" in read(xml(bare, box())).fault


@pytest.mark.parametrize(
    "content",
    [
        xml(box()),
        xml(box(corners=(10, 20, 1, 3.5))),
        xml(box(corners=(" 1.0 ", "3,5", "1e1", "20\n"))),
        xml(box(extra="<difficult>Unspecified</difficult>")),
        xml(box(extra="<difficult/>")),
        xml(box(extra=box("head").replace("object", "part"))),
        xml(box(" cat\n\t")),
        xml(box(), size=(0, 0)),
        xml("<!-- checked --><filename>other.png</filename>", box()),
        xml(box()).replace("object", "Object").replace("<annotation", '<annotation xmlns="x"'),
        "\ufeff" + xml(box()),
        '\r\n<?xml version="1.0"?>\r\n' + xml(box()),
    ],
)
def test_one_cat_as_tools_write_it(read, content):
    example = read(content)
    assert (example.boxes, example.labels, example.size) == ((CAT,), {"cat": 1}, None)


@pytest.mark.parametrize("encoding", ["GBK", "gb2312", "UTF-16"])
def test_a_declared_encoding_is_followed(read, encoding):
    text = f'<?xml version="1.0" encoding="{encoding}"?>' + xml(box("猫"))
    assert read(text.encode(encoding)).labels == {"猫": 1}


def test_no_objects_make_a_negative_example(read):
    example = read(xml(size=(640.0, 480)))
    assert (example.labels, example.boxes, example.size) == ({}, (), (640, 480))


def test_only_difficult_instances_leave_a_class_open(read):
    cat, dog = (box(name, extra="<difficult>1</difficult>") for name in ("cat", "dog"))
    assert read(xml(box(), cat, dog)).labels == {"cat": 1, "dog": 0}


def test_boxes_are_cut_off_at_the_edges(read):
    corners = [(0, 0, 5, 5), (30, 20, 99, 99), (7, 7, 7, 7), (50, 1, 60, 9)]
    example = read(xml(*(box(corners=each) for each in corners), size=(40, 30)))
    cats = Split("all", ("cat",), (example,)).objects()["cat"]
    assert cats.boxes[:3].tolist() == [[0, 0, 5, 5], [29, 19, 40, 30], [6, 6, 7, 7]]
    assert cats.difficult.tolist() == [False, False, False, True]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("<annotation>", "malformed XML"),
        ("", "malformed XML"),
        ("<html/>", "expected <annotation>"),
        (xml(box("")), "has no name"),
        (xml(box(corners=(1, 2, "nan", 4))), "needs a number"),
        (xml(box(extra="<difficult>maybe</difficult>")), "should be 0 or 1"),
        (xml("<a>" * 300 + "</a>" * 300), "malformed XML"),
    ],
)
def test_a_fault_names_the_file_and_the_cause(read, content, cause):
    assert "a.xml: " in read(content).fault and cause in read(content).fault


def test_external_entities_are_not_resolved(read, tmp_path):
    other = write(tmp_path / "other.txt", "fish")
    doctype = f'<!DOCTYPE annotation [<!ENTITY e SYSTEM "{other.as_uri()}">]>'
    assert read(doctype + xml(box("cat&e;"))).labels == {"cat": 1}
