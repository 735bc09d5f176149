"""The wrinkles and shadows that points miss: gradient histograms of the eyes and the mouth."""

from functools import cache

import cv2
import numpy as np

from gpde_app.arrays import Floats, Pixels
from gpde_app.face.face import EYE_CORNERS, FOREHEAD, NOSE_BASE, Face, head_axes

# A patch: the points that it is centred on, its size, and how far down and back its centre is.
_PATCHES = (
    ((33, 133, 362, 263), (96, 48), 0, -11),
    ((61, 291, 0, 17), (72, 64), -3, -5),
)
_EYE_SPAN, _FOREHEAD_TO_NOSE = 68, 76  # of a typical face, in a patch's pixels
_CURVE = 1 / 110  # a face bends back by this times the square of the distance from its midline


def frontal_patches(face: Face) -> list[Pixels]:
    """The eyes and the mouth in grey, as seen from the front."""
    points, grey = face.points, cv2.cvtColor(face.crop, cv2.COLOR_BGR2GRAY)
    left, right, forehead, nose = points[[*EYE_CORNERS, FOREHEAD, NOSE_BASE]]
    width = np.linalg.norm(right - left) / _EYE_SPAN
    height = np.linalg.norm(nose - forehead) / _FOREHEAD_TO_NOSE
    axes = head_axes(points)[:, :2] * [[width], [height], [width]]
    patches = []
    for anchors, size, down, back in _PATCHES:
        projection = np.vstack([axes, points[anchors, :2].mean(axis=0)]).astype(np.float32)
        where = (_surface(size, down, back) @ projection).reshape(*size[::-1], 2)
        patches.append(cv2.remap(grey, where, np.empty(0), cv2.INTER_LINEAR))
    return patches


def gradient_histograms(face: Face) -> list[Floats]:
    """The HOG of each patch."""
    return [np.asarray(_hog(patch.shape[::-1]).compute(patch)) for patch in frontal_patches(face)]


@cache
def _surface(size: tuple[int, int], down: int, back: int) -> Floats:
    """A patch's pixels (n, 4) on the face, in homogeneous head coordinates."""
    x, y = (axis.ravel() for axis in np.meshgrid(*(np.arange(n) - (n - 1) / 2 for n in size)))
    return np.stack([x, y + down, _CURVE * x**2 + back, np.ones_like(x)], axis=1, dtype=np.float32)


@cache
def _hog(size: tuple[int, int]) -> cv2.HOGDescriptor:
    return cv2.HOGDescriptor(size, (16, 16), (8, 8), (8, 8), 9)
