"""From fused means to probabilities, and when not to trust them."""

import numpy as np

from gpde_app.arrays import Flags, Floats
from gpde_app.face.face import Face

_SOFTNESS = 0.03  # how gently a probability levels off towards 0 and 1
_SURE_FROM = 0.6  # the likeliest expression's probability
_MAX_YAW, _MAX_PITCH = 50, 45  # degrees; the training faces turn no further


def link(mean: Floats, deviation: float, learnt: Flags, exclusive: bool) -> Floats:
    """Probabilities (3, outputs): at the mean, and a deviation below and above it.

    The mean of a label that is 1 or -1 is 2p - 1, so this is a straight line with soft ends.
    """
    line = (1 + mean + [[0], [-deviation], [deviation]]) / (2 * _SOFTNESS)
    p = _SOFTNESS * (np.logaddexp(0, line) - np.logaddexp(0, line - 1 / _SOFTNESS))
    p = np.where(learnt, p, np.nan)
    if exclusive:
        p /= p + (np.nansum(p[0]) - p[0])  # each moves alone, against the others' middle
    return p


def is_unsure(expressions: Floats, face: Face) -> bool:
    pitch, yaw, _ = face.pose
    return bool(expressions.max() < _SURE_FROM or abs(yaw) > _MAX_YAW or abs(pitch) > _MAX_PITCH)
