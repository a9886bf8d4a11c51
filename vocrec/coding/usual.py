"""What goes with a coding in Python, as its config file has it on the command line."""

from typing import Any

from vocrec.coding.clusters import Kmeans
from vocrec.coding.em import Em
from vocrec.coding.interface import Clustering
from vocrec.coding.weights import WeightCoding
from vocrec.pooling.normalization import Normalization


def usual_clustering(coding: object, size: int) -> Clustering:
    return Kmeans(size) if isinstance(coding, WeightCoding) else Em(size)


def usual_norm(coding: object, **settings: Any) -> Normalization:
    """A word with one value has no length of its own to normalise."""
    return Normalization(**{"per_gaussian": not isinstance(coding, WeightCoding), **settings})
