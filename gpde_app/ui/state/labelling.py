"""Labelling the frame on screen. Whatever the user has set is saved before it could be lost."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from gpde_app.calibration.draft import Draft, has_labels
from gpde_app.calibration.origins import frame_id, frames_from
from gpde_app.core.face import Face
from gpde_app.core.profile import Sample
from gpde_app.system.digests import file_digest
from gpde_app.ui.state.feed import Feed
from gpde_app.ui.state.profile_controller import ProfileController
from gpde_app.ui.state.worker import IMPORTING, Worker


class Labelling(QObject):
    changed = Signal()
    said = Signal(str)
    failed = Signal(str)

    def __init__(self, feed: Feed, personal: ProfileController, parent: QObject) -> None:
        super().__init__(parent)
        self._feed, self._personal = feed, personal
        self.draft: Draft | None = None
        self.number = 0  # of the draft's frame
        self.spanning = False  # a span begins at the draft's frame, and ends on screen
        self._face: Face | None = None  # as it was on screen when the draft was begun
        self._face_id: int | None = None
        self._path: Path | None = None
        self._digest = ""  # of the open file, once it has been read
        self._reader, self._spanner = Worker("digest", self), Worker("span", self)
        self._reader.failed.connect(self.failed)
        feed.leaving.connect(self._leave_file)
        self._moving = False  # the draft is meant for a profile that is being made
        personal.settling.connect(lambda: None if self._moving else self.settle())
        for outcome in (personal.switched, personal.failed):
            outcome.connect(lambda *_: setattr(self, "_moving", False))

    @property
    def busy(self) -> bool:
        return self._spanner.busy

    @property
    def labelled(self) -> list[int]:
        """The numbers of the open file's frames that are in the profile."""
        return frames_from(self._digest, self._personal.profile.samples) if self._digest else []

    def follow(self) -> None:
        """Bring the draft to the frame on screen."""
        file, moment = self._feed.file, self._feed.moment
        if file and file.path != self._path:
            self._path = file.path
            self._reader.run(partial(file_digest, file.path), self._know)
        face = moment.result.face if moment else None
        # A file's frame may arrive twice, as when the slider is moved and then let go.
        place = (moment.result.frame.number, moment.result.face_id) if file and moment else None
        same = face is self._face or place == (self.number, self._face_id)
        if self.spanning or (self.draft and self.draft.edited and same):
            return
        self.settle()
        if not (moment and face and moment.result.prediction) or (file and not self._digest):
            return
        self._face, self.number = face, moment.result.frame.number
        self._face_id = moment.result.face_id
        blank = self._placed(Sample(face), self.number)
        stored = next((s for s in self._personal.profile.samples if s.id == blank.id), None)
        self.draft = (
            Draft.of_stored(stored) if stored else Draft.of_reading(blank, moment.result.prediction)
        )

    def edit(self, change: Callable[[Draft], Draft]) -> None:
        if self.draft and not self.busy:
            self.draft = change(self.draft)
            self._feed.hold(True)
            self.changed.emit()

    def move_to_new_profile(self, name: str) -> None:
        """What the user has set goes along, as the face is not the present profile's."""
        self._moving = True
        self._personal.create(name)

    def begin_span(self) -> None:
        self.spanning = self.draft is not None
        self.changed.emit()

    def save(self, only_own: bool = False) -> bool:
        """Whether it is done. A span takes a moment longer."""
        draft, moment, file = self.draft, self._feed.moment, self._feed.file
        if not draft or self.busy:
            return False
        sample = draft.own if only_own else draft.sample
        if not (self.spanning and moment and file):
            return self._store([sample], "Accepted" if sample.accepted else "Saved")
        if moment.result.face and self._face:
            ends = {self.number: self._face, moment.result.frame.number: moment.result.face}
            self._feed.hold(True)
            job = partial(_faces_across, file.path, ends)
            self._spanner.run(job, partial(self._store_span, sample), self._fail)
            self.changed.emit()
        return False

    def settle(self) -> None:
        """Let go of the draft, and save what the user has set in it."""
        draft = self.draft
        self.discard()
        if draft and draft.edited and (draft.stored or has_labels(draft.own)):
            self._store([draft.own], "Saved what you set on")

    def discard(self) -> None:
        self._spanner.forget()
        self.draft, self.spanning = None, False

    def close(self) -> None:
        for worker in (self._reader, self._spanner):
            worker.forget()
            worker.close()

    def _store_span(self, labels: Sample, faces: Mapping[int, Face]) -> None:
        samples = [self._placed(replace(labels, face=face), n) for n, face in faces.items()]
        self._store(samples, "Saved", f"{len(faces)} frames from {min(faces)} to {max(faces)}")

    def _store(self, samples: Sequence[Sample], verb: str, what: str = "") -> bool:
        what = what or (f"frame {self.number}" if self._digest else "the frame")
        draft, self.draft, self.spanning = self.draft, None, False  # an edit calls `follow`
        if stored := self._personal.edit(lambda history: history.add(map(_grouped, samples))):
            self.said.emit(f"{verb} {what}.")
        else:
            self.draft = draft
        return stored

    def _placed(self, sample: Sample, number: int) -> Sample:
        """A file's frame has the same id however it is labelled. A camera's is always new."""
        return replace(sample, id=frame_id(self._digest, number)) if self._digest else sample

    def _know(self, digest: str) -> None:
        self._digest = digest
        self.changed.emit()

    def _fail(self, why: str) -> None:
        self.failed.emit(why)
        self.changed.emit()

    def _leave_file(self) -> None:
        self.settle()
        self._reader.forget()
        self._path, self._digest = None, ""


def _grouped(sample: Sample) -> Sample:
    """Frames of one file that show the same are one pose, and are left out together."""
    shown = sample.expression or "", *sorted(name for name, on in sample.labels.items() if on)
    return replace(sample, group=":".join([sample.id.partition(":")[0], *shown]))


def _faces_across(video: Path, ends: Mapping[int, Face]) -> dict[int, Face]:
    with IMPORTING:
        from gpde_app.calibration.spans import faces_across
    return faces_across(video, ends)
