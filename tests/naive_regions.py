"""Adaptable regions the slow way, and inputs for them."""

from itertools import product

import numpy as np

from vocrec.regions.inference import RegionModel
from vocrec.regions.structure import LABELS
from vocrec.regions.tiles import Tiles


def random_maxima(rng, side, words, density=0.1):
    """(side, side, words), with a band of tiles that have no points."""
    maxima = rng.integers(1, 128, (side, side, words)) * (rng.random((side, side, words)) < density)
    maxima[: side // 4], maxima[-1, -1, 0] = 0, 127
    return maxima.astype(np.float32)


def tiles_of(maxima):
    return Tiles.of(maxima.reshape(-1, maxima.shape[2]))


def random_windows(rng, side, count):
    corners = np.sort([[rng.choice(side + 1, 2, False) for _ in "xy"] for _ in range(count)])
    return corners.transpose(0, 2, 1).reshape(count, 4)


def random_model(rng, structure, classes, pairwise=1.0):
    regions, edges = len(structure.counts), len(structure.edges)
    shapes = (regions, structure.words), (regions, LABELS), (edges, LABELS, LABELS)
    b, a, c = (rng.normal(size=(classes, *shape)).astype(np.float32) for shape in shapes)
    return RegionModel(structure, b, a / 2, c * np.float32(pairwise))


def pooled(maxima, box):
    left, top, right, bottom = box
    vector = maxima[top:bottom, left:right].max(axis=(0, 1), initial=0).astype(float)
    return vector / (np.linalg.norm(vector) or 1)


def unaries(model, column, maxima, window):
    """For each region, the score of each of its labels."""
    structure, scores = model.structure, []
    for region, box in enumerate(structure.rectangles(window, len(maxima))):
        seen = np.append(model.appearances[column] @ pooled(maxima, box), [0])  # −1 is occlusion
        own = seen[structure.models[region]] + model.biases[column, region]
        scores.append(own[: structure.counts[region]])
    return scores


def score_of(model, column, maxima, window, labels):
    own = zip(unaries(model, column, maxima, window), labels, strict=True)
    edges = enumerate(model.structure.edges)
    pairs = (model.pairs[column, e, labels[i], labels[j]] for e, (i, j) in edges)
    return sum(scores[label] for scores, label in own) + sum(pairs)


def enumerated(model, column, maxima, window):
    """The best score of every labelling."""
    scores = unaries(model, column, maxima, window)
    labels = np.array(list(product(*(range(len(each)) for each in scores)))).T
    total = sum(each[chosen] for each, chosen in zip(scores, labels, strict=True))
    for e, (i, j) in enumerate(model.structure.edges):
        total += model.pairs[column, e, labels[i], labels[j]]
    return total.max()


def eliminated(model, column, maxima, window):
    """The same by variable elimination, where labellings are too many to list."""
    counts, scores = model.structure.counts, unaries(model, column, maxima, window)

    def spread(table, *regions):
        return table.reshape([n if r in regions else 1 for r, n in enumerate(counts)])

    factors = [spread(each, r) for r, each in enumerate(scores)]
    for e, (i, j) in enumerate(model.structure.edges):
        factors.append(spread(model.pairs[column, e, : counts[i], : counts[j]], i, j))

    def size(region):
        return np.prod(np.max([f.shape for f in factors if f.shape[region] > 1], axis=0))

    left = set(np.flatnonzero(counts > 1).tolist())
    while left:
        left.remove(region := min(left, key=size))
        joined = sum(f for f in factors if f.shape[region] > 1).max(axis=region, keepdims=True)
        factors = [joined, *(f for f in factors if f.shape[region] == 1)]
    return sum(factors).item()
