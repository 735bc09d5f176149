"""A video's frames with their numbers and times, in order or by number."""

import threading
from bisect import bisect_left
from contextlib import closing, suppress
from functools import cached_property
from itertools import pairwise
from pathlib import Path

import av
import numpy as np
from av.video.reformatter import VideoReformatter

from gpde_app.arrays import Pixels
from gpde_app.core.frame import Frame
from gpde_app.errors import GpdeError
from gpde_app.sources.base import USUAL_FPS, FileSource
from gpde_app.sources.decoder import decode
from gpde_app.sources.demuxer import NO_RATE, Demuxer, stamp_of, unreadable
from gpde_app.sources.pixels import as_bgr, upright

_MOST_PIXELS = 8192 * 4320
_MOST_STRETCH = 4  # more than any camera's, so a fault of the file
_NEAR = 30  # frames that are quicker to decode than to jump over
_SAME_TIME = 1e-5  # seconds
_LEAST_STEP = 1e-3  # seconds between two frames that claim the same time
_CLOCK_RESET = 0.5  # seconds: a longer step back is the start of another recording


class Video(FileSource):
    """Time starts at the first frame. Each frame has the size at which it was recorded."""

    def __init__(self, path: Path, cores: int = 0) -> None:
        super().__init__(path)
        self._cores = cores
        self._in_use = threading.Lock()  # FFmpeg crashes if it is closed while another thread reads
        self._closed = False
        self._reformatter = VideoReformatter()
        self._times: list[float] = []  # of the frames from the first on, as far as they are known
        self._damaged_after: tuple[int, float] | None = None  # a frame's number and time
        _keep_freed_memory()
        self._open()
        try:
            self._describe()
        except GpdeError:
            self.close()
            raise

    def read(self) -> Frame | None:
        with self._in_use:
            if not self._closed and (self._picture is None or self._position >= self._number):
                self._advance()
            if self._closed or self._picture is None:
                return None
            self._position = self._number
            return Frame(self._pixels(self._picture), self._number, self._time)

    def seek(self, number: int) -> None:
        with self._in_use:
            if not self._closed:
                self._seek(max(number, 1))

    def close(self) -> None:
        with self._in_use:
            self._closed = True
            self._demuxer.close()

    def _seek(self, number: int) -> None:
        if number > max(len(self._times), self._number) + _NEAR:
            self._decode_to(_NEAR)  # enough to tell whether each packet is a frame
            self._learn_times()
        goal = min(number, len(self._times))
        behind = number < self._number or (number == self._number and self._picture is None)
        if behind or (self._can_jump and goal > self._number + _NEAR):
            self._go_before(goal)
        self._decode_to(number)
        self._position = number - 1

    def _open(self) -> None:
        self._demuxer = Demuxer(self.path)
        self._pictures = decode(self._demuxer, self._cores)
        self._picture: av.VideoFrame | None = None  # the last one decoded, or None at the end
        self._number, self._time = 0, 0.0
        self._origin: float | None = None  # time 0 on the file's own clock

    def _describe(self) -> None:
        demuxer, stream = self._demuxer, self._demuxer.stream
        if stream.width * stream.height > _MOST_PIXELS:
            raise GpdeError(f"{self.path} is larger than 8K. Scale it down.")
        rates = [stream.average_rate, stream.guessed_rate] if demuxer.is_timed else []
        if demuxer.format == "avi":  # whose average counts the empty frames that repeat a picture
            rates.reverse()
        stated = [r for r in [*rates, stream.codec_context.framerate] if r and 0 < r < NO_RATE]
        self.fps = float(stated[0]) if stated else USUAL_FPS
        if not (stated or demuxer.is_timed):
            self.shortfall = (
                f"{self.path} states no frame rate, so its times assume {USUAL_FPS:g} a second. "
                "For true times, convert it to MP4 at the rate at which it was recorded."
            )
        # These two store only some frames' times, and may guess the others wrong after a jump.
        self._can_jump = demuxer.is_timed and demuxer.format not in ("mpeg", "mxf")
        self._advance()
        if self._picture is None:
            raise unreadable(self.path)
        matrix = self._picture.side_data.get("DISPLAYMATRIX")
        self._matrix = np.frombuffer(bytes(matrix), np.int32).reshape(3, 3) if matrix else np.eye(3)
        stretch = float(stream.sample_aspect_ratio or 1)  # a camcorder's pixels are not square
        self._stretch = stretch if 1 / _MOST_STRETCH < stretch < _MOST_STRETCH else 1
        self.frame_count = demuxer.announced_frames or len(self._stamps)

    def _pixels(self, picture: av.VideoFrame) -> Pixels:
        if picture.width * picture.height > _MOST_PIXELS:
            raise GpdeError(f"{self.path} grows larger than 8K. Scale it down.")
        layout = "gray16le" if picture.format.name.startswith("gray16") else "bgr24"
        width = max(round(picture.width * self._stretch), 1)
        converted = self._reformatter.reformat(picture, width, format=layout, threads=1)
        return upright(as_bgr(np.ascontiguousarray(converted.to_ndarray())), self._matrix)

    def _decode_to(self, number: int) -> None:
        while self._number < number and self._advance():
            pass

    def _advance(self) -> bool:
        """Decode the next good picture, if there is one."""
        lost = self._demuxer.starts_damaged and not self._number
        for picture in self._pictures:
            if picture is None:
                lost = True
                continue
            self._picture = picture
            if lost:
                self._report_hole()
                if not self._number and (start := self._demuxer.stream.start_time) is not None:
                    self._origin = start * self._demuxer.tick  # the first frames are the lost ones
                self._learn_times()  # so that later frames keep their numbers
            self._time = self._time_of(picture)
            self._number = max(self._number, bisect_left(self._times, self._time - _SAME_TIME)) + 1
            if self._number > len(self._times):
                self._times.append(self._time)
            return True
        self._picture = None
        if lost and self._number:
            self._report_early_end()
        return False

    def _time_of(self, picture: av.VideoFrame) -> float:
        following = self._time + 1 / self.fps if self._number else 0.0
        stamp = stamp_of(picture) if self._demuxer.is_timed else None
        if stamp is None:
            return following
        clock = stamp * self._demuxer.tick
        if self._origin is None:
            self._origin = clock - following
        if not self._number or clock - self._origin > self._time:
            return clock - self._origin
        self._can_jump = False  # a time no longer names one frame
        if clock - self._origin > self._time - _CLOCK_RESET:
            return self._time + _LEAST_STEP
        self._origin = clock - following
        return following

    def _go_before(self, number: int) -> None:
        """To frame `number` or an earlier one: a keyframe whose time is known, or the start."""
        time, margin = self._times[number - 1], 0.0
        with suppress(av.FFmpegError):
            while self._can_jump and self._origin is not None and margin < time:
                if self._jump(self._origin, time - margin) and self._number <= number:
                    return
                margin = 2 * margin + 0.25  # some containers land after the keyframe
        self._demuxer.close()
        self._open()

    def _jump(self, origin: float, time: float) -> bool:
        """Whether the first picture from about `time` on is a frame whose number is known."""
        self._demuxer.seek(origin + time)
        self._pictures = decode(self._demuxer, self._cores)
        self._picture = next(self._pictures, None)
        if self._picture is None or (stamp := stamp_of(self._picture)) is None:
            return False
        self._time = stamp * self._demuxer.tick - origin
        self._number = bisect_left(self._times, self._time + _SAME_TIME)
        return self._number > 0 and self._times[self._number - 1] > self._time - _SAME_TIME

    def _learn_times(self) -> None:
        """Take the later frames' times from the packets, if the first were one frame each."""
        if not self._can_jump or self._origin is None or len(self._times) >= len(self._stamps):
            return
        times = sorted(stamp - self._origin for stamp in self._stamps if stamp is not None)
        times = times[bisect_left(times, -_SAME_TIME) :]
        pairs = zip(times, self._times[:_NEAR], strict=False)
        if (
            len(times) > len(self._times)
            and None not in self._stamps
            and all(abs(listed - seen) < _SAME_TIME for listed, seen in pairs)
            and all(earlier < later for earlier, later in pairwise(times))
        ):
            self._times = times

    @cached_property
    def _stamps(self) -> list[float | None]:
        """Every packet's time on the file's own clock, read without decoding."""
        with closing(Demuxer(self.path)) as demuxer:
            stamps = [stamp_of(p) for p in demuxer.packets() if p is not None and not p.is_discard]
        return [None if stamp is None else stamp * demuxer.tick for stamp in stamps]

    def _report_hole(self) -> None:
        number, time = self._damaged_after = self._damaged_after or (self._number, self._time)
        where = f"after frame {number} ({time:.1f} s)" if number else "near its start"
        self.shortfall = (
            f"{self.path} is damaged {where}, and frames are missing there. "
            "Copy it again from its original."
        )

    def _report_early_end(self) -> None:
        if self._damaged_after:
            return
        announced = self._demuxer.announced_frames
        why = f"but announces {announced}" if announced > self._number else "at damage or a cut"
        self.shortfall = (
            f"{self.path} ends after {self._number} frames ({self._time:.1f} s) {why}. "
            "Copy it again from its original."
        )


def _keep_freed_memory() -> None:
    """Or glibc returns each large frame's pages to the system, and has to ask for them again.

    It keeps twice the largest block that was freed, up to 32 MiB: see M_MMAP_THRESHOLD, mallopt(3).
    """
    np.empty(31 * 2**20, np.uint8)
