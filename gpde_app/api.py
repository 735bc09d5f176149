"""The app from Python. The command line runs on these too."""

import math
import warnings
from collections.abc import Collection, Generator, Iterator, Mapping
from contextlib import AbstractContextManager, closing
from functools import cache
from itertools import chain, count, takewhile
from pathlib import Path

import numpy as np
from threadpoolctl import ThreadpoolController

from gpde_app.arrays import Pixels
from gpde_app.calibration.from_table import calibrate_from_table
from gpde_app.core.frame import Frame
from gpde_app.core.profile import Profile
from gpde_app.core.result import Result
from gpde_app.errors import GpdeError
from gpde_app.model.model import Model
from gpde_app.pipeline import Faces, Pipeline, Scene
from gpde_app.sources.files import FileSource, open_file
from gpde_app.storage.bank_file import load_bank
from gpde_app.storage.store import load_profile
from gpde_app.system.pipelining import map_ahead
from gpde_app.system.threads import usable_cores
from gpde_app.tables.coding import Selection

_BATCH_FRAMES, _BATCH_BYTES = 8, 2**23  # handed from one thread to the next at once
_LARGE_FRAME = 2**22  # bytes, from which decoding takes longer than tracking: above 1280x720


class Analyzer:
    """A bank of experts adapted to a profile. Make it once, and use it for any number of files.

    `faces` is "one", "all" or a `face_id`, and `profiles` gives some face ids a profile of their
    own. Without `check_owner`, a profile is applied even to a face that is plainly another's.
    """

    _frames: int
    _timestamp: float

    def __init__(
        self,
        profile: Profile | Path | str | None = None,
        bank: Path | str | None = None,
        *,
        smoothing: bool = True,
        faces: Faces = "one",
        profiles: Mapping[int, Profile | Path | str] | None = None,
        check_owner: bool = True,
    ) -> None:
        self.model = Model(load_bank(None if bank is None else Path(bank)), _profile(profile))
        self.models = {
            face_id: Model(self.model.bank, _profile(own))
            for face_id, own in (profiles or {}).items()
        }
        self.smoothing, self.faces, self.check_owner = smoothing, faces, check_owner
        self.reset()

    def analyze_file(self, path: Path | str) -> Iterator[Result]:
        """A result for every frame and followed face of a video or photo. Warns of damage."""
        pipeline, cores = self.pipeline(), usable_cores()
        with (
            open_file(path, cores) as source,
            closing(track_file(pipeline, source, cores - 1)) as scenes,
        ):
            while results := _read_next(pipeline, scenes):
                yield from results
            if source.shortfall:
                warnings.warn(source.shortfall, stacklevel=2)

    def analyze_frame(self, pixels: Pixels, timestamp: float | None = None) -> Result:
        """8-bit BGR pixels (height, width, 3), as OpenCV gives them.

        With a timestamp, in seconds, it is the next frame of a video. Without, it stands alone.
        """
        return self.analyze_faces(pixels, timestamp)[0]

    def analyze_faces(self, pixels: Pixels, timestamp: float | None = None) -> list[Result]:
        """As `analyze_frame`, with a result for every followed face, or one with none."""
        pixels = np.ascontiguousarray(pixels)
        if pixels.dtype != np.uint8 or pixels.shape[2:] != (3,) or not pixels.size:
            raise GpdeError(
                "Expected 8-bit BGR pixels of shape (height, width, 3), "
                f"not {pixels.dtype} of shape {pixels.shape}."
            )
        if timestamp is None:
            return _process(self.pipeline(), Frame(pixels, 1, 0.0))
        if not self._timestamp < timestamp < math.inf:
            raise GpdeError(
                f"The timestamp {timestamp} does not follow {self._timestamp}. "
                "Call reset() before another video."
            )
        self._frames, self._timestamp = self._frames + 1, timestamp
        return _process(self._pipeline, Frame(pixels, self._frames, timestamp))

    def reset(self) -> None:
        """Forget the video that `analyze_frame` has been following."""
        self._pipeline = self.pipeline()
        self._frames, self._timestamp = 0, -math.inf

    def pipeline(self) -> Pipeline:
        """A new one with these settings, for one video or camera."""
        return Pipeline(
            self.model,
            smoothing=self.smoothing,
            faces=self.faces,
            models=self.models,
            check_owner=self.check_owner,
        )


def track_file(
    pipeline: Pipeline, source: FileSource, spare_cores: int
) -> Generator[Scene, None, None]:
    """Its frames, tracked. Spare cores take the slowest stages off the caller's."""
    if not spare_cores or source.frame_count == 1:
        yield from map(pipeline.track, source)
    elif first := source.read():
        batch = min(1 + _BATCH_BYTES // first.pixels.nbytes, _BATCH_FRAMES)
        large = first.pixels.nbytes > _LARGE_FRAME
        with closing(map_ahead(lambda _: source.read(), count(), batch)) as decoded:
            frames = chain([first], filter(None, takewhile(bool, decoded)) if large else source)
            if spare_cores > large:
                yield from map_ahead(pipeline.track, frames, batch)
            else:
                yield from map(pipeline.track, frames)


def calibrate(
    labels: Path | str,
    profile: Path | str,
    *,
    video: Path | str | None = None,
    frames: int | None = None,
    face: int | None = None,
    only: Collection[str] = (),
    codes: Mapping[str, str] | None = None,
    start: float = 0,
    end: float = math.inf,
) -> Profile:
    """Make a profile, new or not, follow a table of labels or a coding. Returns all it holds."""
    selection = Selection(
        (only,) if isinstance(only, str) else (*only,), codes or {}, start, end, face
    )
    report = calibrate_from_table(
        Path(labels),
        profile,
        selection=selection,
        video=Path(video) if video else None,
        frames=frames,
    )
    for warning in report.warnings:
        warnings.warn(warning, stacklevel=2)
    return report.profile


def _profile(profile: Profile | Path | str | None) -> Profile:
    if profile is None:
        return Profile()
    return profile if isinstance(profile, Profile) else load_profile(profile)


def _process(pipeline: Pipeline, frame: Frame) -> list[Result]:
    with _one_thread():
        return pipeline.process_all(frame)


def _read_next(pipeline: Pipeline, scenes: Iterator[Scene]) -> list[Result] | None:
    with _one_thread():
        return next(map(pipeline.read, scenes), None)


def _one_thread() -> AbstractContextManager[object]:
    """For BLAS, whose other threads only spin between frames. The caller's setting returns."""
    return _blas().limit(limits=1)


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")
