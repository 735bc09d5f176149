"""From a measured face to the vector that the experts see."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from gpde_app.arrays import Floats
from gpde_app.face.face import Face
from gpde_app.face.geometry import affine_landmarks, log_distances
from gpde_app.face.texture import gradient_histograms


class Recipe(StrEnum):
    DEFAULT = "default"  # distances between points registered in 3D, and texture
    PAPER = "paper"  # the 49 points after a 2D affine map

    def blocks(self, points: Floats, texture: Sequence[Floats], reference: Floats) -> list[Floats]:
        """The raw measurements, in blocks that each get a PCA of their own."""
        if self is Recipe.PAPER:
            return [affine_landmarks(points, reference)]
        return [*log_distances(points, reference), *texture]


@dataclass(frozen=True, eq=False)
class Features:
    """Registration, then a PCA per block. Over the training faces the variances sum to 1."""

    recipe: Recipe
    reference: Floats  # (478, 3): the mean neutral, frontal face
    means: Sequence[Floats]  # per block (measurements,)
    components: Sequence[Floats]  # per block (features, measurements)

    def __call__(self, face: Face) -> Floats:
        texture = gradient_histograms(face) if self.recipe is Recipe.DEFAULT else []
        return self.project(self.recipe.blocks(face.points, texture, self.reference))

    def project(self, blocks: Sequence[Floats]) -> Floats:
        """Features (..., size) of blocks (..., measurements)."""
        parts = zip(blocks, self.means, self.components, strict=True)
        return np.hstack([(raw - mean).astype(np.float32) @ axes.T for raw, mean, axes in parts])

    @property
    def size(self) -> int:
        return sum(len(axes) for axes in self.components)

    @property
    def geometric(self) -> int:
        """How many of the features, counted from the first, come from the points."""
        return sum(len(axes) for axes in self.components[:2])
