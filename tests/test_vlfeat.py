import subprocess
import sys

import numpy as np
import pytest
from support import SMALL, cosines, draw, naive_posteriors, random_mixture

from vocrec.coding.em import Em
from vocrec.coding.fisher import Fisher
from vocrec.features.images import ImageLoader
from vocrec.features.sift import DenseSift
from vocrec.pooling.partition import Partition


@pytest.mark.parametrize("root", [False, True])
def test_sift_agrees(vlfeat, demo, root):
    image = ImageLoader()(demo / "JPEGImages/000001.jpg")
    ours, theirs = (
        kind(min_contrast=0, root=root)(image) for kind in (DenseSift, vlfeat.VlfeatSift)
    )
    np.testing.assert_array_equal(ours.positions, theirs.positions)
    assert cosines(ours.descriptors, theirs.descriptors).min() > 0.999


def test_em_agrees(vlfeat):
    rng = np.random.default_rng(0)
    points = draw(rng, random_mixture(rng, 6, 4), 5000) * np.float32([1, 10, 100, 1000])
    fits = [kind.fit(points) for kind in (Em(6, 0), Em(6, 3, tolerance=0), vlfeat.VlfeatEm(6, 3))]
    start, ours, theirs = (naive_posteriors(fit, points)[1].mean() for fit in fits)
    assert abs(ours - theirs) < 1e-3 < ours - start


def test_fisher_vectors_agree_in_every_cell(vlfeat):
    rng = np.random.default_rng(0)
    mixture = random_mixture(rng, 7, 5)
    points = draw(rng, mixture, 300)
    partition = Partition(rng.integers(0, 2, 300, np.int32), np.tri(3, 2, -1, bool))
    arguments = mixture, points, mixture.expect(points)[0], partition
    np.testing.assert_allclose(vlfeat.VlfeatFisher()(*arguments), Fisher()(*arguments), atol=1e-5)


def test_the_backend_runs_the_main_job_apart_from_the_native_one(vlfeat, stage, vocrec):
    native, other = stage("evaluate"), stage("evaluate", "backend=vlfeat")
    assert other.built == native.built
    assert other.json["value"] == pytest.approx(native.json["value"], abs=0.1)
    refused = vocrec("evaluate", *SMALL, "backend=vlfeat", "coding.min_posterior=0.5")
    assert "coding.min_posterior is fixed in VLFeat" in refused.err


def test_without_cyvlfeat_the_message_says_what_to_install(tmp_path):
    program = "import sys; sys.modules['cyvlfeat'] = None; from vocrec.cli.main import main; main()"
    command = [sys.executable, "-c", program, "evaluate", "backend=vlfeat"]
    done = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path)
    assert done.returncode == 1 and done.stderr.startswith("error: backend=vlfeat needs cyvlfeat")
