import shutil

import numpy as np
import pytest

from vocrec.datasets.image_files import ImageFile
from vocrec.datasets.voc import CLASSES, PascalVoc, VocFolder
from vocrec.datasets.voc_xml import Annotation, read_annotations
from vocrec.errors import InputError
from vocrec.features.images import BadImageError

BOX = "<bndbox><xmin>1</xmin><ymin>3.5</ymin><xmax>10</xmax><ymax>20</ymax></bndbox>"


def xml(*objects):
    return f"<annotation>{''.join(f'<object>{body}</object>' for body in objects)}</annotation>"


@pytest.fixture
def folder(tmp_path):
    cat, hard = f"<name>Cat</name>{BOX}", f"<name>cat</name><difficult>1</difficult>{BOX}"
    files = {
        "Annotations/a.xml": xml(cat, hard),
        "Annotations/b.xml": xml(hard, f"<name>dog</name>{BOX}"),
        "Annotations/c.xml": xml(),
        "ImageSets/Main/train.txt": "a\nb\nc\n",
        "JPEGImages/a.jpg": "",
        "JPEGImages/b.JPEG": "",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    return VocFolder(tmp_path, ["cat", "dog"])


def test_only_difficult_instances_give_label_zero(folder):
    assert folder.labels(folder.split("train")).tolist() == [[1, -1], [0, 1], [-1, -1]]


def test_a_class_list_is_used_if_it_covers_the_split(folder):
    (folder.root / "ImageSets/Main/cat_train.txt").write_text("z 1\nc 1\nb -1\na  0\n")
    (folder.root / "ImageSets/Main/dog_train.txt").write_text("a 1\n")
    assert folder.labels(folder.split("train")).tolist() == [[0, -1], [-1, 1], [1, -1]]


def test_every_bad_annotation_is_named(folder):
    (folder.root / "Annotations/a.xml").write_text("<annotation>")
    (folder.root / "Annotations/b.xml").write_text(xml(f"<name>cow</name>{BOX}"))
    (folder.root / "Annotations/c.xml").unlink()
    with pytest.raises(InputError, match=r"a.xml: malformed.*\n.*b.xml: 'cow'.*\n.*c.xml: No such"):
        folder.objects(folder.split("train"))


def test_missing_images_and_splits_are_named(folder):
    with pytest.raises(InputError, match=r"missing 1 of its 3 images.*\n.*c\.jpg"):
        folder.images(folder.split("train"))
    shutil.rmtree(folder.root / "JPEGImages")
    with pytest.raises(InputError, match=r"no images for split 'train' \(3 listed, 0 found\)"):
        folder.images(folder.split("train"))
    with pytest.raises(InputError, match=r"no split 'val' \(it has: train\)"):
        folder.split("val")


def test_parts_are_not_objects_and_boxes_become_zero_based(tmp_path):
    part = "<part><name>head</name><bndbox><xmin>7</xmin></bndbox></part>"
    (tmp_path / "a.xml").write_text(xml(f"{part}<name> person\n</name>{BOX}"), "utf-8-sig")
    assert read_annotations(tmp_path / "a.xml") == [Annotation("person", (0, 2.5, 10, 20), False)]


def test_external_entities_are_not_resolved(tmp_path):
    (tmp_path / "other.txt").write_text("fish")
    doctype = f'<!DOCTYPE annotation [<!ENTITY e SYSTEM "{(tmp_path / "other.txt").as_uri()}">]>'
    (tmp_path / "a.xml").write_text(doctype + xml(f"<name>cat&e;</name>{BOX}"))
    assert read_annotations(tmp_path / "a.xml")[0].name == "cat"


def test_an_image_edited_during_a_run_is_not_stored_under_its_old_key(demo):
    image = ImageFile.of(demo / "JPEGImages/000001.jpg")
    shutil.copy(demo / "JPEGImages/000002.jpg", image.path)
    with pytest.raises(BadImageError, match="changed"):
        image.open()


def test_real_annotations_imply_the_official_class_lists(voc_annotations, tmp_path):
    official = PascalVoc(root=str(voc_annotations.parent)).open(tmp_path)
    (tmp_path / "Annotations").symlink_to(voc_annotations / "Annotations")
    split = official.split("trainval")
    labels = official.labels(split)
    assert labels.shape == (5011, 20) and (labels[:, CLASSES.index("person")] > 0).sum() == 2008
    np.testing.assert_array_equal(VocFolder(tmp_path, CLASSES).labels(split), labels)
