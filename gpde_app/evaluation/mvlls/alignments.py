"""Ways to put views into one space: MvLLS, and what it is measured against."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import combinations, permutations
from typing import NamedTuple

import numpy as np
from sklearn.cross_decomposition import CCA, PLSSVD
from sklearn.decomposition import PCA
from sklearn.linear_model import Ridge

from gpde_app.arrays import Floats, Integers
from gpde_app.maths.mvlls.estimator import MvLLS

PRINTED_SAMPLES = 500  # the printed method takes cubic time, so it learns from this many at most


class Crossing(NamedTuple):
    """Training samples in one view and test samples in another, in the same space."""

    train: Floats
    test: Floats


Views = list[Floats]  # row n of each is the same sample
Alignment = Callable[[Views, Integers, Views], Iterator[Crossing]]


def unaligned(train: Views, labels: Integers, test: Views) -> Iterator[Crossing]:
    return _crossings(train, test)


def paired(
    train: Views, labels: Integers, test: Views, method: Callable, width: int, size: int
) -> Iterator[Crossing]:
    """CCA or PLS of each two views, after a PCA to `width` that keeps them from overfitting."""
    pcas = [PCA(min(width, *view.shape), random_state=0).fit(view) for view in train]
    train, test = (
        [pca.transform(x) for pca, x in zip(pcas, views, strict=True)] for views in (train, test)
    )
    for i, j in combinations(range(len(train)), 2):
        model = method(size, scale=False).fit(train[i], train[j])
        yield from _crossings(
            model.transform(train[i], train[j]), model.transform(test[i], test[j])
        )


def regressed(train: Views, labels: Integers, test: Views, strength: float) -> Iterator[Crossing]:
    """Each view mapped to the labels, which CCA and PLS never see."""
    known = labels >= 0
    wanted = np.eye(labels.max() + 1)[labels[known]]
    fits = [
        Ridge(strength * known.sum() * x.var(axis=0).mean()).fit(x[known], wanted) for x in train
    ]
    return _crossings(
        *([fit.predict(x) for fit, x in zip(fits, views, strict=True)] for views in (train, test))
    )


def embedded(train: Views, labels: Integers, test: Views, model: MvLLS) -> Iterator[Crossing]:
    count = min(len(labels), PRINTED_SAMPLES) if model.graph == "printed" else len(labels)
    model.fit(
        [x[:count] for x in train], [labels[:count]] * len(train), [range(count)] * len(train)
    )
    return _crossings(model.embedding_, [model.transform(x, view) for view, x in enumerate(test)])


def candidates() -> dict[str, list[Alignment]]:
    """By method, the settings among which the training folds choose."""
    sizes = [(10, 2), (10, 6), (20, 2), (20, 6), (20, 12), (60, 2), (60, 6)]
    tuned = [MvLLS(), MvLLS(same_mix=True), MvLLS(same_mix=True, rounds=2)]
    cca = partial(CCA, tol=1e-4, max_iter=5000)
    return {
        "No alignment": [unaligned],
        "CCA": [partial(paired, method=cca, width=w, size=s) for w, s in sizes],
        "PLS": [partial(paired, method=PLSSVD, width=100, size=s) for s in (2, 6, 12, 20)],
        "Ridge to the labels": [partial(regressed, strength=s) for s in (0.3, 1, 3)],
        "MvLLS as printed": [partial(embedded, model=MvLLS.as_printed())],
        "MvLLS, joint, unguided": [partial(embedded, model=MvLLS(guidance=0, solver="joint"))],
        "MvLLS, defaults": [partial(embedded, model=MvLLS())],
        "MvLLS, tuned": [partial(embedded, model=model) for model in tuned],
    }


def _crossings(train: Views, test: Views) -> Iterator[Crossing]:
    width = min(view.shape[1] for view in train)
    for i, j in permutations(range(len(train)), 2):
        yield Crossing(train[i][:, :width], test[j][:, :width])
