"""Learning the pooled GP that all experts take as their prior mean."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from gpde_app.arrays import Flags, Floats, Integers
from gpde_app.maths.pooled import PooledGP, fit_pooled
from gpde_app.model.labels import NEUTRAL
from gpde_app.training import variants
from gpde_app.training.space import group_means

_INDUCING = 600
_RIDGE = 0.1
_TRANSFER_WEIGHT = 0.3  # of a transferred movement, against a filmed one
_BALANCE = 0.15  # a present label counts as its rarity to this power
_INNER_FOLDS = 3


@dataclass(frozen=True, eq=False)
class Rows:
    """Every variant of every training frame."""

    x: Floats  # (n, features)
    y: Floats  # (n, outputs): from -1 to 1, or NaN
    person: Integers  # (n,)
    mirrored: Flags
    still: Flags  # of a person with only a few photos, who shows few expressions

    def __getitem__(self, mask: Flags) -> Self:
        return type(self)(*(column[mask] for column in vars(self).values()))


def learn_prior(rows: Rows) -> PooledGP:
    random = np.random.default_rng(0)
    moved_x, moved_y = _transfer_movements(rows, random)
    x, y = np.vstack([rows.x, moved_x]), np.vstack([rows.y, moved_y])
    shares = np.r_[np.ones(len(rows.x)), np.full(len(moved_x), _TRANSFER_WEIGHT)]
    inducing = random.choice(len(x), min(_INDUCING, len(x)), False, shares / shares.sum())
    rarity = np.maximum((y < 0).sum(axis=0) / np.maximum((y > 0).sum(axis=0), 1), 1)
    return fit_pooled(x, y, shares / variants.COUNT, rarity**_BALANCE, x[inducing], _RIDGE)


def left_out_priors(rows: Rows) -> Floats:
    """The pooled mean (n, outputs) at each row, learnt without that row's person."""
    means, folds = np.zeros(rows.y.shape), rows.person % _INNER_FOLDS
    for fold in np.unique(folds):
        means[folds == fold] = learn_prior(rows[folds != fold]).mean(rows.x[folds == fold])
    return means


def _transfer_movements(rows: Rows, random: np.random.Generator) -> tuple[Floats, Floats]:
    """Filmed movements added to photographed neutral faces: every label at every head angle."""
    neutral = rows.y[:, NEUTRAL] == 1
    movements = rows.x - group_means(rows.x, 2 * rows.person + rows.mirrored, neutral)
    hosts = np.flatnonzero(rows.still & neutral)
    moving = ~rows.still & ~np.isnan(movements[:, 0]) & (len(hosts) > 0)
    return movements[moving] + rows.x[random.choice(hosts, moving.sum())], rows.y[moving]
