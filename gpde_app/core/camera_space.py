"""A face in the camera's space, as OpenFace has it: x right, y down and z away, in millimetres.

Like OpenFace, this takes the face to be of average size and the lens to be a webcam's.
"""

import math

import numpy as np

from gpde_app.arrays import Floats
from gpde_app.core.contours import EYES
from gpde_app.core.face import IRISES, POINTS_49, Face

_JAW = [162, 234, 93, 58, 172, 136, 149, 148, 152, 377, 378, 365, 397, 288, 323, 454, 389]
# The 68 points are the 49, the jaw and the inner corners of the mouth.
POINTS_68 = [*_JAW, *POINTS_49[:43], 78, *POINTS_49[43:46], 308, *POINTS_49[46:]]


def focal_length(width: int, height: int) -> float:
    """OpenFace's default, in pixels."""
    return (500 * width / 640 + 500 * height / 480) / 2


def axes_along(ray: Floats) -> Floats:
    """Right, down and away, as rows (3, 3), for one who looks from the camera along a ray (3,).

    A crop shows its face along the ray to it, which is not the camera's axis.
    """
    x, y, z = (ray / math.hypot(*ray)).tolist()
    level = math.hypot(x, z)
    return np.array(
        [(z / level, 0, -x / level), (-x * y / level, level, -y * z / level), (x, y, z)]
    )


class CameraSpace:
    def __init__(self, face: Face, width: int, height: int) -> None:
        """For a face in a frame of this size."""
        self._face = face
        self._focal = focal_length(width, height)
        self._centre = np.array([width, height]) / 2
        self._middle = face.points[POINTS_68, 2].mean()

    def points(self) -> Floats:
        """The 68 landmarks (68, 3): `X_0` to `Z_67`."""
        return self._lift(self._face.points[POINTS_68])

    def head_position(self) -> Floats:
        """Their mean (3,): `pose_Tx`, `pose_Ty` and `pose_Tz`."""
        return self.points().mean(axis=0)

    def eye_pixels(self) -> Floats:
        """The eyes' landmarks (56, 2) in the frame: `eye_lmk_x_0` to `eye_lmk_y_55`."""
        return self._to_frame(self._eyes())

    def eye_points(self) -> Floats:
        """The same (56, 3) in space: `eye_lmk_X_0` to `eye_lmk_Z_55`."""
        return self._lift(self._eyes())

    def gaze_vectors(self) -> Floats:
        """Unit vectors (2, 3), from the picture's left: `gaze_0_x` to `gaze_1_z`.

        They mean nothing while `Result.gaze` is None.
        """
        lines = self._face.lines_of_sight
        levelled = np.c_[
            lines[:, :2] @ self._face.to_frame[:, :2].T / self._face.scale, lines[:, 2]
        ]
        return levelled @ axes_along(self._lift(self._face.points[IRISES]).mean(axis=0))

    def gaze_angles(self) -> tuple[float, float]:
        """Radians, positive to the picture's right and down: `gaze_angle_x` and `gaze_angle_y`."""
        x, y, z = self.gaze_vectors().sum(axis=0).tolist()
        return math.atan2(x, -z), math.atan2(y, -z)

    def _eyes(self) -> Floats:
        """Per eye in the crop: 8 on the iris, 12 on the lids, and NaN for the 8 of the pupil,
        which Face Mesh does not see. Each ring starts at its left and runs over the top."""
        points, rings = self._face.points, []
        turns = np.arange(8)[:, None] * math.pi / 4
        for iris, loop in zip(IRISES, (EYES[0], EYES[1][8::-1] + EYES[1][:8:-1]), strict=True):
            right, top, left, bottom = points[iris + 1 : iris + 5]
            ring = (np.cos(turns) * (left - right) + np.sin(turns) * (top - bottom)) / 2
            lids = [np.interp(np.arange(12) * 16 / 12, range(16), axis) for axis in points[loop].T]
            rings += [points[iris] + ring, np.transpose(lids), np.full((8, 3), np.nan)]
        return np.vstack(rings)

    def _to_frame(self, points: Floats) -> Floats:
        return points[:, :2] @ self._face.to_frame[:, :2].T + self._face.to_frame[:, 2]

    def _lift(self, points: Floats) -> Floats:
        """From the crop, along each point's ray to its depth."""
        face = self._face
        depth = (self._focal / face.scale + points[:, 2:] - self._middle) / face.millimetre
        return np.c_[(self._to_frame(points) - self._centre) / self._focal * depth, depth]
