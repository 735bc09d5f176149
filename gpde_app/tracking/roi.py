"""The rotated region of interest (ROI): the square of a frame that a network is shown."""

import math
from dataclasses import dataclass, replace
from typing import Self

import cv2
import numpy as np

from gpde_app.arrays import Floats, Pixels
from gpde_app.core.face import CROP_SIZE

_MARGIN = 1.5  # Face Mesh was trained on squares this much larger than the face
_SAME_FACE = 0.3  # sides between two centres. Faces cheek to cheek are further apart
_LONGEST_WARP = 32_000  # pixels: OpenCV warps with 16-bit coordinates


@dataclass(frozen=True)
class Roi:
    x: float
    y: float
    side: float
    angle: float = 0.0  # radians, clockwise

    @classmethod
    def around(cls, points: Floats, eyes: Floats) -> Self:
        """The square about a face's points (n, 2), level with its eyes (2, 2)."""
        dx, dy = (eyes[1] - eyes[0]).tolist()
        angle = math.atan2(dy, dx)
        axes = np.array([[dx, dy], [-dy, dx]]) / max(math.hypot(dx, dy), 1e-9)
        upright = axes @ points.T.astype(float)
        low, high = upright.min(axis=1), upright.max(axis=1)
        x, y = ((low + high) / 2 @ axes).tolist()
        return cls(x, y, _MARGIN * max((high - low).tolist()), angle)

    @property
    def to_frame(self) -> Floats:
        """The similarity (2, 3) from the crop's pixels to the frame's."""
        scale, half = self.side / CROP_SIZE, CROP_SIZE / 2
        cos, sin = scale * math.cos(self.angle), scale * math.sin(self.angle)
        return np.array([
            [cos, -sin, self.x - half * (cos - sin)],
            [sin, cos, self.y - half * (sin + cos)],
        ])  # fmt: skip

    def offset(self, other: Self) -> float:
        """The distance between the centres, in sides of this square."""
        return math.hypot(self.x - other.x, self.y - other.y) / self.side

    def holds(self, other: Self) -> bool:
        """Whether another, which may be only roughly right, is about the same face."""
        return self.offset(other) < _SAME_FACE

    def widened(self, factor: float) -> Self:
        return replace(self, side=self.side * factor)

    def stretched(self, across: float, down: float) -> Self:
        """The same place in the frame after it was resized by these factors."""
        return replace(self, x=self.x * across, y=self.y * down, side=self.side * down)

    def transformed(self, similarity: Floats) -> Self:
        """The same square after a similarity (2, 3)."""
        (cos, _, left), (sin, _, top) = similarity.tolist()
        return type(self)(
            left + cos * self.x - sin * self.y,
            top + sin * self.x + cos * self.y,
            self.side * math.hypot(cos, sin),
            math.remainder(self.angle + math.atan2(sin, cos), math.tau),
        )

    def into_crop(self, points: Floats, size: int = CROP_SIZE) -> Floats:
        """Points (n, 2) of the frame, in the pixels of the crop."""
        to_crop = cv2.invertAffineTransform(self.to_frame)
        return (points @ to_crop[:, :2].T + to_crop[:, 2]) * size / CROP_SIZE

    def cut(self, pixels: Pixels, size: int = CROP_SIZE) -> Pixels:
        """The square as a crop, black where it leaves the frame."""
        # Against aliasing, a large face is halved first, and a larger one is sampled twice as fine.
        sampled = 2 * size if self.side > 4 * size else size
        transform: Floats = self.to_frame * [CROP_SIZE / sampled, CROP_SIZE / sampled, 1]
        if 2 * size < self.side <= 4 * size:
            pixels, transform = _halved(*self._nearby(pixels, transform))
        elif max(pixels.shape) > _LONGEST_WARP:
            pixels, transform = self._nearby(pixels, transform)
        crop = cv2.warpAffine(
            pixels, transform, (sampled, sampled), flags=cv2.WARP_INVERSE_MAP | cv2.INTER_LINEAR
        )
        return cv2.resize(crop, (size, size)) if sampled > size else crop

    def _nearby(self, pixels: Pixels, transform: Floats) -> tuple[Pixels, Floats]:
        """The part of a picture around the square, and the transform into that part."""
        reach = int(self.side * (abs(math.cos(self.angle)) + abs(math.sin(self.angle)))) + 8
        step, (height, width) = reach // _LONGEST_WARP + 1, pixels.shape[:2]
        left, top = (
            max(min(int(centre - reach / 2), length - 2), 0)
            for centre, length in ((self.x, width), (self.y, height))
        )
        part = pixels[top : top + reach : step, left : left + reach : step]
        return part, (transform - [[0, 0, left], [0, 0, top]]) / step


def _halved(pixels: Pixels, transform: Floats) -> tuple[Pixels, Floats]:
    """A picture at half its size, and the transform into that."""
    height, width = (max(side // 2, 1) for side in pixels.shape[:2])
    half = cv2.resize(pixels[: 2 * height, : 2 * width], (width, height))
    return half, (transform - [0, 0, 0.5]) / 2
