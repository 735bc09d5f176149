"""The `.bank` file."""

import hashlib
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from gpde_app.arrays import Floats
from gpde_app.core.outputs import AUS, EXPRESSIONS, PARTS, is_au
from gpde_app.features.extractor import Features, Recipe
from gpde_app.maths.gp import Kernel
from gpde_app.maths.network import Network
from gpde_app.model.bank import Bank
from gpde_app.model.labels import HEADS
from gpde_app.model.pooled import PooledGPs, PooledNetwork
from gpde_app.storage import archive, bank_migration
from gpde_app.storage.bank_arrays import MAX_EXPERTS, MAX_FEATURES, MESH, BankArrays, require
from gpde_app.system.locations import DEFAULT_BANK

VERSION = 3
TRACKER = "mediapipe-face-mesh-attention"  # whose points and activations the features are made of
MAX_BYTES = 200_000_000
MAX_EXPERT_ROWS = 64


def save_bank(bank: Bank, path: Path) -> None:
    """For a bank that training has made. One of an older format is only ever read."""
    pooled = bank.pooled
    assert isinstance(pooled, PooledNetwork)
    features = bank.features
    header = {
        "tracker": TRACKER,
        "recipe": features.recipe,
        "aus": bank.aus,
        "experts": bank.experts,
    }
    numbered = {
        "mean": features.means,
        "components": features.components,
        "weights": pooled.network.weights,
        "biases": pooled.network.biases,
        "upper_weights": pooled.upper_network.weights,
        "upper_biases": pooled.upper_network.biases,
    }
    exact = {
        **{f"{name}{i}": array for name, some in numbered.items() for i, array in enumerate(some)},
        "reference": features.reference,
        "mean_rest": pooled.mean_rest,
        "rest_shift": pooled.rest_shift,
        **{name: getattr(bank, name) for name in _shapes(0, 0, 0, 0, 0)},
    }
    arrays = {name: np.asarray(array, np.float32) for name, array in exact.items()}
    for name in ("source_features", "expert_displacements"):
        arrays[name] = arrays[name].astype(np.float16)
    for name in ("source_labels", "source_residuals"):
        arrays[name] = np.nan_to_num(arrays[name])  # 0 is unknown
    archive.write_archive(path, "bank", VERSION, header, arrays, compress=False)


def load_bank(path: Path | str | None = None) -> Bank:
    """The bank in a file, or the one that ships with the app."""
    path = Path(path or DEFAULT_BANK)
    header, stored = archive.read_archive(path, "bank", VERSION, MAX_BYTES, bank_migration.HEADERS)
    digest = hashlib.sha256()
    for array in stored.values():
        digest.update(array.tobytes())
    with archive.reading(path, "bank"):
        require(header.get("tracker", TRACKER) == TRACKER, "it is made for another tracker")
        arrays, aus = BankArrays(stored), tuple(header["aus"])
        require(aus[: len(AUS)] == AUS and all(map(is_au, aus)), "its AUs are not ours")
        require(len(set(aus)) == len(aus), "it names an AU twice")
        features = arrays.features(Recipe(header["recipe"]))
        pooled: PooledGPs | PooledNetwork
        if "settings" in header:
            pooled, arrays = bank_migration.migrate(header["settings"], arrays, features)
        else:
            pooled = _pooled_network(arrays, features, len(aus))
        experts = tuple(map(str, header["experts"]))
        bank = Bank(
            aus, features, pooled, experts=experts, **_fields(arrays, features, aus, experts)
        )
    return replace(bank, id=digest.hexdigest()[:12])


def _shapes(
    size: int, dimensions: int, aus: int, experts: int, rows: int
) -> dict[str, tuple[int, ...]]:
    """Of the arrays that are fields of a `Bank`."""
    outputs = aus + len(EXPRESSIONS)
    return {
        "projection": (size, dimensions),
        "kernel": (3,),
        "source_trust": (),
        "tempering": (),
        "source_expert": (rows,),
        "source_features": (rows, size),
        "source_labels": (rows, outputs),
        "source_residuals": (rows, outputs),
        "logit_adjustments": (2, outputs),
        "inverse_temperatures": (2, len(HEADS)),
        "learnt": (outputs,),
        "graded": (aus,),
        "displacements": (outputs, *MESH),
        "expert_displacements": (experts, len(EXPRESSIONS), *MESH),
    }


def _fields(
    arrays: BankArrays, features: Features, aus: tuple[str, ...], experts: tuple[str, ...]
) -> dict[str, Any]:
    dimensions, rows = arrays.shape("projection")[1], arrays.shape("source_expert")[0]
    require(dimensions <= MAX_FEATURES, f"it has over {MAX_FEATURES} features")
    require(0 < len(experts) <= MAX_EXPERTS, f"it needs 1 to {MAX_EXPERTS} experts")
    shapes = _shapes(features.size, dimensions, len(aus), len(experts), rows)
    fields = {name: arrays.numbers(name, *shape) for name, shape in shapes.items()}
    counts, kernel = (
        np.bincount(fields["source_expert"].astype(int)),
        Kernel(*fields["kernel"].tolist()),
    )
    require(len(counts) == len(experts), "its experts and their rows do not match")
    require(counts.max() <= MAX_EXPERT_ROWS, f"an expert has over {MAX_EXPERT_ROWS} rows")
    require(
        min(kernel) > 1e-3 and kernel.noise > 1e-2 * kernel.signal, "its kernel is out of range"
    )
    labels, residuals = np.sign(fields["source_labels"]), fields["source_residuals"]
    for head in HEADS:
        residuals[~residuals[:, head].any(axis=1), head] = np.nan
    return fields | {
        "kernel": kernel,
        "source_trust": float(fields["source_trust"]),
        "tempering": float(fields["tempering"]),
        "source_expert": fields["source_expert"].astype(int),
        "source_labels": np.where(labels == 0, np.nan, labels),
        "learnt": fields["learnt"] > 0,
        "graded": fields["graded"] > 0,
    }


def _pooled_network(arrays: BankArrays, features: Features, aus: int) -> PooledNetwork:
    def network(prefix: str, inputs: int, outputs: int) -> Network:
        weights, biases = list[Floats](), list[Floats]()
        while (name := f"{prefix}biases{len(biases)}") in arrays:
            (units,) = arrays.shape(name)
            weights.append(arrays.numbers(f"{prefix}weights{len(biases)}", inputs, units))
            biases.append(arrays.numbers(name, inputs := units))
        require(bool(biases) and inputs == outputs, "a network has the wrong outputs")
        return Network(list(map(np.asfortranarray, weights)), biases)  # as the components are

    return PooledNetwork(
        network("", features.size, aus + len(EXPRESSIONS) + len(PARTS)),
        network("upper_", len(features.upper_face), len(EXPRESSIONS)),
        features.upper_face,
        arrays.numbers("mean_rest", features.size),
        float(arrays.numbers("rest_shift")),
    )
