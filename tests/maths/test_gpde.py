from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.utils.estimator_checks import parametrize_with_checks

from gpde_app import GPDE
from tests.maths.test_gp import KERNEL, reference


def blobs(random, rows, shift=0.0):
    classes = np.arange(rows) % 3
    x = 2 * np.eye(3)[classes] + random.normal(0, 0.4, (rows, 3)) + [shift, -shift, 0]
    return x, np.array(["a", "b", "c"], object)[classes]


@pytest.fixture(scope="module")
def sources():
    return GPDE().fit(*blobs(np.random.default_rng(0), 60), domains=np.arange(60) // 20)


def test_fusion_is_the_papers_product_of_scikit_learn_gps():
    random = np.random.default_rng(0)
    x, at = random.normal(size=(40, 3)), random.normal(size=(5, 3))
    y = np.where(random.random((40, 2)) < 0.25, np.nan, x[:, :2] > 0)
    people = np.arange(40) // 10  # the last is the target
    model = GPDE(KERNEL, KERNEL).fit(x[:30], y[:30], people[:30]).adapt(x[30:], y[30:])
    fusion = model.fuse(at)
    for output, labels in enumerate(y.T):
        rows = [np.isin(people, (person, 3)) & ~np.isnan(labels) for person in range(4)]
        answers = [reference(x[r], 2 * labels[r] - 1).predict(at, return_std=True) for r in rows]
        means, deviations = np.transpose(answers, (1, 2, 0))
        precisions = 0.25 / deviations**2
        variance = 1 / precisions.sum(axis=1)
        np.testing.assert_allclose(fusion.variance[:, output], variance)
        np.testing.assert_allclose(fusion.mean[:, output], variance * (precisions * means).sum(1))
        np.testing.assert_allclose(fusion.weights[..., output], precisions * variance[:, None])


def test_adapting_mends_a_shift_and_leaves_the_sources_alone(sources):
    random = np.random.default_rng(1)
    test = blobs(random, 90, shift=1.6)
    before = sources.score(*test)
    assert sources.adapt(*blobs(random, 30, shift=1.6)).score(*test) > max(0.85, before + 0.15)
    assert sources.score(*test) == before


@pytest.mark.parametrize("rows", [[], [0], [0, 0, 0, 0], [0, 3, 6], [0, 0, 1, 1]])
def test_few_duplicate_or_single_class_targets_stay_sensible(sources, rows):
    random = np.random.default_rng(2)
    (x, y), test = blobs(random, 9), blobs(random, 60)
    model = sources.adapt(x[rows], y[rows])
    fusion = model.fuse(test[0])
    assert np.isfinite(fusion.mean).all() and (fusion.variance > 0).all()
    assert model.score(*test) > 0.9


def test_an_unknown_label_changes_nothing():
    x = np.random.default_rng(3).normal(size=(40, 2))
    y = (x > 0).astype(float)
    model = GPDE().fit(x[:30], y[:30])
    y[30:, 1] = np.nan
    before, after = model.fuse(x), model.adapt(x[30:], y[30:]).fuse(x)
    np.testing.assert_allclose(after.mean[:, 1], before.mean[:, 1], atol=1e-9)
    assert not after.weights[:, -1, 1].any() and after.weights[:, -1, 0].all()


def test_an_unknown_class_changes_nothing(sources):
    x, y = blobs(np.random.default_rng(4), 12)
    y = [*y[:6], None, *[np.nan] * 5]
    expected = sources.adapt(x[:6], y[:6]).predict_proba(x)
    np.testing.assert_allclose(sources.adapt(x, y).predict_proba(x), expected)


@settings(max_examples=20, deadline=None, derandomize=True)
@given(st.integers(0, 2**16), st.integers(1, 12))
def test_weights_sum_to_one_and_the_order_of_rows_is_immaterial(sources, seed, rows):
    random = np.random.default_rng(seed)
    (x, y), at = blobs(random, rows, random.normal()), random.normal(0, 3, (4, 3))
    fusion = sources.adapt(x, y).fuse(at)
    np.testing.assert_allclose(fusion.weights.sum(axis=1), 1)
    np.testing.assert_allclose(
        sources.adapt(x[::-1], y[::-1]).fuse(at).mean, fusion.mean, atol=1e-4
    )


def test_nan_among_names_is_no_class():
    assert GPDE().fit(np.eye(3), ["a", "b", np.nan]).classes_.tolist() == ["a", "b"]


def test_a_class_that_the_sources_lack_is_named(sources):
    with pytest.raises(ValueError, match=r"no class.*'z'"):
        sources.adapt(np.zeros((1, 3)), ["z"])


@parametrize_with_checks([GPDE()])
def test_scikit_learns_conventions(estimator, check):
    check(estimator)


def test_the_manuals_example_runs():
    manual = (Path(__file__).parents[2] / "docs" / "method.md").read_text("utf-8")
    names = {}
    exec(manual.split("```python")[1].split("```")[0], names)
    assert names["personal"].target_kernel_ and not names["model"].target_kernel_
