"""What the feed's thread does with each frame."""

from __future__ import annotations

import threading
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from gpde_app.core.frame import Frame
from gpde_app.core.result import Result
from gpde_app.output.held_gestures import HeldGestures
from gpde_app.ui.state.faces import FaceChoice, FaceReader, Point
from gpde_app.ui.state.frame_state import FrameState

if TYPE_CHECKING:
    from gpde_app.model.model import Model

Sink = Callable[[Result], None]
_AGES = 1e6  # seconds: longer than any video


class Analysis:
    """Any thread may assign the models, `click` and `check_owner`, and attach or detach a sink."""

    def __init__(self) -> None:
        self.model: Model | None = None
        self.generic: Model | None = None  # set while it is being compared with
        self.click: Point | None = None  # on a face to be read from the next frame on
        self.check_owner = True  # or the profile is applied even to a stranger
        self.choice = FaceChoice()
        # Set while nobody watches: whether control can do without the frame at a timestamp.
        self.dispensable: Callable[[Frame], bool] | None = None
        self._reader: FaceReader | None = None
        self._skipped = 0.0
        self._last: Frame | None = None  # as the pipeline saw it
        self._everyone: list[Result] = []  # in the latest frame
        self._sinks: dict[Sink, tuple[HeldGestures, bool]] = {}
        self._lock = threading.Lock()

    def attach(self, sink: Sink, everyone: bool = False) -> None:
        """It gets the face that is shown or, with `everyone`, each that is followed."""
        with self._lock:
            self._sinks[sink] = HeldGestures(sink), everyone

    def detach(self, sink: Sink) -> None:
        """On return the sink gets nothing more, and can be closed."""
        with self._lock:
            self._sinks.pop(sink)[0].release()

    def interrupt(self) -> None:
        """The frames stop here, perhaps for a while: every held gesture ends."""
        if self._reader and self._last:
            self._reader.pipeline.interrupt(self._last)
        self._last = None
        with self._lock:
            for sink, _ in self._sinks.values():
                sink.release()

    def restart(self, choice: FaceChoice) -> None:
        """Forget the past: the next frame does not follow from the last."""
        self._reader, self._skipped, self.choice = None, 0.0, choice

    def skips(self, frame: Frame) -> bool:
        """Only if control is the one sink: a recording or a stream needs every frame."""
        ask = self.dispensable
        return ask is not None and len(self._sinks) == 1 and ask(frame)

    def process(self, frame: Frame) -> FrameState:
        click, self.click = self.click, None
        if click:  # or a gesture of the last face would stay held
            self.interrupt()
        reader = self._current_reader()
        self._last = replace(frame, timestamp=frame.timestamp + self._skipped)
        shown, results = reader.read(self._last, click)
        self.choice = reader.choice
        self._everyone = [replace(result, frame=frame) for result in results]
        faces = reader.boxes if self.choice.everyone else []
        moment = self._describe(replace(shown, frame=frame))
        return replace(moment, faces=faces, bystanders=reader.bystanders)

    def jump_to(self, frame: Frame) -> FrameState:
        """Stays on the same person, where a fresh search would take whoever looks largest."""
        if frame.number > 1:
            self._skipped += _AGES  # smoothing and cooldowns need a clock that never runs back
            if (moment := self.process(frame)).face_count:
                return moment
        self.restart(self.choice)
        return self.process(frame)

    def reread(self, recorded: FrameState) -> FrameState:
        """A recording's numbers, with the face measured again so that it can be labelled."""
        pipeline = self._current_reader().pipeline
        if recorded.face_count > 1:
            pipeline.choose_at(recorded.number("face_x", 0), recorded.number("face_y", 0))
        result = replace(pipeline.process(recorded.result.frame), events=())
        return replace(recorded, result=result)

    def publish(self, shown: Result, unless: Callable[[], bool]) -> None:
        """A source that has been stopped must not reach a sink meant for its successor."""
        with self._lock:
            for sink, everyone in () if unless() else self._sinks.values():
                for result in self._everyone if everyone else [shown]:
                    sink.send(result)

    def revisit(self, moment: FrameState) -> FrameState:
        """A still frame as the present model reads it."""
        result = moment.result
        assert self.model and result.face
        prediction = self.model.predict(result.face)
        fresh = replace(result, prediction=prediction, events=(), stranger=False)
        return replace(self._describe(fresh), faces=moment.faces, bystanders=moment.bystanders)

    def _current_reader(self) -> FaceReader:
        assert self.model
        if not self._reader or self._reader.check_owner != self.check_owner:
            self.interrupt()
            self._reader = FaceReader(self.model, self.choice, self.check_owner)
        self._reader.pipeline.model = self.model
        return self._reader

    def _describe(self, result: Result) -> FrameState:
        generic, face = self.generic, result.face
        comparison = generic.predict(face) if generic and face else None
        return replace(FrameState.of(result), generic=comparison)
