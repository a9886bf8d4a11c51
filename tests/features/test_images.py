import numpy as np
import pytest
from PIL import Image

from vocrec.features.images import BadImageError, ImageLoader

RAMP = np.add.outer(np.arange(40), 3 * np.arange(60)).astype(np.uint8)


@pytest.mark.parametrize(
    ("mode", "kind"),
    [("L", "JPEG"), ("RGB", "JPEG"), ("CMYK", "JPEG"), ("RGBA", "PNG"), ("P", "GIF")],
)
def test_every_mode_and_format_gives_the_same_grey(tmp_path, mode, kind):
    Image.fromarray(RAMP).convert(mode).save(tmp_path / "a.jpg", kind, quality=95)
    np.testing.assert_allclose(ImageLoader()(tmp_path / "a.jpg"), RAMP.astype(int), atol=3)


@pytest.mark.parametrize(("dtype", "name"), [("<u2", "a.png"), (">u2", "a.tif"), ("<u2", "a.pgm")])
def test_sixteen_bits_are_rescaled(tmp_path, dtype, name):
    Image.fromarray((RAMP.astype(int) * 257).astype(dtype)).save(tmp_path / name)
    np.testing.assert_array_equal(ImageLoader()(tmp_path / name), RAMP)


def test_exif_rotation_is_applied(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(RAMP).save(tmp_path / "a.jpg", exif=exif, quality=95)
    upright = np.rot90(RAMP, -1).astype(int)
    np.testing.assert_allclose(ImageLoader()(tmp_path / "a.jpg"), upright, atol=3)


def test_large_images_are_shrunk(tmp_path):
    Image.fromarray(np.kron(RAMP, np.ones((10, 10), np.uint8))).save(tmp_path / "a.jpg")
    np.testing.assert_allclose(ImageLoader(60)(tmp_path / "a.jpg"), RAMP.astype(int), atol=3)


def test_a_truncated_image_is_refused(tmp_path):
    path = tmp_path / "a.jpg"
    Image.effect_noise((200, 200), 50).save(path)
    path.write_bytes(path.read_bytes()[:3000])
    with pytest.raises(BadImageError, match="truncated"):
        ImageLoader()(path)
