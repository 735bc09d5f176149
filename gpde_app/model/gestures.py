"""The user's own gestures: one small GP each (Eq. 4), as no source expert has seen them."""

import numpy as np

from gpde_app.arrays import Floats
from gpde_app.core.profile import Profile, Sample
from gpde_app.maths.experts import GP
from gpde_app.maths.gp import Domain, Kernel
from gpde_app.maths.likelihoods import link
from gpde_app.model.bank import Bank

_LENGTH = 1.2  # times the distance from rest to the gesture, so a faint one gets a fine scale
_NOISE = 0.1
_MAX_ROWS = 100  # the latest frames with a gesture, and as many without
_FLOOR = 0.25  # of the GP's mean, under which a face shows nothing of the gesture
# The bank's readings of the AUs hold up when the light or the pose changes. The projected features
# see what no AU names, such as a movement of one side. A gesture is learnt from both.
AU_WEIGHT = 0.85
_AU_SOFTNESS = 2  # divides the log odds, so that a stronger AU still reads higher


class GestureModel:
    """Immutable once made. Labels are 1 and 0, so a face unlike any shown tends to 0."""

    def __init__(self, bank: Bank, profile: Profile, au_weight: float = AU_WEIGHT) -> None:
        self._bank, self._au_weight = bank, au_weight
        self._names = profile.gesture_names
        taught = {name: self._examples(profile, name) for name in self._names}
        taught = {name: sides for name, sides in taught.items() if all(sides)}
        used = dict.fromkeys(s for shown, absent in taught.values() for s in (*shown, *absent))
        features = dict(zip(used, bank.features.of_kept([s.face for s in used]), strict=True))
        plain = [x for sample, x in features.items() if not self._shows_any(sample)]
        self._rest = np.median(plain, axis=0) if plain else None
        self._experts = {
            name: _fit(*(self._inputs(np.array([features[s] for s in side])) for side in sides))
            for name, sides in taught.items()
        }

    def predict(self, features: Floats) -> dict[str, float]:
        """By name, for features (size,). It is 0 until seen both present and absent."""
        levels = dict.fromkeys(self._names, 0.0)
        if self._experts:
            x = self._inputs(features[None])
            for name, expert in self._experts.items():
                level = (expert.predict(x)[0].item() - _FLOOR) / (1 - _FLOOR)
                levels[name] = min(max(level, 0.0), 1.0)
        return levels

    def _inputs(self, x: Floats) -> Floats:
        """The GPs' (n, dimensions + AUs), from features (n, size)."""
        bank = self._bank
        logits = bank.pooled.logits(x, self._rest)[:, : len(bank.aus)]
        logits = logits + bank.logit_adjustments[1, : len(bank.aus)]
        aus = self._au_weight * link(logits / _AU_SOFTNESS, exclusive=False)
        return np.hstack([x @ bank.projection, aus], dtype=float)

    def _examples(self, profile: Profile, name: str) -> tuple[list[Sample], list[Sample]]:
        """With the gesture, and without: unless labelled, at rest or making another gesture."""
        shown = [sample for sample in profile.samples if sample.labels.get(name)]
        absent = [
            sample
            for sample in profile.samples
            if not sample.labels.get(name, not (sample.at_rest or self._shows_any(sample)))
        ]
        return shown[-_MAX_ROWS:], absent[-_MAX_ROWS:]

    def _shows_any(self, sample: Sample) -> bool:
        return any(sample.labels.get(name) for name in self._names)


def _fit(shown: Floats, absent: Floats) -> GP:
    distance = float(np.linalg.norm(shown.mean(axis=0) - absent.mean(axis=0)))
    labels = np.repeat([1.0, 0.0], [len(shown), len(absent)])[:, None]
    kernel = Kernel(_LENGTH * max(distance, 1e-3), 1.0, _NOISE)
    return GP(kernel, Domain(np.vstack([shown, absent]), labels))
