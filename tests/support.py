"""Naive versions of the methods, and inputs for them."""

import sys
import zlib
from pathlib import Path

import numpy as np
import pytest
from hypothesis import strategies as st
from PIL import Image
from scipy.special import logsumexp
from scipy.stats import norm

from vocrec.coding.gmm import Mixture
from vocrec.datasets.listing import Listing
from vocrec.pooling.partition import Partition

VOCREC = Path(sys.executable).with_name("vocrec")
TINY = ["features.step=8", "sample.size=4000", "pca.dim=12", "gmm.size=6"]
SMALL = ["dataset.root=images", "dataset.images=80", *TINY]
ALBUM = ["dataset=folder", "dataset.root=album"]
QUICK_APPEARANCE = ["side.appearance.windows=300", "side.appearance.pipeline.gmm.size=60"]
QUICK_APPEARANCE += ["side.appearance.pipeline.pca.dim=12", "side.appearance.rounds=0"]
QUICK_APPEARANCE += ["side.appearance.pipeline.sample.size=4000"]
QUICK_DPM = ["detector.parts=0", "detector.rounds=1", "detector.root_rounds=0", "detector.zoom=1"]
QUICK_DPM += ["detector.components=1", "detector.levels=4", "detector.folds=2"]
#: The direction of each class's stripes.
ANGLES = {"cat": 0.0, "dog": 1.0, "owl": 2.0}

rngs = st.integers(0, 2**32).map(np.random.default_rng)


def random_mixture(rng, words, dimensions, centre=0.0):
    return Mixture(
        rng.dirichlet(np.full(words, 5)).astype(np.float32),
        rng.normal(centre, 2 / dimensions**0.5, (words, dimensions)).astype(np.float32),
        rng.uniform(0.7, 1.5, (words, dimensions)).astype(np.float32),
    )


def draw(rng, mixture, count):
    words = rng.choice(len(mixture.priors), count, p=mixture.priors)
    return rng.normal(mixture.means[words], np.sqrt(mixture.variances[words])).astype(np.float32)


def naive_posteriors(mixture, points):
    """(points, words), and each point's log-likelihood."""
    x = points[:, None].astype(float)
    joint = norm.logpdf(x, mixture.means, np.sqrt(mixture.variances.astype(float))).sum(axis=-1)
    joint += np.log(mixture.priors)
    likelihood = logsumexp(joint, axis=1)
    return np.exp(joint - likelihood[:, None]), likelihood


def encode(coding, mixture, points, partition=None):
    codes = coding.encoder().encode(mixture, points)
    return coding(mixture, points, codes, partition or Partition.whole(len(points)))


def random_partition(rng, count):
    """Three cells, which may overlap or be empty."""
    atoms = rng.integers(1, 7)
    return Partition(rng.integers(0, atoms, count, np.int32), rng.random((3, atoms)) < 0.5)


def cosines(a, b):
    a, b = a.astype(float), b.astype(float)
    return (a * b).sum(axis=-1) / np.linalg.norm(a, axis=-1) / np.linalg.norm(b, axis=-1)


def written_scores(summary):
    """The bytes of the result files that an evaluation wrote."""
    return {path.name: path.read_bytes() for path in Path(summary["results"]).iterdir()}


def assert_predict_agrees(succeed, results, path_of, tolerance=1e-5):
    columns = {
        file.stem.split("_", 3)[3]: dict(line.split() for line in file.read_text().splitlines())
        for file in Path(results).iterdir()
    }
    images = map(path_of, next(iter(columns.values())))
    found = succeed("predict", "model=m.h5", *images).json["predictions"]
    for name, column in columns.items():
        expected = list(map(float, column.values()))
        assert [each["scores"][name] for each in found] == pytest.approx(expected, abs=tolerance)


def stripes(name, kind="cat", size=(72, 56)):
    """Faint stripes in the class's direction, over bold ripples that differ for each name."""
    rng = np.random.default_rng(zlib.crc32(str(name).encode(errors="replace")))
    (y, x), angle = np.indices(size[::-1]), ANGLES[kind]
    own = np.sin(x * np.cos(angle) + y * np.sin(angle) + rng.uniform(0, 7))
    ripples = np.sin(np.hypot(x - rng.uniform(26, 46), y - rng.uniform(20, 36)) / 2)
    return Image.fromarray((128 + 26 * own + 60 * ripples + rng.normal(0, 4, x.shape)).astype("u1"))


def write(path, content):
    """Text, bytes or an image, with the folders that it needs."""
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(content, Image.Image):
        content.save(path)
    else:
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def photograph(folder, numbers, kinds=ANGLES):
    """Writes folder/<class>/<number>.jpg, and returns the paths."""
    paths = {Path(folder, kind, f"{number}.jpg"): kind for kind in kinds for number in numbers}
    return [write(path, stripes(path, kind)) for path, kind in paths.items()]


def turned(image, path):
    """Saves it as a camera held sideways does: turned, with a tag that turns it back."""
    exif = Image.Exif()
    exif[0x0112] = 6
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    image.transpose(Image.Transpose.ROTATE_90).save(path, exif=exif, quality=95)


def box(name="cat", corners=(1, 3.5, 10, 20), extra=""):
    sides = zip(("xmin", "ymin", "xmax", "ymax"), corners, strict=True)
    inside = "".join(f"<{tag}>{value}</{tag}>" for tag, value in sides)
    return f"<object>{extra}<name>{name}</name><bndbox>{inside}</bndbox></object>"


def xml(*parts, size=None):
    stated = "<size><width>{}</width><height>{}</height></size>".format(*size) if size else ""
    return f"<annotation>{stated}{''.join(parts)}</annotation>"


def listed(source, name="all", trial=1):
    """A split as its reader gives it, before any image is opened."""
    dataset = source.open(Path("runs"))
    return Listing(source, dataset.classes, dataset.partitions[trial - 1])[name]
