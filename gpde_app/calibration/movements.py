"""Adds up the bank's mean movements into a face that could be, for drawings and the demo."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from gpde_app.arrays import Floats
from gpde_app.calibration.contours import EYES, INNER_LIPS, OVAL, edges

if TYPE_CHECKING:
    from gpde_app.model.bank import Bank


def displacement(bank: Bank, amounts: Mapping[str, float]) -> Floats:
    """How each point (478, 2) of the bank's neutral shape moves. An amount of 1 is the mean."""
    rest = bank.neutral_shape[:, :2]
    points = rest + sum(amount * bank.movements[name][:, :2] for name, amount in amounts.items())
    keep_apart(points)
    return points - rest


def keep_apart(points: Floats) -> None:
    """Stop lids and lips from passing through each other, in place."""
    for upper, lower in map(edges, (*EYES, INNER_LIPS)):
        points[upper, 1] = np.minimum(points[upper, 1], points[lower, 1])


def head_turn(shape: Floats, radians: float) -> Floats:
    """The parallax (478, 2) of a small turn of a shape (478, 3) about its outline's depth."""
    return np.outer(shape[OVAL, 2].mean() - shape[:, 2], [np.sin(radians), 0])
