"""Finds the frames of a video that would teach a model most, were they labelled."""

from collections.abc import Iterable, Sequence

import numpy as np

from gpde_app.arrays import Floats
from gpde_app.core.frame import Frame
from gpde_app.core.prediction import Prediction
from gpde_app.maths.gp import squared_distances
from gpde_app.model.model import Model
from gpde_app.tracking.tracker import Tracker

_MAX_CANDIDATES = 1000


def suggest_frames(model: Model, frames: Iterable[Frame], count: int = 10) -> list[int]:
    """Frame numbers, best first. Memory does not grow with the video's length."""
    tracker, stride = Tracker(), 1
    candidates: list[tuple[int, Floats, float]] = []
    for frame in frames:
        face = tracker.track(frame.pixels)
        if face and (not candidates or frame.number >= candidates[-1][0] + stride):
            x, doubt = model.bank.features(face), doubt_of(model.predict(face))
            candidates.append((frame.number, x @ model.bank.projection, doubt))
        if len(candidates) > _MAX_CANDIDATES:
            candidates, stride = candidates[::2], 2 * stride
    if not candidates:
        return []
    numbers, features, doubts = zip(*candidates, strict=True)
    own = model.bank.features.of_kept([sample.face for sample in model.profile.samples])
    known = [x @ model.bank.projection for x in own]
    return [numbers[i] for i in most_telling(np.array(features), np.array(doubts), known, count)]


def doubt_of(prediction: Prediction) -> float:
    """The variance of all the labels, as the model believes them."""
    p = np.concatenate([prediction.aus.probabilities, prediction.expressions.probabilities])
    return float(np.nansum(p * (1 - p)))


def most_telling(
    features: Floats, doubts: Floats, known: Sequence[Floats], count: int
) -> list[int]:
    """Greedy facility location over features (n, D): each pick is the one that brings the
    doubtful frames nearest to a labelled one. So it is typical of many, and unlike the rest."""
    distances = _distances(features, features)
    nearest = _distances(features, known).min(axis=1) if known else distances.max(axis=1)
    picked: list[int] = []
    while len(picked) < count:
        gains = np.maximum(nearest - distances, 0) @ doubts
        if gains.max() <= 0:
            break
        picked.append(int(gains.argmax()))
        nearest = np.minimum(nearest, distances[picked[-1]])
    return picked


def _distances(some: Floats, others: Floats | Sequence[Floats]) -> Floats:
    return np.sqrt(squared_distances(np.array(some, float), np.array(others, float)))
