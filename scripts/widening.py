"""Detectors with any number of classes, for timing: a trained model's classes, over and over."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from vocrec.detection.confidence import Confidence
from vocrec.detection.dpm.model import PartModel
from vocrec.detection.search import Search
from vocrec.detection.sizes import Sizes
from vocrec.model.graphs import rewritten
from vocrec.model.model import Model
from vocrec.store.nodes import Given, Node


def with_values(model: Model, classes: int, values: Mapping[str, object]) -> Model:
    """With these fitted values, by their roles, which are for so many classes."""

    def swap(node: Node[Any]) -> Node[Any] | None:
        if not isinstance(node, Given):
            return None
        return replace(node, value=values.get(node.role, node.value))

    output = rewritten(model.output, (), swap)
    return replace(model, classes=tuple(map(str, range(classes))), output=output)


def widened(model: Model, classes: int) -> Model:
    """Of EMAS or the part model, without context."""
    fitted, own = model.fitted["detector"].value, np.arange(classes) % len(model.classes)
    if isinstance(fitted, PartModel):  # a class with few boxes has fewer components than it may
        owners = np.arange(classes).repeat(model.settings["detector"].components)
        fitted = replace(fitted[np.arange(len(owners)) % len(fitted)], classes=owners)
    else:
        filters, sizes = fitted.filters, fitted.sizes
        fitted = Search(
            replace(filters, weights=filters.weights[own], biases=filters.biases[own]),
            fitted.offsets[own],
            fitted.spreads[own],
            Sizes(sizes.means[own], sizes.whitening[own]),
        )
    confidence = Confidence(model.fitted["aligned-confidence"].value.weights[own])
    return with_values(model, classes, {"detector": fitted, "aligned-confidence": confidence})
