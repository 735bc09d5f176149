"""The prior mean of every expert: what all source people together say of a face."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from gpde_app.arrays import Floats
from gpde_app.maths.pooled import PooledGP
from gpde_app.model.labels import EXPRESSION_COLUMNS, NEUTRAL


class Settings(NamedTuple):
    """Training chooses them, on people that it leaves out in turn."""

    looks_trust: float  # the chance that an undecided frame shows what its clip was meant to
    movement_trust: float  # the same, for the GP that reads movement from rest
    transfer: float  # the weight of a movement set on another face, against a filmed one
    balance: float  # a present label counts as its rarity to this power
    ridge: float
    length: float  # of the pooled GPs' kernel
    movement: float  # the share of the GP of movement in the mean
    gain: float  # from half the log odds to the labels' scale
    lift: float  # of rare emotions, with a profile


@dataclass(frozen=True, eq=False)
class Prior:
    """One person's frown is another's face at rest.

    So a second GP reads how a face departs from its own rest, once a profile has shown that.
    """

    looks: PooledGP
    movement: PooledGP | None  # None if no source person was seen at rest
    settings: Settings

    def mean(self, x: Floats, rest: Floats | None = None) -> Floats:
        """On the labels' scale (n, outputs), at x (n, features)."""
        latent = self.looks.latent(x)
        if self.movement and rest is not None:
            latent += self.settings.movement * (self.movement.latent(x - rest) - latent)
        # Straight up to 1 and -1, so that a person's offset adds to it.
        return np.clip(self.settings.gain * latent, -1, 1)


def resting_face(x: Floats, y: Floats) -> Floats | None:
    """The median (features,) of the neutral rows, which a wrong label hardly moves."""
    neutral = y[:, NEUTRAL] == 1
    return np.median(x[neutral], axis=0) if neutral.any() else None


def rare_lift(y: Floats, settings: Settings) -> Floats:
    """What to add to adapted means (outputs,), given the sources' labels (n, outputs).

    Adapting pulls towards the emotions that were shown most. The lift is an emotion's
    surprisal less the average one, so that it does not tilt emotions against neutral.
    """
    counts = np.zeros(y.shape[1])
    counts[EXPRESSION_COLUMNS] = (y[:, EXPRESSION_COLUMNS] > 0).sum(axis=0)
    counts[NEUTRAL] = 0
    shares, lift = counts[counts > 0] / counts.sum(), np.zeros(len(counts))
    lift[counts > 0] = shares @ np.log(shares) - np.log(shares)
    return settings.lift * lift
