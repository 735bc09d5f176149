"""A portrait that makes faces: a photograph, warped triangle by triangle."""

from collections.abc import Mapping
from importlib.resources import files

import cv2
import numpy as np
from scipy.spatial import Delaunay

from gpde_app.arrays import Floats, Pixels
from gpde_app.calibration.contours import INNER_LIPS, OVAL, edges
from gpde_app.calibration.movements import displacement, head_turn, keep_apart
from gpde_app.face.face import EYE_CORNERS
from gpde_app.face.tracker import Tracker
from gpde_app.model.bank import Bank

# Grace Hopper, by James S. Davis for the US Navy: in the public domain, and part of matplotlib.
_PHOTO = "mpl-data/sample_data/grace_hopper.jpg"
_SKIN = 468  # the points after these are the irises
_SURROUND = 1.35  # the warp fades to nothing at this many times the face's outline
_SUBPIXEL_BITS = 4
_MOUTH, _TEETH = (28, 24, 62), (176, 196, 220)


class Portrait:
    def __init__(self, bank: Bank) -> None:
        self._bank = bank
        encoded = np.frombuffer(files("matplotlib").joinpath(_PHOTO).read_bytes(), np.uint8)
        self._photo = cv2.imdecode(encoded, cv2.IMREAD_COLOR)
        face = Tracker().track(self._photo)
        assert face, "the tracker finds the face in this photograph"
        self._shape = np.column_stack([face.mesh, face.points[:, 2] * face.scale])
        self._scale = _eye_span(self._shape) / _eye_span(bank.neutral_shape)

        outline = face.mesh[OVAL]
        centre = outline.mean(axis=0)
        self._anchors = centre + _SURROUND * (outline - centre)
        self._corner = self._anchors.min(axis=0).astype(int)
        width, height = self._anchors.max(axis=0).astype(int) - self._corner + 1
        self._rows, self._columns = np.mgrid[:height, :width].astype(np.float32)
        # Triangulating with the mouth open keeps any triangle from joining lip to chin.
        self._triangles = Delaunay(self._vertices(self._move({"AU25": 1}, 0))).simplices
        self._rest = self._vertices(face.mesh)[self._triangles]

    def render(self, amounts: Mapping[str, float], turn: float = 0.0) -> Pixels:
        """The photograph with the bank's movements at these amounts, turned by some radians."""
        points = self._move(amounts, turn)
        picture = self._photo.copy()
        (left, top), (height, width) = self._corner, self._rows.shape
        region = picture[top : top + height, left : left + width]
        region[:] = cv2.remap(region, *self._inverse_map(points), cv2.INTER_LINEAR)
        _paint_mouth(picture, points)
        return picture

    def _move(self, amounts: Mapping[str, float], turn: float) -> Floats:
        moved = self._scale * displacement(self._bank, amounts) + head_turn(self._shape, turn)
        points = self._shape[:, :2] + moved
        keep_apart(points)
        return points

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
        for number, triangle in enumerate(_fixed_point(corners[visible]), start=1):
            cv2.fillConvexPoly(owner, triangle, (number,), shift=_SUBPIXEL_BITS)
        a, b, c = affines.transpose(1, 2, 0).take(owner, axis=2)
        columns, rows = a * self._columns + b * self._rows + c
        return columns, rows


def _paint_mouth(picture: Pixels, points: Floats) -> None:
    """The photograph's lips are closed, so what lies behind them has to be made up."""
    upper, lower = (points[edge] for edge in edges(INNER_LIPS))
    gap = (lower - upper)[:, 1]
    left, top, width, height = cv2.boundingRect(points[INNER_LIPS].astype(np.float32))
    corner = np.array([left - 3, top - 3])
    region = picture[top - 3 : top + height + 3, left - 3 : left + width + 3]
    arch = np.sin(np.linspace(0.2, np.pi - 0.2, len(gap)))
    tips = upper + np.outer(np.minimum(0.7 * gap, 7 * arch), [0, 1])
    opacity = np.clip(gap.max() / 2 - 0.5, 0, 1)
    for polygon, colour in (points[INNER_LIPS], _MOUTH), (np.vstack([upper, tips[::-1]]), _TEETH):
        mask = np.zeros(region.shape[:2], np.uint8)
        cv2.fillPoly(mask, [_fixed_point(polygon - corner)], (255,), cv2.LINE_AA, _SUBPIXEL_BITS)
        alpha = cv2.GaussianBlur(mask, (0, 0), 0.8)[..., None] * (opacity / 255)
        region[:] = region + alpha * (np.array(colour) - region)


def _fixed_point(points: Floats) -> np.ndarray:
    return np.rint(points * 2**_SUBPIXEL_BITS).astype(np.int32)


def _eye_span(shape: Floats) -> float:
    left, right = shape[EYE_CORNERS, :2]
    return float(np.linalg.norm(right - left))
