"""Videos and photos as frames, upright, in 8-bit colour and at their true times."""

import os
import warnings
from abc import ABC, abstractmethod
from collections.abc import Iterator
from pathlib import Path
from typing import Self

import cv2
import numpy as np
from PIL import Image

from gpde_app.errors import GpdeError
from gpde_app.frame import Frame
from gpde_app.sources.kinds import is_photo

_USUAL_FPS = 30.0  # for a file that states none
_SLACK = 0.5  # seconds: some containers announce the length of the sound, not of the picture
_NEAR = 30  # frames that are quicker to decode than to jump over


class FileSource(ABC):
    """Iterating yields every frame from the current position on."""

    frame_count: int  # as the file announces it: an estimate in MKV and WebM, and 0 if unknown
    fps: float
    shortfall: str | None = None  # once the end is reached: what a damaged file failed to give

    def __init__(self, path: Path) -> None:
        self.path = path
        self._position = 0  # the number of the frame last read

    @abstractmethod
    def read(self) -> Frame | None:
        """The next frame, or None at the end."""

    @abstractmethod
    def seek(self, number: int) -> None:
        """Make frame `number`, from 1, the next."""

    @abstractmethod
    def close(self) -> None: ...

    def __iter__(self) -> Iterator[Frame]:
        return iter(self.read, None)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class Photo(FileSource):
    frame_count = 1
    fps = _USUAL_FPS

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        try:
            # Pillow reads only the header here, and refuses more than 178 megapixels.
            with warnings.catch_warnings(action="ignore"):
                Image.open(path).close()
            pixels = cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_COLOR)
        except Image.DecompressionBombError as error:
            raise GpdeError(f"{path} has over 178 megapixels. Scale it down.") from error
        except OSError:
            pixels = None
        if pixels is None:
            raise GpdeError(f"{path} is damaged or not a photo. Save it again as JPEG or PNG.")
        self._pixels = pixels

    def read(self) -> Frame | None:
        self._position += 1
        return Frame(self._pixels, 1, 0.0) if self._position == 1 else None

    def seek(self, number: int) -> None:
        self._position = max(number, 1) - 1

    def close(self) -> None:
        self._position = 1


class Video(FileSource):
    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._start()
        self.fps = self._capture.get(cv2.CAP_PROP_FPS) or _USUAL_FPS
        self.frame_count = max(int(self._capture.get(cv2.CAP_PROP_FRAME_COUNT)), 0)

    def read(self) -> Frame | None:
        if not self._advance():
            return None
        return Frame(self._capture.retrieve()[1], self._position, self._timestamp)

    def seek(self, number: int) -> None:
        before = max(number, 1) - 1
        if not self._position <= before <= self._position + _NEAR:
            self._capture.release()
            self._start()
        while self._position < before and self._advance():
            pass

    def close(self) -> None:
        self._capture.release()

    def _start(self) -> None:
        self._capture = _open_capture(self.path)
        self._position, self._timestamp = 0, 0.0
        self._grabbed = self._capture.grab()
        if not self._grabbed:
            raise GpdeError(
                f"{self.path} is damaged or not a video. If it plays elsewhere, "
                "convert it to MP4 (H.264)."
            )

    def _advance(self) -> bool:
        if not (self._grabbed or self._capture.grab()):
            self._note_shortfall()
            return False
        if self._position:
            stated = self._capture.get(cv2.CAP_PROP_POS_MSEC) / 1000
            self._timestamp = stated if stated > self._timestamp else self._timestamp + 1 / self.fps
        self._grabbed = False
        self._position += 1
        return True

    def _note_shortfall(self) -> None:
        announced = self.frame_count / self.fps
        if self._position < self.frame_count and self._timestamp + _SLACK < announced:
            self.shortfall = (
                f"{self.path} ends after {self._position} frames ({self._timestamp:.1f} s) but "
                f"announces {self.frame_count} ({announced:.1f} s). Was it copied whole?"
            )


def open_file(path: Path | str) -> FileSource:
    path = Path(path)
    try:
        path.open("rb").close()
    except OSError as error:
        raise GpdeError(f"Cannot open {path}: {error.strerror}. Check the path.") from error
    return Photo(path) if is_photo(path) else Video(path)


def _open_capture(path: Path) -> cv2.VideoCapture:
    os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")  # we report damage in our own words
    # FFmpeg would take a relative name with a colon for a protocol.
    capture = cv2.VideoCapture(str(path.absolute()), cv2.CAP_FFMPEG)
    capture.set(cv2.CAP_PROP_ORIENTATION_AUTO, 1)
    return capture
