"""The whole length of an opened video or recording, read in the background."""

from __future__ import annotations

import math
import tempfile
import weakref
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import QObject, Qt, Signal

from gpde_app.output.exports import Format
from gpde_app.output.exports.convert import export
from gpde_app.output.recording import save_analysis
from gpde_app.sources.files import open_file
from gpde_app.tables.columns import CsvLines
from gpde_app.tables.markers import Marker
from gpde_app.tables.results import ResultTable
from gpde_app.ui.state.faces import FaceChoice, FaceReader
from gpde_app.ui.state.feed import Feed
from gpde_app.ui.state.frame_state import FrameState
from gpde_app.ui.state.history import GrowingTable
from gpde_app.ui.state.lanes import Lanes
from gpde_app.ui.state.profile_controller import ProfileController
from gpde_app.ui.state.summary import Summary
from gpde_app.ui.state.worker import Worker

if TYPE_CHECKING:
    from gpde_app.model.model import Model

_FIRST_NEWS, _GROWTH = 15, 1.03  # rows, and their ratio, between updates: linear work in all


class Digest(NamedTuple):
    lanes: Lanes
    summary: Summary
    whole: bool  # False while the video is still being read

    @classmethod
    def of(cls, table: ResultTable, whole: bool = True) -> Digest:
        lanes = Lanes.of(table)
        return cls(lanes, Summary.of(lanes), whole)


class VideoReading:
    """One pass over a video. Its table waits in a nameless file, in case it is exported."""

    def __init__(
        self, path: Path, model: Model, profile: str, choice: FaceChoice, check_owner: bool
    ) -> None:
        self.path, self.model, self.profile = path, model, profile
        self.choice, self.check_owner = choice, check_owner
        self.cancelled = False
        self.shortfall: str | None = None
        self._rows = tempfile.TemporaryFile("w+", encoding="utf-8", newline="")  # noqa: SIM115
        weakref.finalize(self, self._rows.close)  # once neither worker needs it

    def read(self, report: Callable[[Digest], None], pause: Callable[[], None]) -> Digest | None:
        aus, gestures = self.model.bank.aus, self.model.profile.gestures
        reader = FaceReader(self.model, self.choice, self.check_owner)
        lines = CsvLines(aus, gestures)
        grown, due = GrowingTable(aus, [gesture.name for gesture in gestures]), _FIRST_NEWS
        self._rows.write(lines.header)
        with open_file(self.path) as source:
            for frame in source:
                pause()
                if self.cancelled:
                    return None
                shown, results = reader.read(frame)
                self._rows.writelines(map(lines.line, results))
                grown.add(FrameState.of(shown))
                if len(grown) >= due:
                    due = max(due + _FIRST_NEWS, math.ceil(due * _GROWTH))
                    report(Digest.of(grown.table, whole=False))
            self.shortfall = source.shortfall
        return Digest.of(grown.table) if len(grown) else None

    def save(self, folder: Path) -> Path:
        self._rows.seek(0)
        return save_analysis(
            folder, self.path, self._rows, self.model, self.profile, self.choice.everyone
        )


class Overview(QObject):
    """Whoever shows it calls `update`, so no video is read while nobody looks."""

    changed = Signal()
    failed = Signal(str)
    _grown = Signal(object, object)

    def __init__(self, feed: Feed, personal: ProfileController, parent: QObject) -> None:
        super().__init__(parent)
        self._feed, self._personal = feed, personal
        self.digest: Digest | None = None
        self._subject: tuple[object, ...] = ()
        self._reading: VideoReading | None = None
        self._worker = Worker("overview", self, gives_way=True)
        self._exporter = Worker("export", self)
        for worker in (self._worker, self._exporter):
            worker.failed.connect(self.failed)
        self._exporter.idle.connect(self.changed)
        self._grown.connect(self._take, Qt.ConnectionType.QueuedConnection)
        feed.leaving.connect(self._forget)

    @property
    def available(self) -> bool:
        return self._feed.file is not None and not self._feed.is_photo

    @property
    def exporting(self) -> bool:
        return self._exporter.busy

    @property
    def markers(self) -> list[Marker]:
        return self._feed.replay.recording.markers if self._feed.replay else []

    @property
    def extent(self) -> tuple[float, float]:
        """From when to when the file lasts, in seconds."""
        file, digest = self._feed.file, self.digest
        start, end = digest.lanes.edges[[0, -1]].tolist() if digest else (0, 0)
        if file and not (self._feed.replay or (digest and digest.whole)):
            end = max(end, start + file.frame_count / file.fps)
        return start, max(end, start + 0.1)

    def frame_at(self, time: float) -> int:
        file, lanes = self._feed.file, self.digest and self.digest.lanes
        assert file
        if lanes and (row := lanes.row_at(time)) is not None:
            return int(lanes.frames[row])
        start, end = self.extent  # not read yet, or beyond the ends
        last = int(lanes.frames[-1]) if self.digest and lanes and self.digest.whole else 0
        last = last or file.frame_count
        return min(max(round((time - start) / (end - start) * last), 1), max(last, 1))

    def update(self) -> None:
        """Begin to read the file, unless it has been read with this model and for this face."""
        feed, model = self._feed, self._personal.model
        file, replay, whose = feed.file, feed.replay, (feed.choice, feed.analysis.check_owner)
        subject = (replay, replay.face_id) if replay else (file, model, whose)
        if subject == self._subject or not (file and model and self.available):
            return
        self._forget()
        self._subject = subject
        if replay:
            face_id = replay.face_id
            self._worker.run(lambda: Digest.of(replay.table_of(face_id)), self._show)
        else:
            reading = VideoReading(file.path, model, self._personal.title, *whose)
            self._reading = reading
            report = partial(self._grown.emit, reading)
            self._worker.run(partial(reading.read, report, self._worker.give_way), self._show)

    def pause(self, paused: bool) -> None:
        self._worker.pause(paused)

    def export(self, kind: Format | None, folder: Path, then: Callable[[Path], object]) -> None:
        """A video's table is saved in `folder`; a recording's exports go beside it."""
        reading, replay = self._reading, self._feed.replay

        def write() -> Path:
            table = reading.save(folder) if reading else replay and replay.recording.path
            assert table
            return export(table, kind, overwrite=True)[0] if kind else table

        self._exporter.run(write, then)
        self.changed.emit()

    def close(self) -> None:
        self._forget()
        self._exporter.close()
        self._worker.close()

    def _forget(self) -> None:
        self._worker.forget()
        if reading := self._reading:
            reading.cancelled = True
        self._subject, self._reading, self.digest = (), None, None

    def _take(self, reading: VideoReading, digest: Digest) -> None:
        if reading is self._reading:
            self._show(digest)

    def _show(self, digest: Digest | None) -> None:
        self.digest = digest
        self.changed.emit()
        if self._reading and self._reading.shortfall:
            self.failed.emit(self._reading.shortfall)
