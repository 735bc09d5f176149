"""A portrait that makes faces: a photograph, warped triangle by triangle."""

from collections.abc import Mapping
from importlib.resources import files

import cv2
import numpy as np
from scipy.spatial import Delaunay

from gpde_app.arrays import Floats, Pixels
from gpde_app.core.contours import INNER_LIPS, OVAL, edges
from gpde_app.features.geometry import register
from gpde_app.model.bank import Bank
from gpde_app.model.movements import displacement, eye_span, keep_apart
from gpde_app.sources.demo import retouch
from gpde_app.tracking.tracker import Tracker

# Grace Hopper, by James S. Davis for the US Navy: in the public domain, and part of matplotlib.
_PHOTO = "mpl-data/sample_data/grace_hopper.jpg"
_SKIN = 468  # the points after these are the irises
_SURROUND = 1.35  # the warp fades to nothing at this many times the face's outline
_RELAXED = 0.8  # at rest, it is this far from the sitter's own shape to the bank's neutral one
_CHEEKS = [50, 280]
_DOME_WIDTH, _DOME_HEIGHT, _DOME_DEPTH = 160, 190, 75  # pixels
_FOLDING = "happiness", "disgust", "AU06", "AU09", "AU10", "AU12"
_FROWNING = "anger", "disgust", "AU04", "AU09"


class Portrait:
    def __init__(self, bank: Bank) -> None:
        self._bank = bank
        encoded = np.frombuffer(files("matplotlib").joinpath(_PHOTO).read_bytes(), np.uint8)
        self._photo = np.asarray(cv2.imdecode(encoded, cv2.IMREAD_COLOR))
        face = Tracker().track(self._photo)
        assert face, "the tracker finds the face in this photograph"
        self._smooth_photo = retouch.smooth_folds(self._photo, face.mesh)
        own = np.column_stack([face.mesh, face.points[:, 2] * face.scale])
        self._shape = own + _RELAXED * (register(bank.neutral_shape, own) - own)
        self._scale = eye_span(self._shape) / eye_span(bank.neutral_shape)

        outline = face.mesh[OVAL]
        centre = outline.mean(axis=0)
        self._anchors = centre + _SURROUND * (outline - centre)
        self._corner = self._anchors.min(axis=0).astype(int)
        width, height = self._anchors.max(axis=0).astype(int) - self._corner + 1
        self._rows, self._columns = np.mgrid[:height, :width].astype(np.float32)
        # Triangulating with the mouth open keeps any triangle from joining lip to chin.
        self._triangles = Delaunay(self._vertices(self._move({"AU25": 1}, 0))).simplices
        reach = np.array([_DOME_WIDTH, _DOME_HEIGHT])
        (left, top), (right, bottom) = np.array([centre - reach, centre + reach], int).clip(0)
        self._head = np.s_[top:bottom, left:right]
        self._grid = y, x = np.mgrid[self._head].astype(np.float32)
        radii = ((x - centre[0]) / _DOME_WIDTH) ** 2 + ((y - centre[1]) / _DOME_HEIGHT) ** 2
        self._dome = (_DOME_DEPTH * np.maximum(1 - radii, 0) ** 2).astype(np.float32)
        self._rest = self._vertices(face.mesh)[self._triangles]

    def render(self, amounts: Mapping[str, float], turn: float = 0.0, seal: float = 0.0) -> Pixels:
        """The photograph with the bank's movements at these amounts.

        A turn of 1 is about 30°. A seal of 1 closes the lips, which a mean smile would part.
        """
        points = self._move(amounts, turn)
        if seal:
            parting = self._move({"AU25": 1}, 0) - self._move({}, 0)
            points -= seal * parting * _lip_gap(points) / max(_lip_gap(parting), 1)
            keep_apart(points)
        folds, furrows = (
            min(max(amounts.get(name, 0.0) for name in names), 1) for names in (_FOLDING, _FROWNING)
        )
        picture = cv2.addWeighted(self._photo, folds, self._smooth_photo, 1 - folds, 0)
        (left, top), (height, width) = self._corner, self._rows.shape
        region = picture[top : top + height, left : left + width]
        region[:] = cv2.remap(region, *self._inverse_map(points), cv2.INTER_LINEAR)
        retouch.paint_mouth(picture, points)
        retouch.paint_lids(picture, points, self._shape[:, :2])
        retouch.paint_furrows(picture, points, furrows)
        return self._turned(picture, turn)

    def _move(self, amounts: Mapping[str, float], turn: float) -> Floats:
        points = self._shape[:, :2] + self._scale * displacement(self._bank, amounts)
        # Only what stands out from the cheeks: the mesh's steep sides would tear the ears.
        points[:, 0] += turn * np.maximum(self._shape[_CHEEKS, 2].mean() - self._shape[:, 2], 0)
        keep_apart(points)
        return points

    def _turned(self, picture: Pixels, turn: float) -> Pixels:
        """The whole head, cap and ears too, slid sideways as a smooth dome would be."""
        rows, columns = self._grid
        slid = cv2.remap(picture, columns - turn * self._dome, rows, cv2.INTER_LINEAR)
        picture[self._head] = slid
        return picture

    def _vertices(self, points: Floats) -> Floats:
        return np.vstack([points[:_SKIN], self._anchors]) - self._corner

    def _inverse_map(self, points: Floats) -> tuple[Floats, Floats]:
        """For each pixel of the warped region, the column and the row that it comes from."""
        corners = self._vertices(points)[self._triangles]  # (triangles, 3, 2)
        homogeneous = np.dstack([corners, np.ones(corners.shape[:2])])
        visible = np.linalg.det(homogeneous) > 0.5  # neither folded over nor flat
        affines = np.linalg.solve(homogeneous[visible], self._rest[visible])
        affines = np.concatenate([[np.eye(3, 2)], affines]).astype(np.float32)
        owner = np.zeros(self._rows.shape, np.int32)
        for number, triangle in enumerate(retouch.fixed_point(corners[visible]), start=1):
            cv2.fillConvexPoly(owner, triangle, (number,), shift=retouch.SUBPIXEL_BITS)
        a, b, c = affines.transpose(1, 2, 0).take(owner, axis=2)
        columns, rows = a * self._columns + b * self._rows + c
        return columns, rows


def _lip_gap(points: Floats) -> float:
    upper, lower = edges(INNER_LIPS)
    return float((points[lower, 1] - points[upper, 1]).max())
