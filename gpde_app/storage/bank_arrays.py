"""The arrays of a bank's file, each checked as it is taken. Use them while `reading`."""

from dataclasses import dataclass

import numpy as np

from gpde_app.arrays import Floats
from gpde_app.core.face import CROP_SIZE, Face
from gpde_app.features.extractor import Features, Recipe
from gpde_app.storage.archive import Arrays, checked
from gpde_app.tracking.networks import LAYER_SIZES

MESH = (478, 3)
MAX_EXPERTS = MAX_FEATURES = 1000


@dataclass(frozen=True)
class BankArrays:
    stored: Arrays

    def __contains__(self, name: str) -> bool:
        return name in self.stored

    def shape(self, name: str) -> tuple[int, ...]:
        return self.stored[name].shape

    def numbers(self, name: str, *shape: int) -> Floats:
        array = checked(self.stored, name, *shape).astype(np.float32, copy=False)
        require(max(array.max(initial=0), -array.min(initial=0)) < 1e6, f"{name} is out of range")
        return array

    def features(self, recipe: Recipe) -> Features:
        reference = self.numbers("reference", *MESH)
        crop = np.zeros((CROP_SIZE, CROP_SIZE, 3), np.uint8)
        blank = Face(crop, reference, np.eye(2, 3), activations=tuple(map(np.zeros, LAYER_SIZES)))
        with np.errstate(all="raise"):
            blocks = [*recipe.shape(reference, reference), *recipe.appearance(blank)]
        means = [self.numbers(f"mean{i}", len(block)) for i, block in enumerate(blocks)]
        components = [
            self.numbers(f"components{i}", self.shape(f"components{i}")[0], len(block))
            for i, block in enumerate(blocks)
        ]
        # BLAS multiplies by one vector fastest if each output's weights lie together.
        features = Features(recipe, reference, means, list(map(np.ascontiguousarray, components)))
        require(features.size <= MAX_FEATURES, f"it has over {MAX_FEATURES} features")
        return features


def require(holds: bool | np.bool_, fault: str) -> None:
    if not holds:
        raise ValueError(fault)
