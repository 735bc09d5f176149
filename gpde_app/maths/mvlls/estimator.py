"""Multi-view Laplacian least squares (Guo and others, Neurocomputing 370, 2019)."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, replace
from numbers import Integral
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse.linalg import LinearOperator, aslinearoperator

from gpde_app.arrays import Floats, Integers
from gpde_app.errors import GpdeError
from gpde_app.maths.mvlls.graph import histogram_graph, printed_graph
from gpde_app.maths.mvlls.solver import solve_anchored, solve_by_deflation, solve_jointly
from gpde_app.maths.mvlls.view import Nodes, guided_axes, principal_axes

MAX_NODES = 100_000  # finding neighbours takes N^2 time
MAX_DENSE_NODES = 3000  # the printed graph and deflation take N^2 memory, and N^3 time an axis
_BATCH = 256  # new samples placed at a time


@dataclass(eq=False)
class MvLLS:
    """One space for several views of the same things, in which samples gather by label.

    The defaults are what measured best on faces; `as_printed` gives the paper's method.
    After `fit`, `embedding_[i]` holds the coordinates of view i's samples.
    """

    n_components: int | None = None  # None: one fewer than there are classes
    _: KW_ONLY
    n_neighbors: int = 5  # in the graph; keep it well below the size of a class
    graph: Literal["histogram", "printed"] = "histogram"
    guidance: float = 0.8  # the share of a distance that labels decide (histogram graph)
    rounds: int = 1  # each round after the first is guided by the last one's embedding
    solver: Literal["anchored", "joint", "deflation"] = "anchored"
    same_mix: bool = False  # the unlabelled are a like draw from the classes (anchored solver)
    n_interpolated: int = 30  # neighbours that place a new sample
    smoothing: float = 1.0  # evens out their weights
    add_degrees: bool = False  # to those weights, as the paper does

    @classmethod
    def as_printed(cls, n_components: int | None = None, **changes: Any) -> Self:
        printed = cls(n_components, graph="printed", solver="deflation", add_degrees=True)
        return replace(replace(printed, n_interpolated=10, smoothing=0.1), **changes)

    def fit(
        self,
        views: Sequence[ArrayLike],
        labels: Sequence[ArrayLike],
        ids: Sequence[ArrayLike] | None = None,
    ) -> Self:
        """Per view: samples (n, features), labels (n,) with -1 for unknown, and ids (n,).

        Rows with one id are one sample. A sample that a view lacks is simply left out of it.
        """
        xs = [_matrix(view, f"View {index}") for index, view in enumerate(views)]
        sizes = [len(x) for x in xs]
        y, sample = _class_numbers(labels, sizes), _sample_numbers(ids, sizes)
        dimensions = max(int(y.max()), 1) if self.n_components is None else self.n_components
        self._check_settings(dimensions, len(y))
        cuts = np.cumsum(sizes)[:-1]
        ys = np.split(y, cuts)
        if self.graph == "histogram":
            _check_linked(ys, np.split(sample, cuts))

        means = [x.mean(axis=0) for x in xs]
        centred = [x - mean for x, mean in zip(xs, means, strict=True)]
        embedding = np.where(y[:, None] < 0, np.nan, y[:, None] == np.arange(y.max() + 2))
        for _ in range(self.rounds):
            axes = self._choose_axes(centred, np.split(embedding, cuts))
            zs = [x @ its_axes for x, its_axes in zip(centred, axes, strict=True)]
            graph = self._connect(zs, ys, sample)
            embedding = self._solve(graph, dimensions, y)
        degrees = graph @ np.ones(len(y)) * self.add_degrees

        self._means, self._axes, self.embedding_ = means, axes, np.split(embedding, cuts)
        if self.graph == "printed":  # the paper searches all views at once
            self._nodes = [Nodes(np.concatenate(zs), embedding, degrees, l1=True)] * len(zs)
        else:
            parts = zip(zs, self.embedding_, np.split(degrees, cuts), strict=True)
            self._nodes = [Nodes(*part, l1=False) for part in parts]
        return self

    def transform(self, x: ArrayLike, view: int = 0) -> Floats:
        """New samples (n, features), or one (features,), of a view in the common space."""
        if not hasattr(self, "embedding_"):
            raise GpdeError("This MvLLS is not fitted yet. Call fit first.")
        if view not in range(len(self._nodes)):
            raise GpdeError(f"view must be from 0 to {len(self._nodes) - 1}, not {view!r}.")
        rows, mean = _matrix(np.atleast_2d(x), "x"), self._means[view]
        if rows.shape[1] != len(mean):
            raise GpdeError(f"View {view} has {len(mean)} features, but x has {rows.shape[1]}.")
        z = (rows - mean) @ self._axes[view]
        placed = np.concatenate([
            self._nodes[view].place(z[start : start + _BATCH], self.n_interpolated, self.smoothing)
            for start in range(0, len(z), _BATCH)
        ])  # fmt: skip
        return placed[0] if np.ndim(x) == 1 else placed

    def _choose_axes(self, centred: list[Floats], targets: list[Floats]) -> list[Floats]:
        if self.graph == "printed":
            return [principal_axes(x, min(min(x.shape) for x in centred)) for x in centred]
        return [guided_axes(x, t, self.guidance) for x, t in zip(centred, targets, strict=True)]

    def _connect(self, zs: list[Floats], labels: list[Integers], ids: Integers) -> LinearOperator:
        if self.graph == "printed":
            return aslinearoperator(printed_graph(zs, labels, self.n_neighbors))
        return histogram_graph(zs, labels, ids, self.n_neighbors)

    def _solve(self, graph: LinearOperator, dimensions: int, labels: Integers) -> Floats:
        if self.solver == "anchored":
            return solve_anchored(graph, dimensions, labels >= 0, self.same_mix)
        return (solve_jointly if self.solver == "joint" else solve_by_deflation)(graph, dimensions)

    def _check_settings(self, dimensions: int, nodes: int) -> None:
        rules = {
            "n_components": (
                _is_count(dimensions, nodes - 1),
                f"fewer than the {nodes} rows, from 1",
            ),
            "n_neighbors": (_is_count(self.n_neighbors, 1000), "from 1 to 1000"),
            "n_interpolated": (_is_count(self.n_interpolated, 300), "from 1 to 300"),
            "rounds": (_is_count(self.rounds, 20), "from 1 to 20"),
            "guidance": (0 <= self.guidance <= 1, "from 0 to 1"),
            "smoothing": (0 < self.smoothing < np.inf, "above 0"),
            "graph": (self.graph in ("histogram", "printed"), "'histogram' or 'printed'"),
            "solver": (
                self.solver in ("anchored", "joint", "deflation"),
                "'anchored', 'joint' or 'deflation'",
            ),
        }
        for name, (kept, expected) in rules.items():
            if not kept:
                raise GpdeError(f"{name} must be {expected}, not {getattr(self, name)!r}.")
        dense = self.graph == "printed" or self.solver == "deflation"
        if nodes > (MAX_DENSE_NODES if dense else MAX_NODES):
            raise GpdeError(
                f"The views have {nodes:,} rows in all. The printed graph and deflation take "
                f"{MAX_DENSE_NODES:,}, the defaults {MAX_NODES:,}. Fit a subset."
            )


def _is_count(value: object, most: int) -> bool:
    return isinstance(value, Integral) and 1 <= int(value) <= most


def _matrix(values: ArrayLike, name: str) -> Floats:
    try:
        matrix = np.asarray_chkfinite(values, float)
    except (TypeError, ValueError) as error:
        raise GpdeError(f"{name} must hold finite numbers. Leave missing samples out.") from error
    if matrix.ndim != 2 or not matrix.size:
        raise GpdeError(f"{name} must be (samples, features) and not empty, not {matrix.shape}.")
    return matrix


def _per_node(vectors: Sequence[ArrayLike], sizes: list[int], name: str) -> np.ndarray:
    shapes = [np.shape(vector) for vector in vectors]
    if not sizes or shapes != [(size,) for size in sizes]:
        raise GpdeError(f"Give a vector of {name} for each view, of lengths {sizes}.")
    return np.concatenate([np.asarray(vector) for vector in vectors])


def _class_numbers(labels: Sequence[ArrayLike], sizes: list[int]) -> Integers:
    """Classes renumbered from 0, and -1 for unknown."""
    y = _per_node(labels, sizes, "labels")
    if y.dtype.kind not in "biuf" or not ((y >= -1) & (y == np.round(y * 1.0))).all():
        raise GpdeError("Labels must be whole numbers from 0, or -1 for unknown.")
    return np.unique(np.r_[-1, y], return_inverse=True)[1][1:] - 1


def _sample_numbers(ids: Sequence[ArrayLike] | None, sizes: list[int]) -> Integers:
    if ids is None:
        return np.arange(sum(sizes))
    return np.unique(_per_node(ids, sizes, "ids"), return_inverse=True)[1]


def _check_linked(labels: list[Integers], samples: list[Integers]) -> None:
    views_of = np.bincount(np.concatenate([np.unique(own) for own in samples]))
    for view, (y, own) in enumerate(zip(labels, samples, strict=True)):
        if len(labels) > 1 and y.max() < 0 and views_of[own].max() < 2:
            raise GpdeError(
                f"Nothing ties view {view} to the others. Label some of its samples, or give "
                "ids that it shares with another view."
            )
