"""Files whose checksums are right, but whose arrays and settings do not fit together."""

import math
import shutil
from pathlib import Path

import numpy as np
import pytest
from goldens import IMAGE, NAMES, golden
from mutations import EFFORT, arrays_of, put_arrays, rewriting, spoil_arrays, spoil_settings
from support import SMALL

import vocrec as api
from vocrec.model.file import save

# Values that overflow are meant, and outside the tests NumPy only warns of them.
pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

DEMO = [each for each in SMALL if each.startswith("dataset")]
WEIGHTS = "value.model.weights"


def edit(path, field, change):
    with rewriting(path) as (description, file):
        key = f"value.{field}"
        number = next(number for number, group in file["fitted"].items() if key in group)
        put_arrays(description, file, number, {key: change(arrays_of(file, number)[key])})


@pytest.mark.parametrize("name", NAMES)
def test_a_model_that_does_not_fit_together_is_refused_or_gives_probabilities(name, tmp_path):
    whole, bad = tmp_path / "whole.h5", tmp_path / "bad.h5"
    save(golden(name), whole)
    for seed in range(4 * EFFORT):
        rng = np.random.default_rng([seed, *name.encode()])
        with rewriting(shutil.copy(whole, bad)) as opened:
            change = (spoil_arrays if seed % 2 else spoil_settings)(rng, *opened)
        try:
            model = api.load(bad)
            (found,) = model.predict(IMAGE, threads=1)
        except api.InputError as error:
            assert "bad.h5" in str(error), change
        else:
            assert found.probabilities.keys() == set(model.classes), change
            assert all(0 <= p <= 1 for p in found.probabilities.values()), change
            assert all(map(math.isfinite, found.scores.values())), change


@pytest.mark.parametrize(
    ("name", "field", "change", "cause"),
    [
        ("3", "slopes", lambda a: a[:1], r"shape \(1,\), and not \(8\)"),
        ("3", "model.weights", lambda a: a * np.nan, "holds NaN"),
        ("3", "model.weights", lambda a: a.astype(int), "type int64"),
        ("3", "model.biases", lambda a: a + 1e300, "give NaN or infinity"),
        ("2-compressed", "words", lambda a: np.resize(a, (257, 8)), "at most 256"),
        ("2-dpm", "classes", lambda a: a - 1, "do not agree"),
        ("2-dpm", "shapes", lambda a: 2 * a, "must fit the room"),
        ("2-dpm", "roots", lambda a: a[:, :-1], "must be even"),
        ("2-dpm", "anchors", lambda a: a + 2**30, "within its root"),
        ("2-emas", "sizes.means", lambda a: a + 3e38, "huge values"),
        ("2-rescored", "shapes.sides", lambda a: -1e4 * a, "at least one tile"),
        ("2-regions", "structure.cuts", lambda a: a + 2, "cuts must be"),
        ("2-regions", "pairs", lambda a: a[:, :3], "shapes that their structure"),
        ("2-regions", "biases", lambda a: a - 2e4, "scores of regions"),
        ("2-regions", "pairs", lambda a: a + np.float32(3e38), "scores of regions"),
        ("2-regions", "appearances", lambda a: a + np.float32(3e38), "scores of regions"),
    ],
)
def test_a_refusal_names_what_is_wrong_with_an_array(name, field, change, cause, tmp_path):
    save(golden(f"format-{name}"), bad := tmp_path / "bad.h5")
    edit(bad, field, change)
    with pytest.raises(api.InputError, match=rf"bad\.h5 .*{cause}"):
        api.load(bad).predict(IMAGE)


def test_evaluate_refuses_what_shows_only_when_a_model_runs(vocrec, demo):
    save(golden("format-3"), bad := Path("bad.h5"))
    edit(bad, "model.biases", lambda a: a + 1e300)
    assert "bad.h5 cannot predict" in vocrec("evaluate", *DEMO, "model=bad.h5").err
    with rewriting(bad) as (description, _):
        description["nodes"][4]["config"].update(projected={"node": 2})
    assert "bad.h5 has parts that do not fit" in vocrec("evaluate", *DEMO, "model=bad.h5").err
    assert not Path("runs/results").exists()


def test_a_model_with_other_weights_does_not_get_the_scores_of_the_old_ones(succeed, demo):
    save(golden("format-3"), path := Path("m.h5"))
    before = succeed("evaluate", *DEMO, "model=m.h5").json["value"]
    with rewriting(path) as (_, file):
        next(own for own in file["fitted"].values() if WEIGHTS in own)[WEIGHTS][:] *= -1
    assert succeed("evaluate", *DEMO, "model=m.h5").json["value"] != before


@pytest.mark.parametrize(
    ("name", "node", "change", "cause"),
    [
        ("3", 4, lambda c: c.update(words=2**31), "Encoded do not agree"),
        ("3", 4, lambda c: c.update(projected={"node": -1}), "before its input"),
        ("3", 4, lambda c: c.update(projected={"node": 2}), "do not fit together"),
        ("3", 1, lambda c: c["feature"].update(step=0.5), "step cannot be 0.5"),
        ("2-emas", 14, lambda c: c["scenes"].update(pitch=-1), "pitch"),
        ("2-dpm", 0, lambda c: c["features"].update(cell=2**62), "cell must be"),
        ("2-regions", 4, lambda c: c.update(side=10**4), "Search do not agree"),
        ("2-weak", 5, lambda c: c["proposer"].update(grain=0), "grain"),
    ],
)
def test_a_refusal_names_what_is_wrong_with_a_setting(name, node, change, cause, tmp_path):
    save(golden(f"format-{name}"), bad := tmp_path / "bad.h5")
    with rewriting(bad) as (description, _):
        change(description["nodes"][node]["config"])
    with pytest.raises(api.InputError, match=rf"bad\.h5 .*{cause}"):
        api.load(bad).predict(IMAGE)
