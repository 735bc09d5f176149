"""The bank's experts adapted to one user, beside the user's own."""

import copy
from dataclasses import replace
from typing import Self

import numpy as np

from gpde_app.arrays import Floats
from gpde_app.core.face import Face
from gpde_app.core.outputs import EXPRESSIONS, PARTS
from gpde_app.core.prediction import OWN_EXPERT, Contributions, Prediction, Reading
from gpde_app.core.profile import Profile
from gpde_app.maths.gp import has_both_signs
from gpde_app.maths.likelihoods import link
from gpde_app.model.adaptation import Adaptation
from gpde_app.model.bank import Bank
from gpde_app.model.confidence import confidence
from gpde_app.model.gestures import GestureModel
from gpde_app.model.labels import AU_COLUMNS, HEADS, intensity, signs

_AUS, _EXPRESSIONS = range(len(HEADS))
_SURE_FROM = 0.6  # the likeliest expression's probability
_USUALLY_HIDDEN = -2.5  # log odds: the most that a profile's typical frame may count as hidden


class Model:
    """Fitted when made and then immutable, so any thread may use it."""

    def __init__(self, bank: Bank, profile: Profile | None = None) -> None:
        self.bank, self.profile = bank, profile or Profile()
        samples = self.profile.samples
        x = bank.features.of_kept([sample.face for sample in samples])
        self._adaptation = Adaptation(bank, x, samples)
        y = np.array([signs(sample.expression, sample.labels, bank.aus) for sample in samples])
        self._learnt = bank.learnt | has_both_signs(y.reshape(-1, len(bank.outputs)))
        self._graded = np.flatnonzero(bank.graded & self._learnt[AU_COLUMNS]).tolist()
        # A beard or glasses that the profile shows are no reason for doubt.
        pairs = zip(samples, self._adaptation.logits, strict=True)
        usual = [bank.pooled.hidden(sample.face, logits) for sample, logits in pairs]
        self._hidden_offset = (
            np.maximum(np.median(usual, axis=0) - _USUALLY_HIDDEN, 0) if usual else 0
        )
        self._gestures = GestureModel(bank, self.profile)

    def with_equal_betas(self) -> Self:
        """The same experts, fused as in the paper."""
        twin = copy.copy(self)
        twin._adaptation = adaptation = copy.copy(self._adaptation)
        adaptation.heads = [replace(e, betas=None, by_entropy=False) for e in adaptation.heads]
        return twin

    def predict(self, face: Face) -> Prediction:
        return self.read(face, self.bank.features(face))

    def read(self, face: Face, features: Floats, speech: Floats | None = None) -> Prediction:
        """As `predict`, for features (size,) that the caller may have smoothed.

        While the face talks, `speech` is its features averaged over some syllables.
        """
        adaptation, pooled = self._adaptation, self.bank.pooled
        logits, places = (
            pooled.logits(features[None], adaptation.rest),
            adaptation.places(features[None]),
        )
        hidden = pooled.hidden(face, logits[0]) - self._hidden_offset
        aus, shown = self._read_head(_AUS, features, places, logits), features
        if speech is not None:
            shown, places = speech, adaptation.places(speech[None])
            logits = pooled.logits(speech[None], adaptation.rest, talking=True)
        expressions = self._read_head(_EXPRESSIONS, shown, places, logits)
        if speech is not None:
            expressions = replace(expressions, talking=True)
        levels, seen = intensity(aus.fusion.mean).tolist(), confidence(face, hidden)
        return Prediction(
            aus,
            expressions,
            unsure=bool(seen < 0.5 or np.fmax.reduce(expressions.probabilities) < _SURE_FROM),
            gestures=self._gestures.predict(features),
            intensities={aus.names[index]: levels[index] for index in self._graded},
            confidence=seen,
            hidden=tuple(part for part, odds in zip(PARTS, hidden, strict=True) if odds > 0),
            talking=speech is not None,
        )

    def contributions(self, reading: Reading) -> Contributions:
        """Where one of its readings comes from."""
        head = _EXPRESSIONS if reading.names == EXPRESSIONS else _AUS
        adaptation, x = self._adaptation, reading.features[None]

        def pooled(rest: Floats | None) -> Floats:
            return adaptation.prior_mean(head, self.bank.pooled.logits(x, rest, reading.talking))[0]

        everyone = pooled(None)
        with_own = reading.fusion.expert_means[-1] if reading.personal else pooled(adaptation.rest)
        return Contributions(everyone, reading.fusion.mean - with_own, with_own - everyone)

    def _read_head(self, head: int, features: Floats, places: Floats, logits: Floats) -> Reading:
        bank, personal = self.bank, self._adaptation.heads[head].personal
        fusion, learnt = (
            self._adaptation.fuse(head, places, logits).row(0),
            self._learnt[HEADS[head]],
        )
        probabilities = np.full(len(learnt), np.nan)
        if learnt.any():
            latent = bank.inverse_temperatures[int(personal), head] * fusion.mean[learnt]
            probabilities[learnt] = link(latent, exclusive=head == _EXPRESSIONS)
        experts = bank.experts + (OWN_EXPERT,) * personal
        return Reading(
            bank.outputs[HEADS[head]], probabilities, fusion, experts, personal, features
        )
