"""Large vocabularies: k-means, the search for nearest words, and the codings on them."""

from collections.abc import Callable, Sequence
from functools import partial

import faiss
import numpy as np
from sklearn.cluster import KMeans
from sklearn.decomposition import sparse_encode
from sklearn.metrics.pairwise import additive_chi2_kernel
from sklearn.preprocessing import normalize

from scripts.bench.timing import compare, each, heading, note, timed
from vocrec.arrays import Array, FloatArray, IntArray, spans
from vocrec.coding.clusters import Kmeans
from vocrec.coding.gmm import Mixture
from vocrec.coding.kmeans import search_among
from vocrec.coding.llc import Llc
from vocrec.coding.quantization import ProductQuantization, fragments
from vocrec.coding.sparse import SparseCoding
from vocrec.coding.vq import Vq
from vocrec.features.pca import Projection
from vocrec.learning.kernels import chi2

RECALL = 0.97
#: The peers get this many of Lloyd's iterations, and we as many as it takes to do as well.
ITERATIONS = 10


def kmeans(sample: Array) -> None:
    points, size = sample[:200_000].astype(np.float32), 8192
    heading(f"k-means, {len(points):,} x {points.shape[1]}, {size:,} words, from random points")

    def with_faiss() -> FloatArray:
        model = faiss.Kmeans(points.shape[1], size, niter=ITERATIONS, min_points_per_centroid=1)
        model.train(points)
        return np.asarray(model.centroids)

    def with_scikit_learn() -> FloatArray:
        model = KMeans(size, init="random", n_init=1, max_iter=ITERATIONS, tol=0, random_state=0)
        return model.fit(points).cluster_centers_

    def error(centres: FloatArray) -> float:
        return float(faiss.knn(points, centres, 1)[0].mean(dtype=np.float64))

    theirs = {"faiss": timed(with_faiss), "scikit-learn": timed(with_scikit_learn)}
    errors = {name: error(centres) for name, (_, centres) in theirs.items()}
    for iterations in range(ITERATIONS, 4 * ITERATIONS, 3):
        seconds, mixture = timed(partial(Kmeans(size, iterations).fit, points))
        if (ours := error(mixture.means)) <= min(errors.values()):
            break
    times = {name: time for name, (time, _) in theirs.items()}
    compare(
        f"{iterations} iterations against {ITERATIONS}", seconds, times, dict.fromkeys(times, 1)
    )
    note(
        "mean squared error: "
        + ", ".join(f"{n} {e:,.0f}" for n, e in {"vocrec": ours, **errors}.items())
    )


def words(sample: Array, projection: Projection, images: Sequence[Array]) -> None:
    """`images` are the descriptors of images that gave nothing to `sample`."""
    points, projected = projection(sample), list(map(projection, images))
    _nearest(Kmeans(4000).fit(points), projected, 1, Vq.probes)
    mixture = Kmeans(8192).fit(points)
    _nearest(mixture, projected, Llc.neighbours, Llc.probes)
    unprojected = [image.astype(np.float32) for image in images]
    _nearest(Kmeans(8192).fit(sample), unprojected, Llc.neighbours, Llc.probes)

    heading("Codes, an image")
    theirs = {
        "faiss + NumPy": each(
            partial(_numpy_llc, mixture.means, _inverted(mixture.means, 16)), projected
        )
    }
    compare("LLC, 8,192 words", each(partial(Llc().encode, mixture), projected), theirs)
    mixture, some = Kmeans(1024).fit(points), projected[0][::30]
    atoms, alpha = normalize(mixture.means), SparseCoding.penalty / 2
    lars = each(lambda x: sparse_encode(normalize(x), atoms, alpha=alpha), [some])
    ours = each(partial(SparseCoding().encode, mixture), projected[:1])
    compare(
        "sparse, 1,024 words",
        ours,
        {"scikit-learn, extrapolated": lars * len(projected[0]) / len(some)},
    )


def _nearest(
    mixture: Mixture, images: Sequence[FloatArray], neighbours: int, probes: int | None
) -> None:
    centres, search = mixture.means, search_among(mixture)
    heading(f"The {neighbours} nearest of {len(centres):,} x {centres.shape[1]}, an image")
    blas = partial(_blas_search, centres, neighbours)
    truth = np.concatenate(list(map(blas, images)))

    def recall(find: Callable[[FloatArray], Array]) -> float:
        found = np.concatenate(list(map(find, images)))
        return float((found[:, :, None] == truth[:, None]).any(axis=2).mean())

    ours = partial(search, neighbours=neighbours, probes=probes)
    theirs = {
        "exact, BLAS": each(blas, images),
        "exact, faiss": each(lambda x: faiss.knn(x, centres, neighbours), images),
        "exact, ours": each(partial(search, neighbours=neighbours), images),
    }
    graph = faiss.IndexHNSWFlat(centres.shape[1], 16)
    graph.add(centres)
    kinds = {"IVF": partial(_inverted, centres), "HNSW": partial(_with_effort, graph)}
    recalls = {"vocrec": recall(ours)}
    for kind, make in kinds.items():
        for effort in (6, 8, 10, 12, 14, 16, 20, 24, 28, 32, 48, 64):  # the least that is enough
            find = partial(_found, make(effort), neighbours)
            if (share := recall(find)) >= RECALL:
                break
        recalls[f"faiss {kind}"], theirs[f"faiss {kind}"] = share, each(find, images, repeats=2)
    compare("search", each(ours, images, repeats=2), theirs, {"exact, BLAS": 4})
    note(
        f"true neighbours found (target {RECALL:.0%}): "
        + ", ".join(f"{n} {r:.1%}" for n, r in recalls.items())
    )


def _blas_search(centres: FloatArray, neighbours: int, points: FloatArray) -> IntArray:
    """One product for a block that fits the cache. Repeated argmax is faster than argpartition."""
    weights = np.vstack([centres.T, -np.vecdot(centres, centres) / 2])
    points = np.hstack([points, np.ones((len(points), 1), np.float32)])
    found, scratch = (
        np.empty((len(points), neighbours), int),
        np.empty((256, len(centres)), np.float32),
    )
    for block in spans(len(points), len(scratch)):
        closeness = np.matmul(points[block], weights, out=scratch[: block.stop - block.start])
        for rank in range(neighbours):
            found[block, rank] = best = closeness.argmax(axis=1)
            closeness[np.arange(len(best)), best] = -np.inf
    return found


def _inverted(centres: FloatArray, probes: int) -> faiss.Index:
    size, dimensions = centres.shape
    index = faiss.IndexIVFFlat(faiss.IndexFlatL2(dimensions), dimensions, size // 32)
    index.cp.min_points_per_centroid, index.nprobe = 1, probes
    index.train(centres)
    index.add(centres)
    return index


def _with_effort(graph: faiss.IndexHNSWFlat, effort: int) -> faiss.Index:
    graph.hnsw.efSearch = effort
    return graph


def _found(index: faiss.Index, neighbours: int, points: FloatArray) -> IntArray:
    return index.search(points, neighbours)[1]


def _numpy_llc(centres: FloatArray, index: faiss.Index, points: FloatArray) -> FloatArray:
    offsets = centres[_found(index, Llc.neighbours, points)] - points[:, None]
    c = offsets @ offsets.swapaxes(1, 2)
    c += (
        Llc.ridge
        * np.trace(c, axis1=1, axis2=2)[:, None, None]
        * np.eye(Llc.neighbours, dtype="f4")
    )
    weights = np.linalg.solve(c, np.ones(Llc.neighbours, np.float32))
    return weights / weights.sum(axis=1, keepdims=True)


def vectors(fisher: FloatArray) -> None:
    """On some images' Fisher vectors."""
    heading(f"Vectors of {fisher.shape[1]:,} values")
    roots = np.abs(fisher[:200])
    theirs = {"scikit-learn": each(additive_chi2_kernel, [roots**2], [roots[::-1] ** 2])}
    compare("chi2 kernel, 200 x 200", each(chi2, [roots], [roots], repeats=2), theirs)
    codebook = ProductQuantization().fit(fragments(fisher[:20], 8))
    quantizer = faiss.ProductQuantizer(fisher.shape[1], fisher.shape[1] // 8, 8)
    faiss.copy_array_to_vector(np.tile(codebook.words.ravel(), quantizer.M), quantizer.centroids)
    theirs = {"faiss": each(quantizer.compute_codes, [fisher[:200]]) / 200}
    compare("compressing one", each(codebook.compress, list(fisher[:200])), theirs)
