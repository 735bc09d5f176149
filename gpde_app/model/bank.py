"""All that is learnt from the source people, and its file."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from gpde_app import archive
from gpde_app.arrays import Flags, Floats, Integers
from gpde_app.face.face import CROP_SIZE, Face
from gpde_app.face.texture import gradient_histograms
from gpde_app.locations import DEFAULT_BANK
from gpde_app.maths.gp import Domain, Kernel
from gpde_app.maths.pooled import PooledGP
from gpde_app.model.features import Features, Recipe
from gpde_app.model.labels import EXPRESSION_COLUMNS, HEADS, OUTPUTS
from gpde_app.model.prior import Prior, Settings

VERSION = 2
MAX_BYTES = 200_000_000
MAX_EXPERTS, MAX_EXPERT_ROWS, MAX_FEATURES = 1000, 64, 1000
_MESH = (478, 3)
_MOVEMENT = ("movement_inducing", "movement_weights")


@dataclass(frozen=True, eq=False)
class Bank:
    features: Features
    prior: Prior
    focus: Floats  # (features, F): to the smaller space of the experts' kernel
    kernels: Sequence[Kernel]  # per head
    slopes: Floats  # (heads, 2): of the probabilities, without and with a profile
    experts: tuple[str, ...]
    source_expert: Integers  # (N,): the expert that each source row belongs to
    source_features: Floats  # (N, features)
    source_labels: Floats  # (N, outputs)
    source_priors: Floats  # (N, outputs): the pooled mean, learnt without that row's person
    displacements: Floats  # (outputs, 478, 3): how each output moves the neutral mesh
    learnt: Flags  # (outputs,): whether the training data had it both present and absent

    def sources(self, head: slice) -> list[Domain]:
        """Per expert, how its person departs from the pooled mean."""
        x, y = self.source_features @ self.focus, self.source_labels - self.source_priors
        return split_sources(x, y[:, head], self.source_expert)

    @property
    def neutral_shape(self) -> Floats:
        return self.features.reference

    @property
    def movements(self) -> Mapping[str, Floats]:
        return {n: d for n, d in zip(OUTPUTS, self.displacements, strict=True) if n != "neutral"}

    @property
    def source_expressions(self) -> Integers:
        """Indices into `EXPRESSIONS` (N,), or -1."""
        present = self.source_labels[:, EXPRESSION_COLUMNS] > 0
        return np.where(present.any(axis=1), present.argmax(axis=1), -1)

    @cached_property
    def id(self) -> str:
        content = b"".join(array.tobytes() for array in _arrays(self).values())
        return hashlib.sha256(content).hexdigest()[:12]


def split_sources(x: Floats, y: Floats, experts: Integers) -> list[Domain]:
    return [Domain(x[experts == one], y[experts == one]) for one in range(experts.max() + 1)]


def save_bank(bank: Bank, path: Path) -> None:
    settings = bank.prior.settings._asdict()
    header = {"recipe": bank.features.recipe, "experts": bank.experts, "settings": settings}
    archive.write_archive(path, "bank", VERSION, header, _arrays(bank))


def load_bank(path: Path | str | None = None) -> Bank:
    """The bank in a file, or the one that ships with the app."""
    path = Path(path or DEFAULT_BANK)
    header, arrays = archive.read_archive(path, "bank", VERSION, MAX_BYTES, {1: _from_version_1})

    def numbers(name: str, *shape: int) -> Floats:
        array = archive.checked(arrays, name, *shape).astype(np.float32)
        _require(np.abs(array).max(initial=0) < 1e6, f"{name} is out of range")
        return array

    def pooled(inducing: str, weights: str) -> PooledGP:
        points = numbers(inducing, len(arrays[inducing]), size)
        return PooledGP(points, numbers(weights, 1 + size + len(points), outputs), settings.length)

    with archive.reading(path, "bank"):
        settings = Settings(**{name: float(value) for name, value in header["settings"].items()})
        in_range = all(0 <= value < 1e3 for value in settings) and settings.length > 1e-3
        _require(in_range, "a setting is out of range")
        recipe, reference = Recipe(header["recipe"]), numbers("reference", *_MESH)
        widths = list(enumerate(_block_widths(recipe, reference)))
        features = Features(
            recipe,
            reference,
            [numbers(f"mean{i}", width) for i, width in widths],
            [numbers(f"components{i}", len(arrays[f"components{i}"]), w) for i, w in widths],
            np.maximum(numbers("misfit_limits", len(widths[2:])), 1e-3),
        )
        experts, outputs = tuple(map(str, header["experts"])), len(OUTPUTS)
        size, focus = features.size, arrays["focus"].shape[1]
        _require(max(size, focus) <= MAX_FEATURES, f"it has over {MAX_FEATURES} features")
        _require(0 < len(experts) <= MAX_EXPERTS, f"it needs 1 to {MAX_EXPERTS} experts")
        rows = len(arrays["source_expert"])
        source_expert = numbers("source_expert", rows).astype(int)
        counts = np.bincount(source_expert)
        _require(len(counts) == len(experts), "its experts and their rows do not match")
        _require(counts.max() <= MAX_EXPERT_ROWS, f"an expert has over {MAX_EXPERT_ROWS} rows")
        kernels = [Kernel(*row) for row in numbers("kernels", len(HEADS), 3).tolist()]
        sound = (min(k) > 1e-3 and k.noise > 1e-3 * k.signal for k in kernels)
        _require(all(sound), "a kernel is out of range")
        labels = np.sign(numbers("source_labels", rows, outputs))
        return Bank(
            features,
            Prior(
                pooled("inducing", "pooled_weights"),
                pooled(*_MOVEMENT) if _MOVEMENT[0] in arrays else None,
                settings,
            ),
            numbers("focus", size, focus),
            kernels,
            numbers("slopes", len(HEADS), 2),
            experts,
            source_expert,
            numbers("source_features", rows, size),
            np.where(labels == 0, np.nan, labels),
            numbers("source_priors", rows, outputs),
            numbers("displacements", outputs, *_MESH),
            numbers("learnt", outputs) > 0,
        )


def _from_version_1(header: dict[str, object]) -> dict[str, object]:
    """Those banks were all trained with these settings, and have no GP of movement."""
    trusts = {"looks_trust": 0.7, "movement_trust": 0}
    pooled = {"transfer": 0.3, "balance": 0.15, "ridge": 0.1, "length": 2**0.5, "gain": 0.6}
    return header | {"settings": {**trusts, **pooled, "movement": 0, "lift": 0}}


def _arrays(bank: Bank) -> dict[str, Floats]:
    arrays = {
        "reference": bank.features.reference,
        **{f"mean{i}": mean for i, mean in enumerate(bank.features.means)},
        **{f"components{i}": axes for i, axes in enumerate(bank.features.components)},
        "misfit_limits": bank.features.misfit_limits,
        "inducing": bank.prior.looks.inducing,
        "pooled_weights": bank.prior.looks.weights,
        "focus": bank.focus,
        "kernels": bank.kernels,
        "slopes": bank.slopes,
        "source_expert": bank.source_expert,
        "source_features": bank.source_features,
        "source_labels": np.nan_to_num(bank.source_labels),  # 0 is unknown
        "source_priors": bank.source_priors,
        "displacements": bank.displacements,
        "learnt": bank.learnt,
    }
    if movement := bank.prior.movement:
        arrays.update(zip(_MOVEMENT, (movement.inducing, movement.weights), strict=True))
    return {name: np.asarray(array, np.float32) for name, array in arrays.items()}


def _block_widths(recipe: Recipe, reference: Floats) -> list[int]:
    blank = Face(np.zeros((CROP_SIZE, CROP_SIZE, 3), np.uint8), reference, np.eye(2, 3))
    with np.errstate(all="raise"):
        blocks = recipe.blocks(reference, gradient_histograms(blank), reference)
    return [len(block) for block in blocks]


def _require(holds: bool | np.bool_, fault: str) -> None:
    if not holds:
        raise ValueError(fault)
