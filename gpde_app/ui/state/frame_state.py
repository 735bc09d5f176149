"""One frame as the window shows it."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

from gpde_app.core.face import Face, Pose
from gpde_app.core.outputs import EXPRESSIONS
from gpde_app.core.prediction import Prediction
from gpde_app.core.result import Result
from gpde_app.tables.columns import WORDS, measured, measurements
from gpde_app.tables.results import SEEN_FROM


class FaceBox(NamedTuple):
    """Where a face is, in the frame's pixels."""

    face_id: int
    x: float
    y: float
    height: float

    @classmethod
    def of(cls, face: Face, face_id: int | None) -> Self:
        x, y = face.centre.tolist()
        return cls(face_id or 0, x, y, face.height)


def face_at(boxes: Sequence[FaceBox], point: tuple[float, float]) -> FaceBox | None:
    """The nearest face, if the point is on it or just beside it."""
    near = [box for box in boxes if math.dist(point, (box.x, box.y)) < box.height]
    return min(near, key=lambda box: math.dist(point, (box.x, box.y)), default=None)


@dataclass(frozen=True, eq=False)
class FrameState:
    """What was read in a frame: just now, or when it was recorded."""

    result: Result
    cells: Mapping[str, float]  # by the result table's columns; empty with no face
    aus: tuple[str, ...] = ()  # those of the bank, or of the recording
    faces: Sequence[FaceBox] = ()  # everyone's, while everyone is followed
    bystanders: Sequence[FaceBox] = ()  # the others, while one face is followed
    generic: Prediction | None = None  # what the model without a profile says, if asked

    @classmethod
    def of(cls, result: Result) -> Self:
        if not (prediction := result.prediction):
            return cls(result, {}, result.aus)
        cells = dict(zip(measured(result.aus), measurements(result), strict=True))
        cells |= {f"gesture_{name}_p": p for name, p in prediction.gestures.items()}
        if prediction.expression:
            cells["expression"] = EXPRESSIONS.index(prediction.expression)
        return cls(result, cells, result.aus)

    def number(self, column: str, otherwise: float = math.nan) -> float:
        value = self.cells.get(column, math.nan)
        return otherwise if math.isnan(value) else value

    @cached_property
    def probabilities(self) -> Mapping[str, float]:
        """By expression, AU and gesture; empty with no face."""
        if not self.cells:
            return {}
        columns = {name: f"gesture_{name}_p" for name in self.gestures}
        columns |= {name: f"p_{name}" for name in EXPRESSIONS} | {au: f"{au}_p" for au in self.aus}
        return {name: self.number(column) for name, column in columns.items()}

    @cached_property
    def intensities(self) -> Mapping[str, float]:
        values = {au: self.number(f"{au}_r") for au in self.aus}
        return {au: value for au, value in values.items() if not math.isnan(value)}

    @property
    def gestures(self) -> list[str]:
        columns = (name for name in self.cells if name.startswith("gesture_") and name[-2:] == "_p")
        return [name.removeprefix("gesture_").removesuffix("_p") for name in columns]

    @property
    def expression(self) -> str:
        """The likeliest; empty with no face, or if none was ever learnt."""
        return (*EXPRESSIONS, "")[int(self.number("expression", -1))]

    @property
    def pose(self) -> Pose | None:
        angles = [self.number(f"pose_{angle}") for angle in Pose._fields]
        return None if any(map(math.isnan, angles)) else Pose(*angles)

    @property
    def hidden(self) -> list[str]:
        return WORDS["hidden"][int(self.number("hidden", 0))].split()

    @property
    def unsure(self) -> bool:
        return self.number("unsure") == 1

    @property
    def talking(self) -> bool:
        return self.number("talking") == 1

    @property
    def stranger(self) -> bool:
        return self.number("stranger") == 1

    @property
    def face_count(self) -> int:
        return len(self.faces) or int(self.number("face_count", bool(self.cells)))

    @property
    def doubt(self) -> str:
        """The gravest cause of doubt, in words; empty if there is none."""
        if self.hidden:
            return f"{' and '.join(self.hidden).capitalize()} hidden"
        if self.number("confidence") < SEEN_FROM:
            return "Hard to see: turned, cut off or covered"
        return "No expression stands out" if self.unsure else ""
