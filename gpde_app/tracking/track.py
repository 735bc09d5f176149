"""One face, for as long as it is followed without a break."""

from dataclasses import replace

import cv2

from gpde_app.arrays import Pixels
from gpde_app.core.face import Face
from gpde_app.tracking.identity import Likeness, is_clear, likeness_of
from gpde_app.tracking.measuring import follow, roi_in_crop, roi_of
from gpde_app.tracking.people import Person
from gpde_app.tracking.roi import Roi

_DESCRIBE_EVERY = 15  # frames; a track's first frames, which settle who it is, more often
_DESCRIBE_EARLY = (2, 5, 9)
_ABRUPT = 4.5  # mean grey levels by which a face differs from the last where there may be a cut
_SWIFT, _JUMP = 0.04, 0.2  # sides a frame
_UNBROKEN = 0.65  # the least similarity of one person in two frames in a row


class Track:
    def __init__(self, face: Face, likeness: Likeness, person: Person, frame: int) -> None:
        self.face, self.roi, self.person, self.began = face, roi_of(face), person, frame
        self.latest = self.likeness = likeness  # the second is a running mean
        self.described = frame
        self._small = _look_of(face)
        self._step = 0.0, 0.0  # pixels that it moved into the last frame
        self._note(frame)

    def advance(self, pixels: Pixels, frame: int) -> bool:
        """Measure the face in the next frame. False if it is gone, or another has its place."""
        consecutive = frame == self.person.seen + 1
        expected = self._expected() if consecutive else self.roi
        if not (found := follow(pixels, expected, self.face.track)):
            return False
        face, roi = found
        small = _look_of(face)
        abrupt = cv2.norm(small, self._small, cv2.NORM_L1) > _ABRUPT * small.size
        abrupt &= consecutive
        due = frame - self.described >= _DESCRIBE_EVERY or frame - self.began in _DESCRIBE_EARLY
        if abrupt or due:
            likeness = likeness_of(face)
            if abrupt:
                before = self.latest if self.described == frame - 1 else likeness_of(self.face)
                if before.descriptor @ likeness.descriptor < _UNBROKEN:
                    self.person.clear = before.clear and likeness.clear
                    return False
            self.latest, self.described = likeness, frame
            self.likeness = self.likeness.blended(likeness)
        self._step = (roi.x - self.roi.x, roi.y - self.roi.y) if consecutive else (0.0, 0.0)
        self.face, self.roi, self._small = face, roi, small
        self._note(frame)
        return True

    def _expected(self) -> Roi:
        """A face in swift movement goes on, and is then measured once where it would take twice."""
        moved = replace(self.roi, x=self.roi.x + self._step[0], y=self.roi.y + self._step[1])
        return moved if _SWIFT < self.roi.offset(moved) < _JUMP else self.roi

    def _note(self, frame: int) -> None:
        self.person.roi, self.person.seen = self.roi, frame
        self.person.clear = is_clear(self.face)


def _look_of(face: Face) -> Pixels:
    """A thumbnail that is aligned by the points, so that it does not change as the head moves."""
    return cv2.resize(roi_in_crop(face).widened(0.85).cut(face.crop, 24), (12, 12))
