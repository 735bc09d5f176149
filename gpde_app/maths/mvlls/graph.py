"""The graphs of MvLLS. A node is one sample in one view; nodes are numbered view after view."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, aslinearoperator
from scipy.spatial.distance import cdist

from gpde_app.arrays import Floats, Integers
from gpde_app.errors import GpdeError

_MAX_PROFILE_PAIRS = 40_000_000
_CHUNK = 128  # rows of distances held at a time


def nearest(
    queries: Floats, points: Floats, k: int, l1: bool = False, lengths: Floats | None = None
) -> Integers:
    """For each query, the indices of its k nearest points (all, if fewer), in no order.

    `lengths` are the points' squared norms, for a caller who searches them again and again.
    """
    k = min(k, len(points))
    lengths = (points**2).sum(axis=1) if lengths is None else lengths
    found = []
    for start in range(0, len(queries), _CHUNK):
        chunk = queries[start : start + _CHUNK]
        distances = cdist(chunk, points, "cityblock") if l1 else lengths - 2 * chunk @ points.T
        found.append(np.argpartition(distances, k - 1)[:, :k].copy())
    return np.concatenate(found)


def _label_shares(points: Floats, labels: Integers, classes: int, k: int) -> Floats:
    """(labelled, classes): the share of each label among a node's k nearest labelled nodes."""
    known = labels >= 0
    if not known.any():
        return np.zeros((0, classes))
    own = labels[known]
    neighbours = nearest(points[known], points[known], k)
    # Among duplicates the search may pass over the node itself, whose label has to count.
    passed_over = (neighbours != np.arange(len(own))[:, None]).all(axis=1)
    neighbours[passed_over, 0] = np.flatnonzero(passed_over)
    return np.eye(classes)[own[neighbours]].mean(axis=1)


def histogram_graph(
    views: Sequence[Floats], labels: Sequence[Integers], ids: Integers, k: int
) -> LinearOperator:
    """W (N, N) from labels, neighbours and shared ids. No distance is taken across views."""
    every_label = np.concatenate(labels)
    classes = every_label.max() + 1
    pairs = list(zip(views, labels, strict=True))
    shares = np.concatenate([_label_shares(z, y, classes, k) for z, y in pairs])
    neighbours = sparse.block_diag([_neighbour_edges(z, y, k) for z, y in pairs], format="csr")
    return aslinearoperator(neighbours) + _id_edges(ids) + _label_edges(every_label, shares)


def _label_edges(labels: Integers, shares: Floats) -> LinearOperator:
    """exp(-L1(h_a, h_b)) between labelled nodes that each see the other's label nearby.

    A class is a clique, yet a weight depends only on the two nodes' profiles (label, h), of which
    there are few. So the edges are kept between profiles, and never written out.
    """
    known = labels >= 0
    profiles, profile_of = np.unique(np.c_[labels[known], shares], axis=0, return_inverse=True)
    own, h = profiles[:, 0].astype(int), profiles[:, 1:]
    blocks, size = [sparse.csr_array((0, len(own)))], 0
    for label in np.unique(own):
        rows, columns = own == label, np.flatnonzero(h[:, label])
        size += rows.sum() * len(columns)
        if size > _MAX_PROFILE_PAIRS:
            raise GpdeError("The graph would be too large to hold. Lower n_neighbors.")
        weights = np.exp(-cdist(h[rows], h[columns], "cityblock")) * (h[rows][:, own[columns]] > 0)
        blocks.append(sparse.csr_array(weights) @ _one_hot(columns, len(own)))
    members = np.full(len(labels), -1)
    members[known] = profile_of
    return _between_groups(members, sparse.vstack(blocks, format="csr"))


def _id_edges(ids: Integers) -> LinearOperator:
    """1 between nodes that are the same sample."""
    return _between_groups(ids, sparse.eye_array(ids.max() + 1, format="csr"))


def _between_groups(group_of: Integers, weights: sparse.csr_array) -> LinearOperator:
    """Edges between nodes (-1: in no group) by their groups' weights, whose diagonal is 1."""
    members = aslinearoperator(_one_hot(group_of, weights.shape[0]))
    loops = sparse.diags_array((group_of >= 0).astype(float))
    return members @ aslinearoperator(weights) @ members.T - aslinearoperator(loops)


def _one_hot(indices: Integers, size: int) -> sparse.csr_array:
    rows = np.flatnonzero(indices >= 0)
    return sparse.csr_array((np.ones(len(rows)), (rows, indices[rows])), (len(indices), size))


def _neighbour_edges(points: Floats, labels: Integers, k: int) -> sparse.csr_array:
    """1/k between neighbours in one view, unless both are labelled.

    An unlabelled node is also tied, by 1/k in all, to its nearest labelled ones. Otherwise near
    duplicates, such as the frames of a video, would have only each other.
    """
    size, known, unknown = len(points), np.flatnonzero(labels >= 0), np.flatnonzero(labels < 0)
    if not len(unknown):
        return sparse.csr_array((size, size))

    def edges(nodes: Integers, neighbours: Integers, weight: float) -> sparse.csr_array:
        a, b = np.repeat(nodes, neighbours.shape[1]), neighbours.ravel()
        kept = (a != b) & ((labels[a] < 0) | (labels[b] < 0))
        one_way = sparse.csr_array((np.full(kept.sum(), weight), (a[kept], b[kept])), (size, size))
        return one_way.maximum(one_way.T)

    graph = edges(np.arange(size), nearest(points, points, k + 1), 1 / k)
    if len(known):
        graph += edges(unknown, known[nearest(points[unknown], points[known], k)], 1 / k**2)
    return graph


def printed_graph(views: Sequence[Floats], labels: Sequence[Integers], k: int) -> Floats:
    """W (N, N) as the paper prints it (Eq. 8, 12), for views of one width.

    The paper sets no epsilon, and t by data set. Here epsilon is the median squared radius of a
    neighbourhood, and t the mean length of an edge.
    """
    z, y = np.concatenate(views), np.concatenate(labels)
    near = np.zeros((len(z), len(z)), bool)
    start = 0
    for view in views:
        rows = start + np.arange(len(view))[:, None]
        near[rows, start + nearest(view, view, k, l1=True)] = True
        start += len(view)
    np.fill_diagonal(near, True)

    known = y >= 0
    nearby_labels = near @ (y[:, None] == np.arange(y.max() + 2))
    sees = nearby_labels[:, y]  # sees[a, b]: b's label is in S(a); -1 picks the empty last column
    squared = cdist(z, z, "sqeuclidean")
    epsilon = np.median((squared * near).max(axis=1))
    connected = np.select(
        [known[:, None] & known, known[:, None] | known],
        [sees & sees.T, (near & near.T) | sees | sees.T],
        squared < epsilon,
    )
    np.fill_diagonal(connected, False)
    lengths = cdist(z, z, "cityblock")
    t = lengths[connected].sum() / max(connected.sum(), 1)
    return np.exp(-lengths / (t or 1)) * connected
