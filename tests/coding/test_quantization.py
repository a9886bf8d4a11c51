import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans
from support import rngs

from vocrec.coding.quantization import Codebook, ProductQuantization


@given(rng=rngs, length=st.integers(1, 300), fragment=st.integers(1, 17))
def test_each_fragment_becomes_its_nearest_word(instruction_set, rng, length, fragment):
    words, vector = rng.normal(size=(256, fragment)).astype("f4"), rng.normal(size=length)
    codes = Codebook(words).compress(vector)
    assert codes.dtype == np.uint8 and len(codes) == -(-length // fragment)
    pieces = np.concatenate([vector, np.zeros(-length % fragment)]).reshape(-1, fragment)
    errors = (Codebook(words).expand(codes[None]).reshape(pieces.shape) - pieces) ** 2
    least = cdist(pieces, words, "sqeuclidean").min(axis=1)
    np.testing.assert_allclose(errors.sum(axis=1), least, atol=1e-5)


def test_the_codebook_is_as_good_as_scikit_learns():
    sample = np.random.default_rng(0).normal(size=(8000, 8))
    error = cdist(sample, ProductQuantization().fit(sample).words, "sqeuclidean").min(axis=1).sum()
    assert error <= 1.02 * KMeans(256, random_state=0).fit(sample).inertia_


def test_fewer_fragments_than_words_are_kept_exactly():
    sample = np.random.default_rng(0).normal(size=(40, 8)).astype("f4")
    codebook = ProductQuantization().fit(sample)
    np.testing.assert_allclose(codebook.expand(codebook.compress(sample)[None])[0], sample.ravel())
