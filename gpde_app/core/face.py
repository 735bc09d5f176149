"""A measured face."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from gpde_app.arrays import Floats, Pixels

CROP_SIZE = 192

# The paper's 49 points among Face Mesh's 478.
POINTS_49 = np.array([
    70, 63, 105, 66, 107, 336, 296, 334, 293, 300,  # brows
    168, 197, 5, 4, 98, 97, 2, 326, 327,  # nose
    33, 160, 158, 133, 153, 144, 362, 385, 387, 263, 373, 380,  # eyes
    61, 40, 37, 0, 267, 270, 291, 321, 314, 17, 84, 91,  # outer lips
    81, 13, 311, 402, 14, 178,  # inner lips
])  # fmt: skip
EYE_CORNERS = [33, 263]
FOREHEAD, NOSE_BASE, CHIN = 10, 2, 152

# In a level head, the base of the nose lies this far in front of the forehead.
_NOSE_LEAD = 8  # degrees
EYE_SPAN = 90  # mm between an average adult's outer eye corners: the scale of every length in mm

IRISES = [468, 473]  # their centres, from the picture's left
_CANTHI = [[33, 133], [362, 263]]
# In mm: the eyeball's centre from the middle of the eye's corners, along the head's axes, and the
# iris from that centre. London's people, who look straight ahead, then have a gaze of 0.
_EYEBALL, _EYEBALL_RADIUS = np.array([0, -1.8, 7.4]), 12
_SHUT = 2.5  # mm between the lids, under which no iris can be seen

# The points whose mean is above, and below, for each of the `Sides`.
_HEIGHTS = (
    ([334, 296, 282, 295], [362, 263]), ([105, 66, 52, 65], [33, 133]),
    ([386], [374]), ([159], [145]),
    ([291], [13]), ([61], [13]),
)  # fmt: skip
_SIDES = np.zeros((len(_HEIGHTS), 478), np.float32)
for _side, (_above, _below) in zip(_SIDES, _HEIGHTS, strict=True):
    _side[_above], _side[_below] = -1 / len(_above), 1 / len(_below)

_COS, _SIN = math.cos(math.radians(_NOSE_LEAD)), math.sin(math.radians(_NOSE_LEAD))
_LEVELLING = np.array([[1, 0, 0], [0, _COS, _SIN], [0, -_SIN, _COS]], np.float32)
_MEAN = np.full(478, 1 / 478)


class Pose(NamedTuple):
    """Degrees. Positive is head down, turned to the picture's left, and clockwise."""

    pitch: float
    yaw: float
    roll: float


class Gaze(NamedTuple):
    """Degrees within the head. Positive is to the picture's left, and down."""

    yaw: float
    pitch: float


class Sides(NamedTuple):
    """Millimetres. Left is the person's own: the right of a picture that is not mirrored."""

    brow_left: float  # above the eye's corners
    brow_right: float
    lid_left: float  # between the upper and the lower lid
    lid_right: float
    lip_corner_left: float  # above the middle of the upper lip's inner edge
    lip_corner_right: float


@dataclass(frozen=True, eq=False)
class Face:
    crop: Pixels  # (192, 192, 3): the upright square that the points were measured in
    points: Floats  # (478, 3) in the crop's pixels; z points away from the camera
    to_frame: Floats  # (2, 3): the similarity from the crop to the frame
    track: int = 0  # rises each time a face is found anew, or another takes its place
    # Face Mesh's inner layers (lips, each eye, trunk). A stored face has none: its crop gives them.
    activations: tuple[Floats, ...] = ()

    @property
    def scale(self) -> float:
        """Frame pixels per crop pixel."""
        return float(np.hypot(*self.to_frame[:, 0]))

    @property
    def height(self) -> float:
        """From forehead to chin, in the frame's pixels."""
        return float(np.linalg.norm(self.points[CHIN] - self.points[FOREHEAD])) * self.scale

    @cached_property
    def mesh(self) -> Floats:
        """All points (478, 2) in the frame's pixels."""
        return (self.to_frame[:, :2] @ self.points.T[:2].astype(float) + self.to_frame[:, 2:]).T

    @property
    def landmarks(self) -> Floats:
        """The 49 points (49, 2) in the frame's pixels."""
        return self.mesh[POINTS_49]

    @property
    def centre(self) -> Floats:
        """The mean (2,) of all points, in the frame's pixels."""
        return _MEAN @ self.mesh

    @cached_property
    def millimetre(self) -> float:
        """In the crop's pixels, if the face is of average size."""
        return max(math.dist(*self.points[EYE_CORNERS].tolist()), 1e-6) / EYE_SPAN

    @cached_property
    def axes(self) -> Floats:
        """The head's directions across, down and back, as rows (3, 3) in the crop's space."""
        across, down = (axis / max(math.hypot(*axis), 1e-6) for axis in self._across_and_down)
        (a, b, c), (d, e, f) = across.tolist(), down.tolist()
        back = b * f - c * e, c * d - a * f, a * e - b * d  # np.cross takes 30 times as long
        return _LEVELLING @ np.array([across, down, back], np.float32)

    @cached_property
    def frontal(self) -> Floats:
        """All points (478, 3) along the head's axes, in mm from between the outer eye corners."""
        left, right = self.points[EYE_CORNERS]
        return (self.points - (left + right) / 2) @ (self.axes.T / self.millimetre)

    @cached_property
    def sides(self) -> Sides:
        return Sides(*(_SIDES @ self.points @ self.axes[1] / self.millimetre).tolist())

    @cached_property
    def lines_of_sight(self) -> Floats:
        """Unit vectors (2, 3) in the crop's space, from each eyeball's centre through its iris.

        Face Mesh gives an iris no depth of its own, so that follows from the eyeball's radius.
        """
        (a, b), (c, d) = self.points[_CANTHI, :2]
        irises = (self.points[IRISES, :2] - np.array([a + b, c + d]) / 2) / self.millimetre
        flat = ((irises - (_EYEBALL @ self.axes)[:2]) / _EYEBALL_RADIUS).tolist()
        lines = [(x, y, -math.sqrt(max(1 - x * x - y * y, 0))) for x, y in flat]
        return np.array([[part / math.hypot(*line) for part in line] for line in lines])

    @cached_property
    def gaze(self) -> Gaze | None:
        """Of both eyes together. None if they are shut."""
        if max(self.sides.lid_left, self.sides.lid_right) < _SHUT:
            return None
        x, y, z = (self.axes @ self.lines_of_sight.sum(axis=0)).tolist()
        return Gaze(math.degrees(math.atan2(-x, -z)), math.degrees(math.atan2(y, math.hypot(x, z))))

    @cached_property
    def _across_and_down(self) -> tuple[Floats, Floats]:
        left, right, forehead, nose = self.points[[*EYE_CORNERS, FOREHEAD, NOSE_BASE]]
        across, down = right - left, nose - forehead
        return across, down - across * (down @ across) / (across @ across)

    @cached_property
    def pose(self) -> Pose:
        across, down = self._across_and_down
        yaw = math.atan2(-across[2], math.hypot(across[0], across[1]))
        pitch = math.atan2(down[2], down[1] * math.cos(yaw))
        x, y = self.to_frame[:, :2] @ across[:2]
        return Pose(
            math.degrees(pitch) + _NOSE_LEAD, math.degrees(yaw), math.degrees(math.atan2(y, x))
        )
