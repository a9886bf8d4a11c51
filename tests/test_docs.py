import re
from pathlib import Path

import numpy as np
import pytest

DOCS = Path(__file__).parents[1] / "docs"


def test_the_python_example_runs(demo):
    (example,) = re.findall(r"```python\n(.*?)```", (DOCS / "methods.md").read_text("utf-8"), re.S)
    names = {}
    exec(example, names)
    assert names["vector"].shape == (8 * 16 * 160,)
    assert np.linalg.norm(names["vector"]) == pytest.approx(1, abs=1e-3)
