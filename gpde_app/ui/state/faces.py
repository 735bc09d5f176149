"""Whose face the window reads, when there are several."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from gpde_app.core.frame import Frame
from gpde_app.core.result import Result
from gpde_app.ui.state.frame_state import FaceBox, face_at
from gpde_app.ui.state.worker import IMPORTING

if TYPE_CHECKING:
    from gpde_app.model.model import Model
    from gpde_app.pipeline import Pipeline

Point = tuple[float, float]


class FaceChoice(NamedTuple):
    everyone: bool = False  # is followed and recorded, though one face is shown
    place: Point | None = None  # of the face that the user clicked


class FaceReader:
    """A pipeline that keeps to one person: the first who is seen at the choice's place."""

    def __init__(self, model: Model, choice: FaceChoice, check_owner: bool) -> None:
        self.pipeline = _pipeline(model, choice.everyone, check_owner)
        self.choice, self.check_owner = choice, check_owner
        self.boxes: list[FaceBox] = []  # of the latest frame: the faces that were read
        self.bystanders: list[FaceBox] = []  # and the others
        self._awaited = choice.place
        self._face_id: int | None = None

    def read(self, frame: Frame, click: Point | None = None) -> tuple[Result, list[Result]]:
        """The chosen face's result, and all that a recording keeps. A click chooses anew."""
        if point := click or self._awaited:
            self.pipeline.choose_at(*point)
        scene = self.pipeline.track(frame)
        results = self.pipeline.read(scene)
        self.boxes = boxes = [FaceBox.of(each.face, each.face_id) for each in scene.subjects]
        self.bystanders = [FaceBox.of(each.face, each.face_id) for each in scene.bystanders]
        if point and (box := face_at(boxes, point)):
            self._face_id, self._awaited = box.face_id, None
            self.choice = self.choice._replace(place=(box.x, box.y)) if click else self.choice
        nobody = Result(frame, aus=results[0].aus)
        if not self.choice.everyone:
            shown = nobody if self._awaited else results[0]
            return shown, [shown]
        if self._face_id is None and boxes and not self._awaited:
            faces = (result for result in results if result.face)
            self._face_id = min(faces, key=lambda result: result.stranger).face_id
        return next((r for r in results if r.face_id == self._face_id), nobody), results


def _pipeline(model: Model, everyone: bool, check_owner: bool) -> Pipeline:
    with IMPORTING:
        from gpde_app.pipeline import Pipeline
    return Pipeline(model, faces="all" if everyone else "one", check_owner=check_owner)
