"""From a graph to coordinates: the smoothest solutions of L y = lambda D y, with L = D - W."""

import numpy as np
from scipy import sparse
from scipy.linalg import eigh
from scipy.sparse.linalg import LinearOperator, aslinearoperator, cg, eigsh

from gpde_app.arrays import Flags, Floats

_TINY = 1e-12
_ZERO_EIGENVALUE = 1e-8
_LEAK = 1e-9  # draws nodes that no path joins to a label to the origin


def solve_jointly(graph: LinearOperator, dimensions: int) -> Floats:
    """Y (N, dimensions). Only the constant solution is left out, so clean classes stay apart."""
    size = graph.shape[0]
    root = np.sqrt(np.maximum(graph @ np.ones(size), _TINY))
    found = root[:, None] / np.linalg.norm(root)

    def remainder(v: Floats) -> Floats:
        """(I + D^-1/2 W D^-1/2) v, with what was found moved to the bottom of the spectrum."""
        return v + graph @ (v / root) / root - 3 * found @ (found.T @ v)

    # One at a time: clean classes repeat an eigenvalue, and Lanczos may miss the repeats.
    operator = LinearOperator((size, size), remainder, dtype=float)
    for start in np.random.default_rng(0).normal(size=(dimensions, size)):
        found = np.c_[found, eigsh(operator, 1, which="LA", v0=start, tol=1e-8)[1]]
    return found[:, 1:] / found[:, :1]


def solve_anchored(graph: LinearOperator, dimensions: int, known: Flags, same_mix: bool) -> Floats:
    """Solve for the labelled nodes, then put each other node at the mean of its neighbours.

    Solved jointly, unlabelled faces cluster by person and each cluster takes an axis.
    """
    if known.all() or known.sum() <= dimensions:
        return solve_jointly(graph, dimensions)
    y = np.zeros((len(known), dimensions))
    y[known] = anchors = solve_jointly(_subgraph(graph, known), dimensions)
    degrees = (graph @ np.ones(len(known)))[~known] + _LEAK
    laplacian = aslinearoperator(sparse.diags_array(degrees)) - _subgraph(graph, ~known)
    rest = np.transpose([cg(laplacian, pull, rtol=1e-8)[0] for pull in (graph @ y)[~known].T])
    if same_mix:  # averaging draws nodes together, and towards the best-connected label
        scale = np.sqrt(anchors.var(axis=0).sum() / max(rest.var(axis=0).sum(), _TINY))
        rest = (rest - rest.mean(axis=0)) * scale + anchors.mean(axis=0)
    y[~known] = rest
    return y


def solve_by_deflation(graph: LinearOperator, dimensions: int) -> Floats:
    """Y (N, dimensions), one axis at a time from what the last leaves of W (Eq. 13-16)."""
    weights = graph @ np.eye(graph.shape[0])
    axes = []
    for _ in range(dimensions):
        degrees = np.diag(np.maximum(weights.sum(axis=1), _TINY))
        values, vectors = eigh(degrees - weights, degrees)
        y = vectors[:, np.argmax(values > _ZERO_EIGENVALUE)]
        residual = weights - np.outer(y, y @ weights) / (y @ y)
        weights = np.maximum((residual + residual.T) / 2, 0)
        axes.append(y)
    return np.stack(axes, axis=1)


def _subgraph(graph: LinearOperator, nodes: Flags) -> LinearOperator:
    pick = aslinearoperator(sparse.eye_array(len(nodes), format="csr")[nodes])
    return pick @ graph @ pick.T
