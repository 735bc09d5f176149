"""One view of MvLLS: how its distances are measured, and where a new sample falls in it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gpde_app.arrays import Floats
from gpde_app.maths.mvlls.graph import nearest

_TINY = 1e-12


def principal_axes(centred: Floats, width: int | None = None) -> Floats:
    """A projection (features, width) on the leading axes, scaled to unit total variance."""
    return _unit(centred, np.linalg.svd(centred, full_matrices=False)[2][:width].T)


def guided_axes(centred: Floats, targets: Floats, guidance: float) -> Floats:
    """A projection that gives `guidance` of the variance to directions that predict the targets.

    Plain distances between faces say who it is, more than what the face does. `targets` is
    (n, any), with a row of NaN where nothing is known.
    """
    plain, known = principal_axes(centred), ~np.isnan(targets[:, 0])
    if not guidance or (targets[known] == targets[known][:1]).all():
        return plain
    z = (centred[known] - centred[known].mean(axis=0)) @ plain
    scatter = z.T @ z
    ridge = (np.trace(scatter) / len(scatter) + _TINY) * np.eye(len(scatter))
    telling = plain @ np.linalg.solve(scatter + ridge, z.T @ targets[known])
    return np.c_[np.sqrt(guidance) * _unit(centred, telling), np.sqrt(1 - guidance) * plain]


def _unit(centred: Floats, axes: Floats) -> Floats:
    return axes / (np.sqrt((centred @ axes).var(axis=0).sum()) or 1)


@dataclass(frozen=True, eq=False)
class Nodes:
    """The fitted nodes that new samples are placed among."""

    points: Floats  # (n, width)
    embedding: Floats  # (n, components)
    degrees: Floats  # (n,): added to the weights; zeros leave them as they are
    l1: bool

    def place(self, queries: Floats, k: int, smoothing: float) -> Floats:
        """The weighted local preserving embedding (Eq. 17-22) of queries (m, width)."""
        neighbours = nearest(queries.astype(np.float32), self._search, k, self.l1, self._lengths)
        offsets = queries[:, None] - self.points[neighbours]
        gram = offsets @ offsets.transpose(0, 2, 1)
        k = neighbours.shape[1]
        ridge = smoothing * np.trace(gram, axis1=1, axis2=2) / k + _TINY
        weights = np.linalg.solve(gram + ridge[:, None, None] * np.eye(k), np.ones((1, k, 1)))[
            ..., 0
        ]
        weights = weights / weights.sum(axis=1, keepdims=True) + self.degrees[neighbours]
        weights /= weights.sum(axis=1, keepdims=True)
        return (weights[:, None] @ self.embedding[neighbours])[:, 0]

    @cached_property
    def _search(self) -> Floats:
        """Single precision halves the memory that each search reads."""
        return self.points.astype(np.float32, order="F")

    @cached_property
    def _lengths(self) -> Floats:
        return (self._search**2).sum(axis=1)
