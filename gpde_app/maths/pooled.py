"""A GP classifier over all source rows together: the prior mean that the experts start from.

Its kernel is constant + linear + RBF. Inducing points make a frame cost the same however
many rows there were, and a logistic likelihood keeps a strong expression from counting as an
error, as it would in regression on 1 and -1.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gpde_app.arrays import Floats
from gpde_app.maths.gp import inverse_factor, squared_distances

# For features of unit total variance.
_CONSTANT, _LINEAR, _RBF = 3.0, 0.5, 1.4
_STEPS = 60
_CHUNK = 4000  # rows held in double precision at once


@dataclass(frozen=True, eq=False)
class PooledGP:
    inducing: Floats  # (M, features)
    weights: Floats  # (1 + features + M, outputs)
    length: float  # of the RBF

    def latent(self, x: Floats) -> Floats:
        """Half the log odds (n, outputs) at x (n, features)."""
        squared = (x * x).sum(axis=1, keepdims=True) + self._norms - 2 * (x @ self.inducing.T)
        return _basis(x, squared, self.length) @ self.weights

    @cached_property
    def _norms(self) -> Floats:
        return (self.inducing**2).sum(axis=1)


def fit_pooled(
    x: Floats,
    y: Floats,
    shares: Floats,
    boosts: Floats,
    inducing: Floats,
    length: float,
    ridge: float,
) -> PooledGP:
    """The most probable function for labels y (n, outputs) from -1 to 1, NaN if unknown.

    Each row counts as `shares` (n,), and a present label `boosts` (outputs,) times that.
    """
    x, inducing = x.astype(np.float32), inducing.astype(np.float32)
    basis = _basis(x, squared_distances(x, inducing), length)
    counts = (shares[:, None] * np.where(y > 0, boosts, ~np.isnan(y))).astype(np.float32)
    y = np.nan_to_num(y).astype(np.float32)

    count, points = len(inducing), inducing.astype(float)
    precision = ridge * np.eye(basis.shape[1])  # of the weights' prior
    between = _rbf(squared_distances(points, points), length) / _RBF
    precision[-count:, -count:] = ridge * (between + 1e-3 * np.eye(count))

    # The loss never curves more than least squares does, so one factor serves every output
    # and every step (Bohning's bound). Nesterov's momentum does the rest.
    curvature = precision.copy()
    for part in np.array_split(np.arange(len(x)), 1 + len(x) // _CHUNK):
        scaled = basis[part] * np.sqrt(shares[part], dtype=float)[:, None]
        curvature += scaled.T @ scaled
    factor = inverse_factor(curvature)
    inverse = factor.T @ factor
    current = previous = np.zeros((basis.shape[1], y.shape[1]))
    for step in range(_STEPS):
        ahead = current + step / (step + 3) * (current - previous)
        errors = counts * (y - np.tanh(basis @ ahead.astype(np.float32)))
        slope = basis.T @ errors - precision @ ahead
        previous, current = current, ahead + inverse @ slope / np.maximum(boosts, 1)
    return PooledGP(inducing, current.astype(np.float32), length)


def _rbf(squared: Floats, length: float) -> Floats:
    return _RBF * np.exp(squared * (-0.5 / length**2))


def _basis(x: Floats, squared: Floats, length: float) -> Floats:
    return np.hstack([np.full((len(x), 1), _CONSTANT, x.dtype), _LINEAR * x, _rbf(squared, length)])
