"""What the expression map and the label proposals both learn from."""

import numpy as np

from gpde_app.arrays import Floats, Integers
from gpde_app.core.outputs import EXPRESSIONS
from gpde_app.core.profile import Sample
from gpde_app.errors import GpdeError
from gpde_app.model.bank import Bank

_NEUTRAL = EXPRESSIONS.index("neutral")


def source_and_own(bank: Bank, samples: tuple[Sample, ...]) -> tuple[Floats, Integers]:
    """Features and expressions (-1: unknown) of the bank's labelled frames, then of the samples."""
    known = bank.source_expressions >= 0
    source, source_labels = bank.source_features[known], bank.source_expressions[known]
    own = bank.features.of_kept([sample.face for sample in samples])
    own_labels = np.array([_number(sample.expression) for sample in samples], int)
    if len({*source_labels, *own_labels} - {-1}) < 2:
        raise GpdeError("This bank knows no expressions. Label frames of at least two first.")
    if _NEUTRAL in own_labels and _NEUTRAL in source_labels:  # all rest where the user does
        rest = source[source_labels == _NEUTRAL].mean(axis=0)
        source = source + own[own_labels == _NEUTRAL].mean(axis=0) - rest
    return np.r_[source, own], np.r_[source_labels, own_labels]


class Shares:
    """Each expression's share at a place in the common space, whose own axes turn at each fit."""

    def __init__(self, embedding: Floats, labels: Integers) -> None:
        known = labels >= 0
        wanted = np.eye(len(EXPRESSIONS))[labels[known]]
        self._weights = np.linalg.lstsq(_with_ones(embedding[known]), wanted, rcond=None)[0]

    def __call__(self, places: Floats) -> Floats:
        return _with_ones(places) @ self._weights


def _with_ones(places: Floats) -> Floats:
    return np.c_[places, np.ones(len(places))]


def _number(expression: str | None) -> int:
    return EXPRESSIONS.index(expression) if expression else -1
