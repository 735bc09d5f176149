from dataclasses import replace

import numpy as np
import pytest

from gpde_app.model.labels import OUTPUTS, signs
from gpde_app.model.prior import rare_lift, resting_face
from tests.faces import demo_face, shipped_bank


def labels(*expressions):
    return np.array([signs(expression, {}) for expression in expressions])


def test_rest_is_what_the_neutral_frames_agree_on():
    x = np.array([[1.0], [1.1], [9.0], [5.0], [7.0]])  # the third is a smile, wrongly labelled
    assert resting_face(x, labels("neutral", "neutral", "neutral", "anger", None)) == 1.1
    assert resting_face(x[:2], labels("anger", None)) is None


def test_a_face_that_rests_in_a_smile_looks_less_happy_once_that_is_known():
    bank = shipped_bank()
    x, happiness = bank.features(demo_face("happiness"))[None], OUTPUTS.index("happiness")
    assert bank.prior.mean(x, rest=x[0])[0, happiness] < bank.prior.mean(x)[0, happiness] - 0.5


@pytest.mark.parametrize("seed", range(3))
def test_the_movement_gp_alone_ignores_whose_face_it_is(seed):
    prior = shipped_bank().prior
    prior = replace(prior, settings=prior.settings._replace(movement=1))
    x, rest, person = np.random.default_rng(seed).normal(0, 0.05, (3, shipped_bank().features.size))
    moved = prior.mean((x + person)[None], rest + person)
    np.testing.assert_allclose(moved, prior.mean(x[None], rest), atol=1e-4)


def test_the_lift_evens_out_emotions_and_takes_nothing_from_neutral():
    settings = shipped_bank().prior.settings._replace(lift=1)
    y = labels(*["neutral"] * 9, *["happiness"] * 3, "fear", None)
    lift = dict(zip(OUTPUTS, rare_lift(y, settings), strict=True))
    assert lift["fear"] - lift["happiness"] == pytest.approx(np.log(3))
    assert lift.pop("fear") + 3 * lift.pop("happiness") == pytest.approx(0)
    assert not any(lift.values())
    assert not rare_lift(labels("neutral", None), settings).any()
