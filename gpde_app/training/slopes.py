"""How steeply a fused mean becomes a probability, learnt from predictions on left-out people."""

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import logsumexp

from gpde_app.arrays import Floats, Integers
from gpde_app.maths.experts import GP
from gpde_app.maths.gp import Domain, Kernel
from gpde_app.model.bank import Bank
from gpde_app.model.labels import EXPRESSION_COLUMNS, HEADS

_PROFILE = 30  # frames


def learn_slopes(
    bank: Bank, rows: Domain, priors: Floats, people: Integers, clips: Integers
) -> Floats:
    """Per head (heads, 2): with no profile, and with one from the person's other clips."""
    slopes = []
    for head, kernel in zip(HEADS, bank.kernels, strict=True):
        y, generic = rows.y[:, head], priors[:, head]
        personal = generic.copy()
        for person in np.unique(people):
            own = np.flatnonzero(people == person)
            personal[own] += _corrections(
                kernel, rows.x[own] @ bank.focus, (y - generic)[own], clips[own]
            )
        exclusive = head == EXPRESSION_COLUMNS
        slopes.append([_likeliest_slope(means, y, exclusive) for means in (generic, personal)])
    return np.array(slopes)


def _corrections(kernel: Kernel, x: Floats, errors: Floats, clips: Integers) -> Floats:
    """What a profile made of half of the clips adds to the other half."""
    corrections = np.zeros(errors.shape)
    half = np.unique(clips, return_inverse=True)[1] % 2 == 0
    for side in (half, ~half):
        shown = np.random.default_rng(0).permutation(np.flatnonzero(side))[:_PROFILE]
        corrections[~side] = GP(kernel, Domain(x[shown], errors[shown])).predict(x[~side])[0]
    return corrections


def _likeliest_slope(means: Floats, y: Floats, exclusive: bool) -> float:
    known = ~np.isnan(y)

    def surprise(slope: float) -> float:
        if exclusive:
            return logsumexp(slope * means[known[:, 0]], axis=1).sum() - slope * means[y > 0].sum()
        return np.logaddexp(0, -slope * (means * y)[known]).sum()

    return float(minimize_scalar(surprise, bounds=(1, 8)).x)
