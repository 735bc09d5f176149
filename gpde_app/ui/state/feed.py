"""The stream of analysed frames, as the UI thread sees it."""

from __future__ import annotations

from collections import deque
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Qt, Signal

from gpde_app.core.prompts import Prompt
from gpde_app.sources import DEMO
from gpde_app.sources.base import FileSource
from gpde_app.sources.kinds import is_photo
from gpde_app.sources.live import LiveSource
from gpde_app.ui.state.analysis import Analysis
from gpde_app.ui.state.faces import FaceChoice, Point
from gpde_app.ui.state.frame_state import FrameState, face_at
from gpde_app.ui.state.history import SPAN, GrowingTable
from gpde_app.ui.state.replay import Replay
from gpde_app.ui.state.run import Run
from gpde_app.ui.state.worker import Worker

if TYPE_CHECKING:
    from gpde_app.model.model import Model


class Feed(QObject):
    arrived = Signal(object)  # every FrameState, also while a camera's picture is frozen
    shown = Signal()  # `moment` is another one
    changed = Signal()  # the source, its problem, whose face is read, or whether it is held
    ended = Signal()  # a file has no more frames
    leaving = Signal()  # the source is about to be replaced
    jumping = Signal()  # the next frame will not follow the last
    _stirred = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.analysis = Analysis()
        self.trail = GrowingTable((), (), SPAN)  # the last seconds
        self.moment: FrameState | None = None
        self._run: Run | None = None
        self._failure = self.unusable = ""
        self._state: tuple[object, ...] = ()
        self._endings = 0
        self._still = False  # frames that were on their way must not replace the one that is held
        self._arrivals: deque[float] = deque(maxlen=30)
        self._thread = Worker("feed", self)  # one for all sources, as networks load per thread
        self._revisits = Worker("still", self)
        self._stirred.connect(self._collect, Qt.ConnectionType.QueuedConnection)

    @property
    def spec(self) -> str:
        return self._run.spec if self._run else ""

    @property
    def source(self) -> FileSource | LiveSource | None:
        return self._run.source if self._run and not self._failure else None

    @property
    def file(self) -> FileSource | None:
        return self.source if isinstance(self.source, FileSource) else None

    @property
    def replay(self) -> Replay | None:
        return self.source if isinstance(self.source, Replay) else None

    @property
    def aus(self) -> tuple[str, ...]:
        """Those of the recording, or else of the bank; none until that has loaded."""
        model = self.analysis.model
        return self.replay.aus if self.replay else model.bank.aus if model else ()

    @property
    def choice(self) -> FaceChoice:
        return self._run.choice if self._run else FaceChoice()

    @property
    def is_camera(self) -> bool:
        return isinstance(self.source, LiveSource) and self.spec != DEMO

    @property
    def is_photo(self) -> bool:
        return self.file is not None and is_photo(self.file.path)

    @property
    def can_guide(self) -> bool:
        """Whether there is a moving picture, in which a face could follow prompts."""
        return self.moment is not None and not (self.replay or self.is_photo)

    @property
    def name(self) -> str:
        if self.spec == DEMO:
            return "Demo (synthetic)"
        name = self.source.name if isinstance(self.source, LiveSource) else Path(self.spec).name
        return "Camera" if name.isdecimal() else name

    @property
    def problem(self) -> str:
        """Why there is no picture, with the remedy."""
        live = self.source.problem if isinstance(self.source, LiveSource) else None
        return live.value if live else self._failure

    @property
    def held(self) -> bool:
        """A file is paused. A camera is only frozen on screen: its recording goes on."""
        return bool(self._run and not self._run.playback.playing)

    @property
    def rate(self) -> float:
        """Frames analysed a second, lately."""
        times = self._arrivals
        return (len(times) - 1) / (times[-1] - times[0]) if len(set(times)) > 1 else 0.0

    def open(self, spec: str, choice: FaceChoice | None = None, paused: bool = False) -> None:
        self.leaving.emit()
        self.stop()
        run = self._run = Run(spec, choice or FaceChoice(), self.analysis, self._stirred.emit)
        self._failure, self._endings, self._still = self.unusable, 0, False
        if paused:
            run.playback.play(False)
            run.playback.seek(1)
        self._thread.run(
            run.work, otherwise=lambda why: self.fail(why) if run is self._run else None
        )
        self.trail = GrowingTable((), (), SPAN)
        self.analysis.click = None
        self._show(None)
        self._collect()

    def stop(self) -> None:
        if self._run:
            self._run.playback.stop()

    def fail(self, why: str) -> None:
        self.leaving.emit()
        self.stop()
        self._failure = why
        self._show(None)
        self._collect()

    def disable(self, why: str) -> None:
        """No source can be analysed, now or later."""
        self.unusable = why
        self.fail(why)

    def hold(self, held: bool) -> None:
        if self._run and held != self.held:
            self._still = held and self.moment is not None
            if not held and self._endings:
                self.seek(1)
            self._run.playback.play(not held)
            self._arrivals.clear()
            self._collect()

    def seek(self, number: int) -> None:
        if self._run and self.file:
            self.jumping.emit()
            self._endings = self._run.endings = 0
            self._still = False
            self._run.playback.seek(max(number, 1))

    def choose_face(self, point: Point) -> None:
        """Read the face at this pixel of the frame from now on."""
        if not (moment := self.moment):
            return
        if not (replay := self.replay):
            self.analysis.click = point
        elif box := face_at(moment.faces, point):
            replay.face_id = box.face_id
        if self.file and self.held:
            self.seek(moment.result.frame.number)
        else:
            self.hold(False)

    def follow_everyone(self, everyone: bool) -> None:
        """A file starts again, since ids are given by first appearance."""
        paused = self.held and not isinstance(self.source, LiveSource)
        self.open(self.spec, self.choice._replace(everyone=everyone), paused)

    def check_owner(self, check: bool) -> None:
        if check != self.analysis.check_owner:
            self.analysis.check_owner = check
            self.use(self.analysis.model, self.analysis.generic)
            self.changed.emit()

    def act(self, prompt: Prompt | None) -> None:
        """The demo follows the guide's prompts, as a user would."""
        if self.spec == DEMO and self.source:
            self.source.follow(prompt)  # type: ignore[union-attr]

    def use(self, model: Model | None, generic: Model | None) -> None:
        self.analysis.model, self.analysis.generic = model, generic
        still = self.moment
        refused = still and still.stranger and self.analysis.check_owner
        if self.held and still and still.result.face and not (self.replay or refused):
            self._revisits.run(
                lambda: self.analysis.revisit(still),
                lambda fresh: self._show(fresh) if self._is_on(still) else None,
            )

    def close(self) -> None:
        self.stop()
        self._thread.close()
        self._revisits.close()
        self._run = None

    def _is_on(self, moment: FrameState) -> bool:
        return self.moment is not None and self.moment.result.frame is moment.result.frame

    def _collect(self) -> None:
        run = self._run
        if run is None:
            return
        if self._still and self.problem:
            self.hold(False)
        endings = run.endings
        moments = [run.moments.popleft() for _ in range(len(run.moments))]
        face = self.choice, self.replay and self.replay.face_id
        state = (run, self.source, self.name, self.problem, self.held, face)
        if state != self._state:
            self._state = state
            self.changed.emit()
        for moment in filter(None, moments):
            self._remember(moment)
            self._arrivals.append(moment.result.frame.captured)
            self.arrived.emit(moment)
        if moments and not (self._failure or self._still):
            self._show(moments[-1])
        if endings > self._endings:
            self._endings = endings
            self.ended.emit()

    def _remember(self, moment: FrameState) -> None:
        taught = self.analysis.model.profile.gestures if self.analysis.model else ()
        outputs = moment.aus, tuple(gesture.name for gesture in taught)
        if outputs != self.trail.outputs:
            self.trail = GrowingTable(*outputs, SPAN)
        self.trail.add(moment)

    def _show(self, moment: FrameState | None) -> None:
        self.moment = moment
        if moment is None:
            self._arrivals.clear()
        self.shown.emit()
