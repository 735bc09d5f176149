"""From a measured face to the vector that the experts see."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from weakref import WeakKeyDictionary

import numpy as np

from gpde_app.arrays import Floats, Integers
from gpde_app.core.face import Face
from gpde_app.features import texture
from gpde_app.features.activations import with_activations
from gpde_app.features.geometry import affine_landmarks, log_distances


class Recipe(StrEnum):
    """Which measurements of a face a bank reads, in blocks that each get a PCA of their own."""

    ACTIVATIONS = "activations"  # distances, HOG cells, and Face Mesh's inner layers
    HOG = "hog"  # distances, and the HOG of eyes and mouth
    PAPER = "paper"  # the 49 points after a 2D affine map

    def shape(self, points: Floats, reference: Floats) -> list[Floats]:
        """The blocks that come from the mesh: of the upper face and the lower, or of the whole."""
        if self is Recipe.PAPER:
            return [affine_landmarks(points, reference)]
        return log_distances(points, reference)

    def appearance(self, face: Face) -> list[Floats]:
        """The blocks that come from the pixels. Upper and lower face take turns."""
        if self is Recipe.PAPER:
            return []
        if self is Recipe.HOG:
            return texture.gradient_histograms(face, texture.EYES, texture.MOUTH)
        lips, one_eye, other_eye, trunk = with_activations(face).activations
        cells = texture.cell_histograms(face, texture.UPPER_FACE, texture.LOWER_FACE)
        return [*cells, np.concatenate([one_eye, other_eye]), lips, trunk]


@dataclass(frozen=True, eq=False)
class Features:
    """Registration, then a PCA per block. Over the training faces the variances sum to 1."""

    recipe: Recipe
    reference: Floats  # (478, 3): the mean neutral, frontal face
    means: Sequence[Floats]  # per block (measurements,)
    components: Sequence[Floats]  # per block (features, measurements)

    def __call__(self, face: Face) -> Floats:
        """The features (size,)."""
        shape = self.recipe.shape(face.points, self.reference)
        return self.project([*shape, *self.recipe.appearance(face)])

    def of_kept(self, faces: Sequence[Face]) -> Floats:
        """The features (n, size) of faces that are read again and again, as a profile's are."""
        known = _remembered.setdefault(self, WeakKeyDictionary())
        known.update({face: self(face) for face in faces if face not in known})
        return np.array([known[face] for face in faces], np.float32).reshape(-1, self.size)

    def project(self, blocks: Sequence[Floats]) -> Floats:
        """Features (..., size) of blocks (..., measurements)."""
        parts = zip(blocks, self.means, self.components, strict=True)
        centred = ((np.subtract(raw, mean, dtype=np.float32), axes) for raw, mean, axes in parts)
        return np.concatenate([values @ axes.T for values, axes in centred], axis=-1)

    @property
    def size(self) -> int:
        return sum(len(axes) for axes in self.components)

    @property
    def geometric(self) -> int:
        """How many of the features, counted from the first, come from the points."""
        return sum(len(axes) for axes in self.components[:2])

    @property
    def upper_face(self) -> Integers:
        """The features that see the upper face alone; all, if the recipe does not part it."""
        blocks = np.repeat(range(len(self.components)), [len(axes) for axes in self.components])
        return np.flatnonzero(np.isin(blocks, (0, 2, 4)))


_remembered: WeakKeyDictionary[Features, WeakKeyDictionary[Face, Floats]] = WeakKeyDictionary()
