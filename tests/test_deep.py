"""`features=dinov2`, on the real network and on small ones with random weights."""

import json
import shutil
import subprocess
import sys
from collections import Counter
from functools import cache
from pathlib import Path

import h5py
import numpy as np
import pytest
from PIL import Image
from support import ALBUM, assert_predict_agrees, photograph, write, written_scores

import vocrec as api
from vocrec.features import checkpoint
from vocrec.features.dinov2 import Dinov2

SMALL = ["sample.size=2000", "pca.dim=8", "gmm.size=6", "svm.c=1"]
DEMO = ["dataset.root=images", "dataset.images=80"]


@pytest.fixture(scope="session")
def small_network(transformers, tmp_path_factory):
    @cache
    def saved(seed=0, kind="Dinov2"):
        transformers.set_seed(seed)
        shape = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 1}
        config = getattr(transformers, f"{kind}Config")(**shape, patch_size=14, image_size=56)
        folder = tmp_path_factory.mktemp("network")
        transformers.AutoModel.from_config(config).save_pretrained(folder)
        return folder

    return saved


@pytest.fixture
def small(small_network, vocrec):
    """The settings for a small network in the working directory."""
    shutil.copytree(small_network(), "my net")
    return ["features=dinov2", "features.model=my net", "features.side=112", *SMALL]


@pytest.fixture
def passes(transformers, monkeypatch):
    """How often the network has met each image."""
    from vocrec.features.network import Network

    seen, call = Counter(), Network.__call__
    monkeypatch.setattr(Network, "__call__", lambda *a: seen.update([a[1].tobytes()]) or call(*a))
    return seen


def test_tokens_are_those_of_transformers(transformers, photos):
    import torch

    photo = Image.open(photos[0]).resize((126, 84))
    ours = Dinov2(side=126)(np.asarray(photo))
    colours = (np.asarray(photo) / 255 - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]
    with torch.inference_mode():
        network = transformers.AutoModel.from_pretrained("facebook/dinov2-small")
        theirs = network(torch.tensor(colours.transpose(2, 0, 1)[None], dtype=torch.float32))
    assert ours.descriptors == pytest.approx(theirs.last_hidden_state[0, 1:].numpy(), abs=0.02)
    assert ours.whole == pytest.approx(theirs.pooler_output[0].numpy(), abs=0.02)


def test_real_photos_are_classified_from_few_examples(transformers, real_data, succeed):
    data = "dataset=voc07", f"dataset.root={real_data / 'voc07-mini/VOC2007'}"
    few = "dataset.train=train", "dataset.test=val", "dataset.train_per_class=3"
    quick = "dataset.test_per_class=2", "features.side=140", "pca.dim=32", "gmm.size=8"
    quick += ("coding.words=256",)
    assert succeed("evaluate", "experiment=deep", *data, *few, *quick).json["value"] > 0.5


@pytest.mark.parametrize("kind", ["Dinov2", "Dinov2WithRegisters"])
@pytest.mark.parametrize("size", [(500, 333), (97, 411), (64, 64), (900, 31), (1, 50)])
def test_patches_keep_their_true_positions(small_network, kind, size):
    feature = Dinov2(str(small_network(kind=kind)), side=168)
    blank = np.full((*size[::-1], 3), 128, np.uint8)
    plain = feature(blank)
    counts = np.array([len(np.unique(axis)) for axis in plain.positions.T])
    assert len(plain) == counts.prod() == feature.most_points(*size) and counts.max() == 12
    assert plain.size == size and plain.positions.min(0) + 0.5 == pytest.approx(size / counts / 2)
    for point in (0, len(plain) // 3, len(plain) - 1):
        marked, centre = blank.copy(), plain.positions[point] + 0.5
        left, top = (centre - size / counts / 4).astype(int)
        right, bottom = np.ceil(centre + size / counts / 4).astype(int)
        marked[top:bottom, left:right] = 255, 0, 0
        assert abs(feature(marked).descriptors - plain.descriptors).sum(1).argmax() == point


def test_every_coding_and_pooling_reads_the_one_stored_output(small, succeed, passes):
    photograph("album", range(6))
    for choice in [
        "coding=fisher_supercoding pooling=spm compression=pq",
        "coding=meanvector pooling=pmk",
        "coding=supervector pooling=ghm_loc_saliency side.filters=8",
        "coding=vlad classifier=gaussian",
        "coding=vq classifier=chi2",
        "coding=sparse",
        "classifier=regions classifier.rounds=1",
        "features=[hog,dinov2]",
    ]:
        settings = {each.partition("=")[0]: each for each in [*small, *choice.split()]}
        summary = succeed("evaluate", *ALBUM, *settings.values(), "cache.budget=0").json
        assert summary["classes_scored"] == 3
    assert list(passes.values()) == [1] * 18


def test_a_detector_and_context_share_the_network_and_export(small, demo, succeed, passes):
    settings = [*DEMO, *small, "context=lsi", "context.rounds=1", "svm.folds=3", "cache.budget=0"]
    settings += ["task=detection", "detector=emas", "detector.rounds=0", "pooling=ghm_object"]
    settings += [
        "side.appearance=null",
        "dataset.train=train",
        "dataset.test=val",
        "detector.c=0.1",
    ]
    succeed("evaluate", *settings)
    succeed("export", *settings, "model=m.h5")
    assert list(passes.values()) == [1] * 40
    passes.clear()
    (found,) = api.load("m.h5").predict("images/JPEGImages/000050.jpg", threshold=0)
    assert found.boxes and found.scores and list(passes.values()) == [1]


def test_a_report_names_the_network_and_stores_what_was_pruned(small, succeed, vocrec, passes):
    photograph("album", range(6))
    settings = "pooling=ghm_saliency", "side.filters=8", "image.max_side=64"
    assert "image.max_side=112" in succeed("evaluate", *ALBUM, *small, *settings).out
    shutil.rmtree(next(Path("runs/extract").glob("tokens-*")))
    passes.clear()
    page = [Path(succeed("report").json["report"]).read_text() for _ in "12"][-1]
    assert set(passes.values()) == {1} and Dinov2("my net").checksum in page


def test_the_weights_and_not_their_place_are_the_key(small, small_network, succeed):
    photograph("album", range(6))
    first = written_scores(succeed("evaluate", *ALBUM, *small, "threads=1").json)
    assert first == written_scores(
        succeed("evaluate", *ALBUM, *small, "threads=3", "workdir=w").json
    )
    moved = [each.replace("my net", str(small_network())) for each in small]
    assert succeed("evaluate", *ALBUM, *moved, "features.device=cpu").built == []
    shutil.copy(small_network(seed=1) / "model.safetensors", "my net")
    assert "tokens" in succeed("evaluate", *ALBUM, *small).built


def test_a_model_names_its_network_and_takes_no_other(small, small_network, succeed, attempt):
    photograph("album", range(6))
    summary = succeed("evaluate", *ALBUM, *small).json
    succeed("export", *ALBUM, *small, "model=m.h5")
    assert_predict_agrees(succeed, summary["results"], "album/{}".format, 1e-3)
    Path("my net").rename("moved")
    assert "network=DIR" in attempt("predict", "model=m.h5", "album").err
    other = f"network={small_network(seed=1)}"
    assert "has other weights" in attempt("predict", "model=m.h5", "album", other).err
    succeed("predict", "model=m.h5", "album", "network=moved")
    again = "model=m.h5", "network=moved", "workdir=w"
    assert succeed("evaluate", *ALBUM, *again).json["per_class"] == summary["per_class"]


def test_a_model_from_the_hub_is_pinned_to_its_commit(transformers, succeed):
    photograph("album", range(4))
    succeed("export", *ALBUM, *SMALL, "features=dinov2", "features.side=42", "model=m.h5")
    with h5py.File("m.h5", locking=False) as file:
        feature = json.loads(file["description"][()])["settings"]["features"]["parts"][0]
    assert (feature["model"], len(feature["revision"])) == ("facebook/dinov2-small", 40)
    assert feature["checksum"] == Dinov2().checksum
    assert api.load("m.h5").predict("album/cat/0.jpg")[0].label == "cat"


def test_the_preset_gives_the_detector_a_pipeline_of_its_own(transformers, demo, vocrec):
    settings = *DEMO, "experiment=deep", "task=detection", "dry_run=true"
    assert "Set detector.pipeline.pca.dim" in vocrec("train", *settings, "pca.dim=8").err
    built = vocrec("train", *settings, "features.side=56", "detector.pipeline.pca.dim=8").built
    assert built[:5] == ["tokens", "sample", "vocabulary", "codes", "detector-training"]


def test_the_estimator_takes_it(small_network, vocrec):
    paths = photograph("album", range(3))
    features = Dinov2(str(small_network()), side=56)
    vectors = api.ImageEncoder(features=features, pca_dim=4, gmm_size=2).fit_transform(paths)
    assert np.linalg.norm(vectors, axis=1) == pytest.approx(np.ones(9), abs=1e-2)


def test_what_is_no_usable_network_is_refused(small, vocrec, monkeypatch):
    import huggingface_hub

    def unreachable(name, **options):
        asked.append(name)
        raise OSError("no connection")

    asked, config = [], Path("my net/config.json").read_text()
    monkeypatch.setattr(huggingface_hub, "snapshot_download", unreachable)
    photograph("album", range(3))
    for folder, (file, content) in {
        "vit": ("config.json", config.replace('"dinov2"', '"vit"')),
        "torn": ("config.json", "{"),
        "deeper": (
            "config.json",
            config.replace('"num_hidden_layers": 1', '"num_hidden_layers": 2'),
        ),
        "cut": ("model.safetensors", b"cut"),
    }.items():
        write(shutil.copytree("my net", Path(folder)) / file, content)
    for setting, message in {
        "model=album": "needs config.json and model.safetensors",
        "model=vit": "not DINOv2",
        "model=torn": "damaged config",
        "model=deeper": "lacks weights",
        "model=cut": "is damaged",
        "model=./private/net": "no such folder",
        "model=some/name": "the hub did not give it (no connection)",
        "revision=v2": "has no revision",
        "device=abacus": "no device 'abacus'",
        "side=0": "side must be",
    }.items():
        settings = {each.partition("=")[0]: each for each in [*small, f"features.{setting}"]}
        outcome = vocrec("evaluate", *ALBUM, *settings.values())
        assert outcome.code == 1 and message in outcome.err, outcome.err
    assert set(asked) == {"some/name"}


def test_without_the_extra_the_message_says_what_to_install(vocrec, monkeypatch):
    monkeypatch.setattr(checkpoint, "find_spec", lambda name: None)
    outcome = vocrec("evaluate", "experiment=deep")
    assert outcome.code == 1 and "pip install '.[deep]'" in outcome.err


def test_a_cached_run_does_not_import_torch(small, succeed):
    photograph("album", range(4))
    succeed("evaluate", *ALBUM, *small)
    program = "import sys, vocrec.cli.main as m; m.main(); assert 'torch' not in sys.modules"
    subprocess.run(
        [sys.executable, "-c", program, "evaluate", *ALBUM, *small, "svm.c=2"], check=True
    )
