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
_CONSTANT, _LINEAR, _RBF, _SQUARED_LENGTH = 3.0, 0.5, 1.4, 2.0
_STEPS = 60
_GAIN = 0.6  # the mean reaches 1 at a probability of 0.97


@dataclass(frozen=True, eq=False)
class PooledGP:
    inducing: Floats  # (M, features)
    weights: Floats  # (1 + features + M, outputs)

    def latent(self, x: Floats) -> Floats:
        """Half the log odds (n, outputs) at x (n, features)."""
        squared = (x * x).sum(axis=1, keepdims=True) + self._norms - 2 * (x @ self.inducing.T)
        return _basis(x, squared) @ self.weights

    def mean(self, x: Floats) -> Floats:
        """On the labels' scale. Straight up to 1 and -1, so that a person's offset adds to it."""
        return np.clip(_GAIN * self.latent(x), -1, 1)

    @cached_property
    def _norms(self) -> Floats:
        return (self.inducing**2).sum(axis=1)


def fit_pooled(
    x: Floats, y: Floats, shares: Floats, boosts: Floats, inducing: Floats, ridge: float
) -> PooledGP:
    """The most probable function for labels y (n, outputs) from -1 to 1, NaN if unknown.

    Each row counts as `shares` (n,), and a present label `boosts` (outputs,) times that.
    """
    x, inducing = x.astype(np.float32), inducing.astype(np.float32)
    basis = _basis(x, squared_distances(x, inducing))
    counts = (shares[:, None] * np.where(y > 0, boosts, ~np.isnan(y))).astype(np.float32)
    y = np.nan_to_num(y).astype(np.float32)

    count, points = len(inducing), inducing.astype(float)
    precision = ridge * np.eye(basis.shape[1])  # of the weights' prior
    between = _rbf(squared_distances(points, points)) / _RBF
    precision[-count:, -count:] = ridge * (between + 1e-3 * np.eye(count))

    # The loss never curves more than least squares does, so one factor serves every output
    # and every step (Bohning's bound). Nesterov's momentum does the rest.
    scaled = basis * np.sqrt(shares, dtype=float)[:, None]
    factor = inverse_factor(scaled.T @ scaled + precision)
    inverse = factor.T @ factor
    current = previous = np.zeros((basis.shape[1], y.shape[1]))
    for step in range(_STEPS):
        ahead = current + step / (step + 3) * (current - previous)
        errors = counts * (y - np.tanh(basis @ ahead.astype(np.float32)))
        slope = basis.T @ errors - precision @ ahead
        previous, current = current, ahead + inverse @ slope / np.maximum(boosts, 1)
    return PooledGP(inducing, current.astype(np.float32))


def _rbf(squared: Floats) -> Floats:
    return _RBF * np.exp(squared * (-0.5 / _SQUARED_LENGTH))


def _basis(x: Floats, squared: Floats) -> Floats:
    return np.hstack([np.full((len(x), 1), _CONSTANT, x.dtype), _LINEAR * x, _rbf(squared)])
