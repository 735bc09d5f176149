"""Where in a frame to look for faces, and when."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import product

import cv2
import numpy as np

from gpde_app.arrays import Pixels
from gpde_app.core.face import CROP_SIZE
from gpde_app.tracking.networks import DETECTOR_STEP, detect
from gpde_app.tracking.roi import Roi

_MAGNIFIED = 0.45  # the share of the frame's longer side that a magnified view shows
_AFAR = 2.5  # and that of the view in which a close-up is small enough for the detector
_WIDEST = 2.5  # a picture that is longer than this many times its breadth is searched in parts
_MOST_PARTS = 128
_BORDER = 8  # pixels of black that the detector needs to find a face which an edge cuts


def whole(pixels: Pixels) -> Roi:
    height, width = pixels.shape[:2]
    return Roi(width / 2, height / 2, max(height, width))


def detect_in(pixels: Pixels, view: Roi, reach: float = 1) -> list[Roi]:
    """The faces that the detector sees in a view, or in that share of its side. Largest first."""
    to_frame, (across, down) = view.to_frame, _margins(pixels, view, reach)
    crop = view.cut(pixels)[down : CROP_SIZE - down, across : CROP_SIZE - across]
    corner = np.array([across, down])
    found = [(corner + marks) @ to_frame[:, :2].T + to_frame[:, 2] for marks in detect(crop)]
    rois = [Roi.around(marks[2:], eyes=marks[:2]) for marks in found]
    return sorted(rois, key=lambda roi: -roi.side)


def _margins(pixels: Pixels, view: Roi, reach: float) -> list[int]:
    """The columns, and the rows, at each edge of a view's crop that need no detector."""
    height, width = pixels.shape[:2]
    corners = view.into_crop(np.array([*product((0, width), (0, height))]))
    half, step = CROP_SIZE / 2, DETECTOR_STEP // 2
    extent = np.abs(corners - half).max(axis=0)
    # Seen from afar, a close-up is found by the black around it, so only the breadth is trimmed.
    needed = (extent * max(half / extent.max(), 1) + _BORDER).clip(2 * step, reach * half)
    return [int((half - each) / step + 0.01) * step for each in needed]


def candidates(pixels: Pixels) -> Iterator[list[Roi]]:
    """Possible faces in all views of a picture, a list per step, the likeliest steps first."""
    frame, breadth = whole(pixels), min(pixels.shape[:2])
    yield detect_in(pixels, frame)
    yield detect_in(pixels, frame.widened(_AFAR))
    # The detector is poor at close-ups, and Face Mesh needs none for them.
    yield [replace(frame, side=breadth * share) for share in (1.4, 1.0)]
    yield detect_magnified(pixels)
    for view in turned(frame):
        yield detect_in(pixels, view)


def detect_magnified(pixels: Pixels) -> list[Roi]:
    """Small faces, largest first. Views overlap, so a face may be listed twice."""
    found = [roi for view in _magnified(pixels) for roi in detect_in(pixels, view)]
    return sorted(found, key=lambda roi: -roi.side)


def further_views(pixels: Pixels) -> list[Roi]:
    """For faces that the whole frame does not show to the detector: near, far or turned over."""
    frame = whole(pixels)
    return [frame.widened(_AFAR), *_magnified(pixels), *turned(frame)]


def magnified_at(pixels: Pixels, x: float, y: float) -> Roi:
    return Roi(x, y, _magnified(pixels)[0].side)


def turned(view: Roi) -> list[Roi]:
    """The view upside down, and on each side."""
    return [replace(view, angle=view.angle + quarters * math.pi / 2) for quarters in (2, 1, -1)]


def _magnified(pixels: Pixels) -> list[Roi]:
    height, width = pixels.shape[:2]
    length, breadth = max(height, width), min(height, width)
    if length <= _WIDEST * breadth:
        spots = product((0.5, 0.22, 0.78), repeat=2)
        return [Roi(width * x, height * y, length * _MAGNIFIED) for y, x in spots]
    side = max(1.5 * breadth, 1.5 * length / _MOST_PARTS, 96)
    along = np.linspace(side / 2, length - side / 2, math.ceil(1.5 * length / side)).tolist()
    return [
        Roi(at, height / 2, side) if width > height else Roi(width / 2, at, side) for at in along
    ]


def thumbnail(pixels: Pixels, size: int) -> Pixels:
    """Enough of a picture to tell whether anything in it moved."""
    sampled = cv2.resize(pixels, (4 * size, 4 * size), interpolation=cv2.INTER_NEAREST)
    return cv2.resize(sampled, (size, size), interpolation=cv2.INTER_AREA)
