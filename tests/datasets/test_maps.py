"""Masks and heat maps as people save and name them."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from support import stripes, turned, write

from vocrec.datasets.map_file import read_map
from vocrec.datasets.map_folder import MapFolder
from vocrec.datasets.pictures import ImageFile, Mirrored
from vocrec.errors import InputError

SIZE = (48, 32)
MASK = np.pad(np.ones((16, 16), np.uint8), [(8, 8), (0, 32)])


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def paletted(path):
    image = Image.fromarray(MASK * np.arange(1, 49, dtype=np.uint8), "P")
    image.putpalette(np.random.default_rng(0).integers(0, 256, 768).tolist())
    image.save(path)


def saver(array):
    return lambda path: Image.fromarray(array).save(path, quality=100)


SAVERS = {
    "grey.png": saver(255 * MASK),
    "bits.png": saver(MASK > 0),
    "deep.png": saver(65535 * MASK.astype(np.uint16)),
    "float.tif": saver(MASK.astype(np.float32)),
    "colour.jpg": saver(np.dstack([255 * MASK] * 3)),
    "red.bmp": saver(np.dstack([128 * MASK, 0 * MASK, 0 * MASK])),
    "red-on-white.png": saver(255 - np.dstack([0 * MASK, 255 * MASK, 255 * MASK])),
    "opaque.png": saver(np.dstack([*[255 * MASK] * 3, 0 * MASK + 255])),
    "cut-out.png": saver(np.dstack([*np.indices(MASK.shape, np.uint8), MASK, 255 * MASK])),
    "labels.png": paletted,
    "turned.jpg": lambda path: turned(Image.fromarray(255 * MASK), path),
    "bool.npy": lambda path: np.save(path, MASK > 0),
    "batch.npy": lambda path: np.save(path, np.asfortranarray(MASK[None, None].astype(">f8"))),
}


@pytest.mark.parametrize("name", SAVERS)
def test_every_way_to_save_a_mask_gives_the_same(name):
    SAVERS[name](name)
    np.testing.assert_allclose(read_map(Path(name), SIZE), MASK, atol=0.02)


def test_a_heat_map_keeps_its_values_and_a_large_one_is_shrunk():
    heat = np.random.default_rng(0).normal(size=(7, 7)).astype(np.float32)
    np.save("small.npy", heat)
    np.testing.assert_array_equal(read_map(Path("small.npy"), SIZE), heat)
    np.save("large.npy", np.kron(heat[:5, :5], np.ones((400, 400))))
    np.testing.assert_allclose(read_map(Path("large.npy"), SIZE)[::200, ::200], heat[:5, :5], 1e-5)


@pytest.mark.parametrize(
    ("name", "save", "message"),
    [
        ("a.png", saver(np.random.default_rng(0).integers(0, 256, (32, 48, 3), "B")), "no order"),
        ("a.png", saver(MASK.T.copy()), "exchanged"),
        ("a.png", lambda path: Path(path).write_text("text"), "not an image"),
        ("a.npy", lambda path: np.save(path, [[np.nan, 1]]), "NaN"),
        ("a.npy", lambda path: np.save(path, np.zeros((4, 4, 3))), r"not \(4, 4, 3\)"),
        ("a.npy", lambda path: np.save(path, np.array([[{}]])), "not a NumPy array of numbers"),
        ("a.npy", lambda path: Path(path).touch(), "not a NumPy array of numbers"),
    ],
)
def test_what_is_no_map_is_refused(name, save, message):
    save(name)
    with pytest.raises(InputError, match=message):
        read_map(Path(name), SIZE)


def lay_out(images, maps):
    """Each map is filled with its number."""
    for number, name in enumerate(maps):
        write(name, Image.new("L", SIZE, number))
    return [ImageFile.of(Path(write(name, stripes(name, "cat")))) for name in images]


@pytest.mark.parametrize(
    "name",
    [
        *("1.png", "1.PNG", "1.jpg", "1_mask.png", "1-Mask.tif", "1.jpg.png", "1.jpg.map.png"),
        *("Cat/1.png", "train/1.png", "train/cat/1.png"),
    ],
)
def test_a_map_is_found_by_its_images_name(name):
    decoys = ["maps/dog/1.png", "maps/11.png", "maps/.1.png", "maps/__MACOSX/1.png"]
    (image,) = lay_out(["train/images/cat/1.JPG"], [*decoys, f"maps/{name}"])
    assert MapFolder(Path("maps")).read(image)[0, 0] == pytest.approx(4 / 255)


def test_the_nearest_map_wins_and_may_lie_beside_its_image():
    cat, dog = lay_out(["a/cat/1.jpg", "a/dog/1.jpg"], ["a/1.png", "a/cat/1_mask.png"])
    folder = MapFolder(Path("a"))
    assert [255 * folder.read(image)[0, 0] for image in (cat, dog)] == [1, 0]
    write("a/1.png", Image.fromarray(MASK))
    np.testing.assert_array_equal(folder.read(Mirrored(dog)) > 0, MASK[:, ::-1])


@pytest.mark.parametrize(
    ("maps", "message"),
    [
        (["cat/1.png"], "dog/1.jpg: no map of its name"),
        (["1.png"], "would also be the map of cat/1.jpg"),
        (["cat/1.png", "cat/1.tif", "dog/1.png"], "both .* could be its map"),
    ],
)
def test_an_image_never_gets_anothers_map(maps, message):
    images = lay_out(["cat/1.jpg", "dog/1.jpg"], [f"maps/{name}" for name in maps])
    with pytest.raises(InputError, match=message):
        MapFolder(Path("maps")).contents(images)
