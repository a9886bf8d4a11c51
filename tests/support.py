"""Naive versions of the methods, and inputs for them."""

import sys
from pathlib import Path

import numpy as np
from hypothesis import strategies as st
from scipy.special import logsumexp
from scipy.stats import norm

from vocrec.coding.gmm import Mixture

VOCREC = Path(sys.executable).with_name("vocrec")
SMALL = [
    *("dataset.root=images", "dataset.images=80", "features.step=8"),
    *("sample.size=4000", "pca.dim=12", "gmm.size=6"),
]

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


def cosines(a, b):
    a, b = a.astype(float), b.astype(float)
    return (a * b).sum(axis=-1) / np.linalg.norm(a, axis=-1) / np.linalg.norm(b, axis=-1)


def written_scores(summary):
    """The bytes of the result files that an evaluation wrote."""
    return {path.name: path.read_bytes() for path in Path(summary["results"]).iterdir()}
