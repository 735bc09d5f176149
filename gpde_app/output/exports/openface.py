"""The CSV of OpenFace 2.2: all its columns in its order, empty where we estimate nothing."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from gpde_app.arrays import Floats
from gpde_app.core.camera_space import POINTS_68, CameraSpace, axes_along, focal_length
from gpde_app.core.face import Pose
from gpde_app.core.result import Result
from gpde_app.tables.columns import as_row

_AUS = [f"AU{au:02}" for au in (1, 2, 4, 5, 6, 7, 9, 10, 12, 14, 15, 17, 20, 23, 25, 26, 28, 45)]
_AU_COLUMNS = [*(f"{au}_r" for au in _AUS if au != "AU28"), *(f"{au}_c" for au in _AUS)]
_GAZE_VECTORS = [f"gaze_{eye}_{axis}" for eye in (0, 1) for axis in "xyz"]
_GAZE_ANGLES = ["gaze_angle_x", "gaze_angle_y"]
_EYES = [f"eye_lmk_{axis}_{point}" for axis in "xyXYZ" for point in range(56)]
_POSITION, _ROTATION = ([f"pose_{kind}{axis}" for axis in "xyz"] for kind in "TR")
_LANDMARKS = [f"{axis}_{point}" for axis in "xyXYZ" for point in range(68)]
_SHAPE = [f"p_{name}" for name in ("scale", "rx", "ry", "rz", "tx", "ty", *range(34))]
_MEASURED = [
    *_GAZE_VECTORS, *_GAZE_ANGLES, *_EYES, *_POSITION, *_ROTATION, *_LANDMARKS, *_SHAPE,
    *_AU_COLUMNS,
]  # fmt: skip


class OpenFaceLines:
    def __init__(self, spaced: bool, photo: bool) -> None:
        leading = ["frame", "face_id", "timestamp", "confidence", "success"]
        self._columns = [*(["face", "confidence"] if photo else leading), *_MEASURED]
        self._photo = photo
        # Only the header is spaced: a cell that holds one space would not read as missing.
        self.header = (", " if spaced else ",").join(self._columns) + "\n"

    def result_line(self, result: Result) -> str:
        """With the points and gaze, which a table does not hold."""
        return self.line(as_row(result), result.frame.pixels.shape[1::-1], _geometry(result))

    def line(
        self,
        row: Mapping[str, Any],
        size: Sequence[int] | None,
        geometry: Mapping[str, str] | None = None,
    ) -> str:
        """From a row of our table, with None for an empty cell. `size` is width and height."""
        if self._photo and not row["success"]:
            return ""
        cells = {
            "frame": f"{row['frame']:.0f}",
            **dict.fromkeys(("face", "face_id"), f"{row.get('face_id') or 0:.0f}"),
            "timestamp": f"{row['timestamp']:.3f}",
            "confidence": f"{row.get('confidence') or 0:.2f}",
            "success": f"{row['success']:.0f}",
            **{name: f"{row[name]:.2f}" for name in _AU_COLUMNS if row.get(name) is not None},
            **(geometry or {}),
        }
        pose: list[Any] = [row.get(f"pose_{name}") for name in ("pitch", "yaw", "roll")]
        if None not in pose:
            cells |= _cells(_ROTATION, rotation(Pose(*pose), _ray(row, size)), 3)
        return ",".join([cells.get(column, "") for column in self._columns]) + "\n"


def rotation(pose: Pose, ray: Floats) -> tuple[float, float, float]:
    """OpenFace's R = Rx Ry Rz about the camera's axes, in radians.

    Our pose is Rz Ry Rx, and is the turn from facing the camera along the ray (3,) to the face.
    """
    (cx, sx), (cy, sy), (cz, sz) = ((math.cos(a), math.sin(a)) for a in map(math.radians, pose))
    r = axes_along(ray).T @ [
        [cz * cy, cz * sy * sx - sz * cx, cz * sy * cx + sz * sx],
        [sz * cy, sz * sy * sx + cz * cx, sz * sy * cx - cz * sx],
        [-sy, cy * sx, cy * cx],
    ]
    return (
        math.atan2(-r[1, 2], r[2, 2]),
        math.atan2(r[0, 2], math.hypot(r[0, 0], r[0, 1])),
        math.atan2(-r[0, 1], r[0, 0]),
    )


def _ray(row: Mapping[str, Any], size: Sequence[int] | None) -> Floats:
    """To the face, which is taken to be in the middle if its place or the size is unknown."""
    if not size or row.get("face_x") is None or row.get("face_y") is None:
        return np.array([0, 0, 1.0])
    return np.array([row["face_x"] - size[0] / 2, row["face_y"] - size[1] / 2, focal_length(*size)])


def _geometry(result: Result) -> dict[str, str]:
    if not (face := result.face):
        return {}
    height, width = result.frame.pixels.shape[:2]
    space = CameraSpace(face, width, height)
    cells = _cells(_LANDMARKS, _by_axis(face.mesh[POINTS_68], space.points()), 1)
    cells |= _cells(_POSITION, space.head_position().tolist(), 1)
    if result.sees_eyes:
        cells |= _cells(_EYES, _by_axis(space.eye_pixels(), space.eye_points()), 1)
    if result.gaze:
        cells |= _cells(_GAZE_VECTORS, space.gaze_vectors().ravel().tolist(), 6)
        cells |= _cells(_GAZE_ANGLES, space.gaze_angles(), 3)
    return cells


def _by_axis(pixels: Floats, points: Floats) -> list[float]:
    return [*pixels.T.ravel().tolist(), *points.T.ravel().tolist()]


def _cells(columns: list[str], values: Iterable[float], decimals: int) -> dict[str, str]:
    form, pairs = f".{decimals}f", zip(columns, values, strict=True)
    return {name: format(value, form) for name, value in pairs if not math.isnan(value)}
