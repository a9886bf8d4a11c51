"""Object recognition experiments with dense features, their codings and SVMs.

Each name below is imported on first use, so that the command line starts at once.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from vocrec.context.estimator import ContextSVC as ContextSVC
    from vocrec.errors import InputError as InputError
    from vocrec.estimators import DescriptorEncoder as DescriptorEncoder
    from vocrec.estimators import ImageEncoder as ImageEncoder
    from vocrec.functions import *  # noqa: F403
    from vocrec.model.file import load as load
    from vocrec.model.model import Model as Model
    from vocrec.model.prediction import Prediction as Prediction

_HOMES = {
    "context.estimator": ["ContextSVC"],
    "errors": ["InputError"],
    "estimators": ["DescriptorEncoder", "ImageEncoder"],
    "functions": [
        *("read_image", "dense_sift", "fit_pca", "fit_gmm", "fit_kmeans"),
        *("posteriors", "pooled_vector", "fisher_vector", "fit_svm"),
    ],
    "model.file": ["load"],
    "model.model": ["Model"],
    "model.prediction": ["Prediction"],
}


def __dir__() -> list[str]:
    return [name for names in _HOMES.values() for name in names]


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(importlib.import_module(f"vocrec.{module}"), name)
    raise AttributeError(f"module 'vocrec' has no attribute '{name}'")
