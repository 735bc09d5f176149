import numpy as np
import pytest

from gpde_app.evaluation.mvlls.alignments import candidates, unaligned
from gpde_app.evaluation.mvlls.turning import turned
from gpde_app.evaluation.mvlls.views import Samples, _choose, hide_labels, score
from tests.faces import demo_face


@pytest.fixture(scope="module")
def samples():
    """Two clean classes, and a second view that is the first negated."""
    rng, y = np.random.default_rng(0), np.arange(120) % 2
    x = rng.normal(size=(120, 24)) + 3 * (2 * y[:, None] - 1)
    return Samples([x, rng.normal(-x)], y, np.arange(120) // 2, np.arange(120) // 30)


@pytest.mark.parametrize(
    "method", ["No alignment", "CCA", "PLS", "Ridge to the labels", "MvLLS, tuned"]
)
def test_the_classifier_is_tested_in_the_other_view(samples, method):
    train, test = samples[samples.folds > 0], samples[samples.folds == 0]
    accuracy = score(candidates()[method][0], train, test, share=0.5, seed=0).mean()
    assert accuracy == pytest.approx(0 if method == "No alignment" else 1, abs=0.05)


def test_settings_are_chosen_on_held_out_folds(samples):
    good = candidates()["PLS"][0]
    assert _choose([unaligned, good, unaligned], samples, share=1) is good


def test_hiding_keeps_each_class():
    labels = np.repeat([0, 1], [100, 3])
    kept = hide_labels(labels, 0.1, seed=0)
    assert np.bincount(kept + 1).tolist() == [92, 10, 1]
    assert (kept[kept >= 0] == labels[kept >= 0]).all()


def test_the_tracker_sees_a_turned_face_turn():
    left, front, right = (face.pose.yaw for face in turned(demo_face(), [30, 0, -30]))
    assert [left - front, right - front] == pytest.approx([30, -30], abs=13)
