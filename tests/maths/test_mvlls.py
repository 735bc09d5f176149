import tracemalloc
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.linalg import eigh, subspace_angles
from scipy.sparse.linalg import aslinearoperator
from sklearn.datasets import load_digits
from sklearn.manifold._locally_linear import barycenter_weights
from sklearn.neighbors import KNeighborsClassifier

from gpde_app.errors import GpdeError
from gpde_app.maths.mvlls.estimator import MAX_DENSE_NODES, MvLLS
from gpde_app.maths.mvlls.graph import histogram_graph, printed_graph
from gpde_app.maths.mvlls.solver import solve_anchored, solve_by_deflation, solve_jointly
from gpde_app.maths.mvlls.view import Nodes


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def weights(rng):
    half = rng.random((30, 30)) * (rng.random((30, 30)) < 0.3)
    return np.triu(half, 1) + np.triu(half, 1).T


def blobs(rng, size, classes, widths=(12, 20), noise=0.1):
    y = np.arange(size) % classes
    return [
        rng.normal(size=(classes, d))[y] + noise * rng.normal(size=(size, d)) for d in widths
    ], y


def nodes_of(rng):
    """Two views of unlike size, partly labelled and partly paired."""
    views = [rng.normal(size=(n, 3)) for n in (25, 18)]
    labels = [rng.integers(-1, 3, len(view)) for view in views]
    return views, labels, np.repeat([0, 1], [25, 18]), np.r_[0:25, 15:33]


def closest(z, a, among, k, norm=2):
    return sorted(among, key=lambda b: np.linalg.norm(z[a] - z[b], norm))[:k]


def test_the_sparse_graph_is_its_rules_written_out(rng):
    views, labels, view, ids = nodes_of(rng)
    z, y, k = np.vstack(views), np.hstack(labels), 4
    near = [closest(z, a, np.flatnonzero(view == view[a]), k + 1) for a in range(43)]
    known = [closest(z, a, np.flatnonzero((view == view[a]) & (y >= 0)), k) for a in range(43)]
    h = [np.bincount(y[nodes], minlength=3) / k for nodes in known]
    expected = np.zeros((43, 43))
    for a, b in product(range(43), repeat=2):
        if y[a] >= 0 and y[b] >= 0:
            expected[a, b] = np.exp(-abs(h[a] - h[b]).sum()) * (h[a][y[b]] * h[b][y[a]] > 0)
        else:
            tied = (y[a] < 0 and b in known[a]) or (y[b] < 0 and a in known[b])
            expected[a, b] = (a in near[b] or b in near[a]) / k + tied / k**2
    expected += ids[:, None] == ids
    np.fill_diagonal(expected, 0)
    assert histogram_graph(views, labels, ids, k) @ np.eye(43) == pytest.approx(expected)


def test_the_printed_graph_is_the_papers_rules_written_out(rng):
    views, labels, view, _ = nodes_of(rng)
    z, y = np.vstack(views), np.hstack(labels)
    near = [closest(z, a, np.flatnonzero(view == view[a]), 4, norm=1) for a in range(43)]
    epsilon = np.median([((z[a] - z[near[a]]) ** 2).sum(axis=1).max() for a in range(43)])

    def connected(a, b):
        if y[a] >= 0 and y[b] >= 0:
            return y[a] in y[near[b]] and y[b] in y[near[a]]
        if y[a] < 0 and y[b] < 0:
            return ((z[a] - z[b]) ** 2).sum() < epsilon * (1 - 1e-12)
        labelled, other = (a, b) if y[a] >= 0 else (b, a)
        return (a in near[b] and b in near[a]) or y[labelled] in y[near[other]]

    edges = np.array([[a != b and connected(a, b) for b in range(43)] for a in range(43)])
    lengths = abs(z[:, None] - z).sum(axis=2)
    expected = edges * np.exp(-lengths / lengths[edges].mean())
    assert printed_graph(views, labels, 4) == pytest.approx(expected)


def test_the_solvers_agree_with_a_dense_eigensolver(weights):
    degrees = np.diag(weights.sum(axis=1))
    expected = eigh(degrees - weights, degrees)[1][:, 1:4]
    joint = solve_jointly(aslinearoperator(weights), 3)
    assert abs(joint) == pytest.approx(abs(expected) * np.sqrt(weights.sum()), abs=1e-5)

    first, second = solve_by_deflation(aslinearoperator(weights), 2).T
    assert abs(first) == pytest.approx(abs(expected[:, 0]))
    residual = weights - first[:, None] @ np.linalg.lstsq(first[:, None], weights, rcond=None)[0]
    left = np.clip(residual + residual.T, 0, None) / 2
    degrees = np.diag(left.sum(axis=1))
    assert abs(second) == pytest.approx(abs(eigh(degrees - left, degrees)[1][:, 1]))


def test_an_unlabelled_node_lies_at_the_mean_of_its_neighbours(weights):
    known = np.arange(30) < 18
    y = solve_anchored(aslinearoperator(weights), 2, known, same_mix=False)
    means = weights @ y / weights.sum(axis=1, keepdims=True)
    assert y[~known] == pytest.approx(means[~known], abs=1e-6)

    spread = solve_anchored(aslinearoperator(weights), 2, known, same_mix=True)
    assert spread[~known].mean(axis=0) == pytest.approx(y[known].mean(axis=0))
    assert spread[~known].var(axis=0).sum() == pytest.approx(y[known].var(axis=0).sum())


@pytest.mark.parametrize("degree", [0, 1])
def test_new_samples_get_scikit_learns_local_weights(rng, degree):
    points, embedding, query = rng.normal(size=(40, 4)), rng.normal(size=(40, 2)), np.ones((1, 4))
    degrees = degree * rng.random(40)
    near = np.argsort(np.linalg.norm(points - query, axis=1))[:8]
    weights = barycenter_weights(query, points, near[None], reg=0.1 / 8) + degrees[near]
    placed = Nodes(points, embedding, degrees, l1=False).place(query, 8, smoothing=0.1)
    assert placed == pytest.approx(weights @ embedding[near] / weights.sum())


@pytest.mark.parametrize("classes", [2, 10, 40])
def test_clean_classes_each_keep_an_axis(rng, classes):
    views, y = blobs(rng, 12 * classes, classes)
    first, second = MvLLS().fit(views, [y, y]).embedding_
    assert subspace_angles(np.c_[first, np.ones(len(y))], np.eye(classes)[y]).max() < 1e-4
    assert first == pytest.approx(second, abs=1e-4)


@pytest.mark.parametrize(
    ("model", "case", "floor"),
    [
        (MvLLS(), "all", 0.8),
        (MvLLS(), "a sixth", 0.6),
        (MvLLS(rounds=2, same_mix=True), "a sixth", 0.6),
        (MvLLS(), "unpaired", 0.8),
        (MvLLS(), "one view labelled", 0.6),
        (MvLLS(guidance=0, solver="joint", n_interpolated=10, smoothing=0.1), "all", 0.8),
        (MvLLS.as_printed(), "all", 0.65),
    ],
)
def test_a_classifier_of_left_halves_reads_right_halves(rng, model, case, floor):
    digits, order = load_digits(), rng.permutation(1797)
    left, right = (half.reshape(-1, 32) for half in np.split(digits.images[order], 2, axis=2))
    y, ids = digits.target[order], np.arange(300)
    other = ids + 300 if case == "unpaired" else ids
    labels = np.where((np.arange(1797) % 6 > 0) & (case == "a sixth"), -1, y)
    right_labels = np.full(300, -1) if case == "one view labelled" else labels[other]
    model.fit([left[ids], right[other]], [labels[ids], right_labels], [ids, other])
    known = labels[ids] >= 0
    classifier = KNeighborsClassifier(3).fit(model.embedding_[0][known], y[ids][known])
    assert classifier.score(model.transform(right[600:], view=1), y[600:]) > floor


def test_guidance_finds_a_faint_class_under_strong_nuisance(rng):
    y = np.arange(400) % 2
    x = np.c_[y + 0.1 * rng.normal(size=400), rng.normal(size=(400, 40))]

    def accuracy(guidance):
        model = MvLLS(guidance=guidance).fit([x[:200]], [y[:200]])
        classifier = KNeighborsClassifier().fit(model.embedding_[0], y[:200])
        return classifier.score(model.transform(x[200:]), y[200:])

    assert accuracy(0.8) > accuracy(0) + 0.05


def test_near_duplicates_without_labels_still_find_their_class(rng):
    (x,), y = blobs(rng, 30, 3, widths=[5])
    video = x[1] + 0.3 + 1e-3 * rng.normal(size=(50, 5))
    (embedding,) = MvLLS().fit([np.r_[x, video]], [np.r_[y, np.full(50, -1)]]).embedding_
    assert abs(embedding[30:] - embedding[1]).max() < 1e-3


def test_units_and_rotation_of_a_view_do_not_matter(rng):
    (a, b), y = blobs(rng, 90, 3, noise=1.5)
    labels, turn = [np.where(np.arange(90) < 40, y, -1)] * 2, np.linalg.qr(rng.random((20, 20)))[0]
    plain = MvLLS().fit([a, b], labels).transform(b[:5], view=1)
    moved = MvLLS().fit([a, 1e-6 * b @ turn + 1], labels)
    assert moved.transform(1e-6 * b[:5] @ turn + 1, view=1) == pytest.approx(plain, abs=1e-4)


@settings(derandomize=True, deadline=None, max_examples=120)
@given(
    sizes=st.lists(st.integers(2, 12), min_size=1, max_size=3),
    classes=st.integers(0, 3),
    levels=st.sampled_from([1, 2, 1000]),
    graph=st.sampled_from(["histogram", "printed"]),
    solver=st.sampled_from(["anchored", "joint", "deflation"]),
    flag=st.booleans(),
)
def test_tiny_duplicate_or_unlabelled_views_give_finite_answers(
    sizes, classes, levels, graph, solver, flag
):
    rng = np.random.default_rng(sizes)
    views = [rng.integers(levels, size=(size, 1 + size % 4)) for size in sizes]
    labels = [rng.integers(-1, classes, size) for size in sizes]
    model = MvLLS(graph=graph, solver=solver, same_mix=flag, add_degrees=flag, rounds=1 + flag)
    model.fit(views, labels, [np.arange(size) for size in sizes])
    for index, view in enumerate(views):
        placed = model.transform(view, view=index)
        assert placed.shape == model.embedding_[index].shape
        assert np.isfinite(placed).all()
        assert model.transform(view[0], view=index).shape == placed[0].shape


def test_the_default_graph_is_never_written_out(rng):
    views, y = blobs(rng, 4000, 2, noise=3)
    tracemalloc.start()
    MvLLS().fit(views, [y, y])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8000**2 * 8 / 5


X, Y = np.arange(12.0).reshape(6, 2), np.arange(6) % 2
LARGE = MAX_DENSE_NODES + 1


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: MvLLS().fit([], []), "for each view"),
        (lambda: MvLLS().fit(X, Y), "samples, features"),
        (lambda: MvLLS().fit([X * np.nan], [Y]), "finite"),
        (lambda: MvLLS().fit([X, X], [Y]), r"labels for each view, of lengths \[6, 6\]"),
        (lambda: MvLLS().fit([X], [Y], [Y[:3]]), "ids for each view"),
        (lambda: MvLLS().fit([X], [Y / 2]), "whole numbers"),
        (lambda: MvLLS().fit([X], [list("aabbcc")]), "whole numbers"),
        (lambda: MvLLS().fit([X, X], [Y, np.full(6, -1)]), "Nothing ties view 1"),
        (lambda: MvLLS(6).fit([X], [Y]), "n_components"),
        (lambda: MvLLS(solver="fast").fit([X], [Y]), "solver must be"),
        (lambda: MvLLS.as_printed().fit([np.ones((LARGE, 1))], [np.ones(LARGE)]), "3,000"),
        (lambda: MvLLS().transform(X), "not fitted"),
        (lambda: MvLLS().fit([X], [Y]).transform(X, view=1), "from 0 to 0"),
        (lambda: MvLLS().fit([X], [Y]).transform(X.T), "2 features, but x has 6"),
    ],
)
def test_bad_input_is_explained(call, message):
    with pytest.raises(GpdeError, match=message):
        call()
