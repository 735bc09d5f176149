"""The user's own gestures: one small GP each, as no source expert has seen them."""

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import expit

from gpde_app.arrays import Floats
from gpde_app.model.bank import Bank
from gpde_app.profile import Profile


class GestureModel:
    """Immutable once made. A gesture that was never shown has the probability 0."""

    def __init__(self, bank: Bank, profile: Profile) -> None:
        self._experts = {}
        features = np.array([bank.features(s.face) for s in profile.samples if profile.gestures])
        for gesture in profile.gestures:
            y = np.array([float(s.labels.get(gesture.name, False)) for s in profile.samples])
            if y.any():
                scale = cdist(features, features, "sqeuclidean").mean() + 1e-6
                K = np.exp(-cdist(features, features, "sqeuclidean") / scale)
                self._experts[gesture.name] = (
                    features,
                    scale,
                    np.linalg.solve(K + 0.05 * np.eye(len(y)), y),
                )
        self._names = [gesture.name for gesture in profile.gestures]

    def predict(self, features: Floats) -> dict[str, float]:
        return dict.fromkeys(self._names, 0.0) | {
            name: float(expit(8 * (np.exp(-((x - features) ** 2).sum(axis=1) / scale) @ a - 0.5)))
            for name, (x, scale, a) in self._experts.items()
        }
