"""Source experts adapted to a target domain, the target's own expert, and their fusion.

Eq. 6-9 condition a source expert on the target rows, which is a GP on both sets of rows.
Conditioning commutes, so the target rows come first here: all experts then share that
factor, and many target rows cost little more than few.
"""

from collections.abc import Sequence

import numpy as np

from gpde_app.arrays import Flags, Floats
from gpde_app.maths.fusion import Fusion, fuse
from gpde_app.maths.gp import Domain, Kernel, inverse_factor, known_patterns

_MIN_VARIANCE = 1e-6  # of the prior's; rounding must not make an expert infinitely sure


class GP:
    """One expert (Eq. 4-5).

    Each output's mean uses exactly the rows on which it is known. The outputs share one
    variance, that of the rows on which any is known.
    """

    def __init__(self, kernel: Kernel, domain: Domain) -> None:
        self.kernel = kernel
        self.x, self.y = labelled(domain)
        self.covariance = kernel(self.x, self.x) + kernel.noise**2 * np.eye(len(self.x))
        self.factor = inverse_factor(self.covariance)
        self.alpha = np.zeros(self.y.shape)
        for rows, outputs in known_patterns(self.y):
            known = np.ix_(rows, outputs)
            self.alpha[known] = np.linalg.solve(self.covariance[np.ix_(rows, rows)], self.y[known])

    def predict(self, x: Floats) -> tuple[Floats, Floats]:
        """Means (n, outputs) and variances (n,) at x (n, features)."""
        k = self.kernel(x, self.x)
        return k @ self.alpha, _variance(self.kernel, _squares(k @ self.factor.T))

    def left_out_errors(self, groups: Sequence[Flags]) -> Floats:
        """Labels less their predictions (rows, outputs), with each group left out in turn."""
        errors = np.full(self.y.shape, np.nan)
        for rows, outputs in known_patterns(self.y):
            factor = inverse_factor(self.covariance[np.ix_(rows, rows)])
            for group in groups:
                columns, cells = factor[:, group[rows]], np.ix_(group & rows, outputs)
                errors[cells] = np.linalg.solve(columns.T @ columns, self.alpha[cells])
        return errors


class AdaptedSources:
    """All source experts, each conditioned on the target rows (Eq. 8-9).

    Shapes: E experts padded to S rows, T target rows, C outputs. Unknown labels as in `GP`.
    """

    def __init__(
        self, kernel: Kernel, sources: Sequence[Domain], target: Domain, dtype: type = np.float64
    ) -> None:
        self.kernel = kernel
        x, y = _padded([labelled(source) for source in sources])
        shared = GP(kernel, target)
        experts, size, outputs = y.shape
        prior = kernel(x, x) + kernel.noise**2 * np.eye(size)  # (E, S, S)
        cross = kernel(x.reshape(experts * size, -1), shared.x)  # (E S, T)

        def given_target(factor: Floats, rows: Flags, live: Flags) -> tuple[Floats, Floats]:
            """The live source rows' links (E, S, T) to target rows, and covariance given those."""
            links = (cross[:, rows] @ factor.T).reshape(experts, size, -1) * live[..., None]
            covariance = prior - links @ links.swapaxes(1, 2)
            return links, np.where(live[:, :, None] & live[:, None], covariance, np.eye(size))

        source_alpha = np.zeros(y.shape)
        target_alpha = np.zeros((experts, len(shared.x), outputs))
        for known, columns in known_patterns(np.vstack([*y, shared.y])):
            live, rows = known[: experts * size].reshape(experts, size), known[experts * size :]
            factor = inverse_factor(shared.covariance[np.ix_(rows, rows)])
            links, covariance = given_target(factor, rows, live)
            white = factor @ shared.y[np.ix_(rows, columns)]
            alpha = np.linalg.solve(covariance, np.nan_to_num(y[..., columns]) - links @ white)
            source_alpha[..., columns] = alpha
            target_alpha[np.ix_(range(experts), rows, columns)] = factor.T @ (
                white - links.swapaxes(1, 2) @ alpha
            )

        live = ~np.isnan(y).all(axis=2)
        links, covariance = given_target(shared.factor, np.ones(len(shared.x), bool), live)
        factors = np.stack([inverse_factor(matrix) for matrix in covariance]) * live[..., None]
        self._x = np.vstack([*x, shared.x]).astype(dtype)
        self._norms = _squares(self._x)
        self._source_alpha = source_alpha.astype(dtype)
        self._target_alpha = target_alpha.astype(dtype)
        self._shared_factor = shared.factor.astype(dtype)
        self._links = links.reshape(experts * size, -1).astype(dtype)
        self._factors = factors.astype(dtype)

    def predict(self, x: Floats) -> tuple[Floats, Floats]:
        """Means (n, E, C) and variances (n, E) at x (n, features)."""
        experts, size, _ = self._source_alpha.shape
        x = x.astype(self._x.dtype)
        k = self.kernel.at(self._norms[:, None] + _squares(x) - 2 * (self._x @ x.T))
        source, target = k[: experts * size].reshape(experts, size, -1), k[experts * size :]
        means = source.swapaxes(1, 2) @ self._source_alpha + target.T @ self._target_alpha
        shared = self._shared_factor @ target
        own = self._factors @ (source - (self._links @ shared).reshape(source.shape))
        explained = _squares(shared.T) + _squares(own.swapaxes(1, 2))
        return means.swapaxes(0, 1), _variance(self.kernel, explained.T)


class Experts:
    """The adapted sources and, last, the target's own expert if it has any rows."""

    def __init__(self, sources: AdaptedSources, own: GP, own_beta: float | None = None) -> None:
        """Without `own_beta`, all betas are equal, as in the paper."""
        self.sources, self.own, self.own_beta = sources, own, own_beta

    @property
    def personal(self) -> bool:
        return len(self.own.x) > 0

    def predict(self, x: Floats, prior_mean: Floats | None = None) -> Fusion:
        """Fuse at x (n, features). Labels were given less the prior mean (n, outputs), if any."""
        means, variances = self.sources.predict(x)
        if self.personal:
            mean, variance = self.own.predict(x)
            means = np.concatenate([means, mean[:, None]], axis=1)
            variances = np.concatenate([variances, variance[:, None]], axis=1)
        count = variances.shape[1]
        betas = np.full(count, 1 / count)
        if self.personal and self.own_beta is not None:
            betas[:-1], betas[-1] = (1 - self.own_beta) / (count - 1), self.own_beta
        return fuse(means if prior_mean is None else means + prior_mean[:, None], variances, betas)


def labelled(domain: Domain) -> Domain:
    """Without the rows of which nothing is known."""
    rows = ~np.isnan(domain.y).all(axis=1)
    return Domain(domain.x[rows].astype(float), domain.y[rows].astype(float))


def _padded(domains: Sequence[Domain]) -> tuple[Floats, Floats]:
    """One stack of equal size: the added rows have no known label."""
    size = max(1, *(len(x) for x, _ in domains))
    gaps = [((0, size - len(x)), (0, 0)) for x, _ in domains]
    pairs = list(zip(domains, gaps, strict=True))
    return (
        np.stack([np.pad(domain.x, gap) for domain, gap in pairs]),
        np.stack([np.pad(domain.y, gap, constant_values=np.nan) for domain, gap in pairs]),
    )


def _squares(rows: Floats) -> Floats:
    return np.einsum("...i,...i->...", rows, rows)


def _variance(kernel: Kernel, explained: Floats) -> Floats:
    return np.maximum(kernel.signal**2 - explained, _MIN_VARIANCE * kernel.signal**2)
