"""Where results go besides the screen: a recording, and streams to other programs."""

import time
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal

from gpde_app.output.recording import Recorder
from gpde_app.output.streams import Stream
from gpde_app.system.files import writing
from gpde_app.tables.markers import Marker
from gpde_app.ui.state.feed import Feed
from gpde_app.ui.state.profile_controller import ProfileController
from gpde_app.ui.state.worker import Worker


class Outlets(QObject):
    changed = Signal()
    saved = Signal(Path)  # the table of a finished recording
    failed = Signal(str)

    def __init__(self, feed: Feed, personal: ProfileController, parent: QObject) -> None:
        super().__init__(parent)
        self._feed, self._personal = feed, personal
        self.recorder: Recorder | None = None
        self.streams: dict[str, Stream] = {}
        self.markers = 0
        self._began = 0.0
        self._opened: list[Recorder | Stream] = []  # the worker's own list, so that none is lost
        self._worker = Worker("outlets", self)
        self._worker.failed.connect(self.failed)
        self._worker.idle.connect(self.changed)
        watch = QTimer(self, interval=500)
        watch.timeout.connect(self._check)
        watch.start()
        for interruption in (feed.ended, feed.leaving, feed.jumping):
            interruption.connect(self.stop_recording)
        personal.fitted.connect(self._follow_model)

    @property
    def busy(self) -> bool:
        return self._worker.busy

    @property
    def elapsed(self) -> float:
        """Seconds recorded. A file is recorded from its start, and may be paused."""
        feed = self._feed
        return max(feed.trail.now, 0) if feed.file else time.monotonic() - self._began

    @property
    def can_toggle_recording(self) -> bool:
        feed = self._feed
        ready = self._personal.model and feed.source and not (feed.replay or feed.problem)
        return bool(self.recorder or (ready and not self.busy))

    def start_recording(self, folder: Path, video: bool) -> None:
        model, profile = self._personal.model, self._personal.title
        everyone = self._feed.choice.everyone

        def make() -> Recorder:
            assert model
            with writing(folder):
                folder.mkdir(parents=True, exist_ok=True)
            return Recorder(folder, model, video, profile, everyone)

        self._open(make, self._record)

    def stop_recording(self) -> None:
        if recorder := self.recorder:
            self.recorder = None
            self._feed.analysis.detach(recorder.write)
            self._close(recorder, lambda _: self._report(recorder))

    def mark(self, text: str = "") -> None:
        if self.recorder:
            self.markers += 1
            text = text or f"Marker {self.markers}"
            self.recorder.mark(text)
            self._feed.trail.markers.append(Marker(self._feed.trail.now, text))

    def start_stream(self, name: str, make: Callable[[], Stream]) -> None:
        def attach(stream: Stream) -> None:
            self.stop_stream(name)
            self.streams[name] = stream
            self._feed.analysis.attach(stream.send)
            self.changed.emit()

        self._open(make, attach)

    def stop_stream(self, name: str) -> None:
        if stream := self.streams.pop(name, None):
            self._feed.analysis.detach(stream.send)
            self._close(stream)

    def close(self) -> None:
        """Call it once the feed has stopped. Every recorded row is on the disk when it returns."""
        self._worker.run(lambda: [outlet.close() for outlet in self._opened])
        self._worker.close()

    def _record(self, recorder: Recorder) -> None:
        self.stop_recording()
        # From its first frame, a file gives the very numbers of `gpde analyze`.
        rewind = self._feed.file is not None
        if rewind:
            self._feed.stop()
        self._feed.analysis.attach(recorder.write, everyone=True)
        if rewind:
            self._feed.open(self._feed.spec, self._feed.choice)
        self.recorder, self.markers, self._began = recorder, 0, time.monotonic()
        self._follow_model()
        self.changed.emit()

    def _open(self, make: Callable[[], Recorder | Stream], then: Callable[..., None]) -> None:
        def job() -> Recorder | Stream:
            self._opened.append(make())
            return self._opened[-1]

        self._worker.run(job, then)
        self.changed.emit()

    def _close(self, outlet: Recorder | Stream, then: Callable[[None], None] | None = None) -> None:
        def job() -> None:
            self._opened.remove(outlet)
            outlet.close()

        self._worker.run(job, then)
        self.changed.emit()

    def _report(self, recorder: Recorder) -> None:
        if recorder.problem:
            self.failed.emit(recorder.problem)
        else:
            self.saved.emit(recorder.table)

    def _follow_model(self) -> None:
        if self.recorder and self._personal.model:
            self.recorder.profile = self._personal.title
            self.recorder.model = self._personal.model

    def _check(self) -> None:
        if self.recorder and self.recorder.problem:
            self.stop_recording()
        for name, stream in list(self.streams.items()):
            if problem := stream.problem:
                self.stop_stream(name)
                self.failed.emit(problem)
