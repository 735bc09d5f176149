"""Measures the face in one roi."""

import math
from functools import lru_cache

from gpde_app.arrays import Pixels
from gpde_app.core.face import EYE_CORNERS, Face
from gpde_app.tracking.networks import measure
from gpde_app.tracking.roi import Roi
from gpde_app.tracking.search import detect_in, turned
from gpde_app.tracking.verifier import realness

_SETTLING_PASSES = 2  # a new face is measured until its roi is the one tracking would give
_SETTLED = 0.02  # in sides, their logarithm, and radians. At 0.05, more rest reads as a smile
_SLIPPED = 0.08  # a face that moved more than this many sides is measured again
# The verifier's log odds to keep a face, to take one on, and to do so without a second look.
_STILL_REAL, _REAL, _SURELY_REAL = -4, 1.5, 9


def roi_of(face: Face) -> Roi:
    return roi_in_crop(face).transformed(face.to_frame)


@lru_cache(maxsize=4)
def roi_in_crop(face: Face) -> Roi:
    return Roi.around(face.points[:, :2], face.points[EYE_CORNERS, :2])


def measure_roi(pixels: Pixels, roi: Roi, track: int = 0) -> Face | None:
    crop = roi.cut(pixels)
    points, presence, activations = measure(crop)
    return Face(crop, points, roi.to_frame, track, activations) if presence > 0 else None


def settle(pixels: Pixels, roi: Roi) -> Face | None:
    """The face in a roi that is only roughly right."""
    face = measure_roi(pixels, roi)
    for _ in range(_SETTLING_PASSES):
        if not face or _agree(roi, roi := roi_of(face)):
            break
        face = measure_roi(pixels, roi)
    return face


def confirm(pixels: Pixels, roi: Roi) -> Face | None:
    """As `settle`, for a roi that may hold a phantom, or a face that is turned over."""
    face = settle(pixels, roi)
    if face and _STILL_REAL < realness(face) < _SURELY_REAL:
        roi = roi_of(face)
        views = turned(roi.widened(3))
        seen = (other for view in views for other in detect_in(pixels, view, reach=0.5))
        rivals = [settle(pixels, other) for other in seen if roi.holds(other)]
        sure = [rival for rival in rivals if rival and realness(rival) > _SURELY_REAL]
        face = max([face, *sure], key=realness)
    return face if face and realness(face) > _REAL else None


def follow(pixels: Pixels, last: Roi, track: int) -> tuple[Face, Roi] | None:
    """The face that was in a roi a moment ago, and its roi now."""
    face = measure_roi(pixels, last, track)
    roi = roi_of(face) if face else last
    if last.offset(roi) > _SLIPPED:
        face = measure_roi(pixels, roi, track)
        roi = roi_of(face) if face else last
    return (face, roi) if face and realness(face) > _STILL_REAL else None


def _agree(one: Roi, other: Roi) -> bool:
    turn = math.remainder(one.angle - other.angle, math.tau)
    return max(one.offset(other), abs(math.log(other.side / one.side)), abs(turn)) < _SETTLED
