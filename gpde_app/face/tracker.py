"""Finds one face and stays on it."""

from collections.abc import Iterator
from itertools import product

from gpde_app.arrays import Pixels
from gpde_app.face.face import EYE_CORNERS, Face
from gpde_app.face.networks import detect, measure
from gpde_app.face.square import Square

_SETTLING_PASSES = 2  # a new face is measured until its square is the one tracking would give
_LOOK_AROUND_EVERY = 30  # frames between two looks for bystanders
_ZOOM_EVERY = 5  # frames without a face between two looks at a magnified part
_SAME_FACE = 0.35  # squares whose centres are closer than this many sides hold one face
_SLIPPED = 0.08  # a face that moved more than this many sides is measured again


class Tracker:
    """Follows the largest face of a stream of frames, and never jumps to someone beside it."""

    def __init__(self) -> None:
        self._square: Square | None = None
        self._bystanders: list[Square] = []
        self._frames = 0
        self._tracks = 0

    def track(self, pixels: Pixels) -> Face | None:
        face = self._follow(pixels) or self._find(pixels)
        self._square = square_of(face) if face else None
        self._frames += 1
        return face

    def _follow(self, pixels: Pixels) -> Face | None:
        square = self._square
        if square is None:
            return None
        if self._frames % _LOOK_AROUND_EVERY == 0:
            seen = _detect(pixels, _whole(pixels))
            self._bystanders = [other for other in seen if square.offset(other) > _SAME_FACE]
        face = measure_square(pixels, square, self._tracks)
        if face and square.offset(square_of(face)) > _SLIPPED:
            return measure_square(pixels, square_of(face), self._tracks)
        return face

    def _find(self, pixels: Pixels) -> Face | None:
        for view in self._views(pixels):
            seen = _detect(pixels, view)
            self._bystanders = [
                square
                for square in seen
                if any(known.offset(square) < _SAME_FACE for known in self._bystanders)
            ]
            for square in seen:
                if square in self._bystanders:
                    continue
                if face := settle(pixels, square, self._tracks + 1):
                    self._tracks += 1
                    self._bystanders = [
                        other for other in seen if square.offset(other) > _SAME_FACE
                    ]
                    return face
            if self._bystanders:
                break
        return None

    def _views(self, pixels: Pixels) -> Iterator[Square]:
        """The whole frame, then magnified parts: all in a first frame or photo, later in turn."""
        whole = _whole(pixels)
        yield whole
        height, width = pixels.shape[:2]
        parts = [
            Square(width * across, height * down, whole.side * 0.45)
            for down, across in product((0.5, 0.22, 0.78), repeat=2)
        ]
        turn, wait = divmod(self._frames, _ZOOM_EVERY)
        if self._frames == 0:
            yield from parts
            yield Square(whole.x, whole.y, whole.side * 2)  # a face that fills the picture
        elif not wait:
            yield parts[turn % len(parts)]


def square_of(face: Face) -> Square:
    return Square.around(face.mesh, face.mesh[EYE_CORNERS])


def measure_square(pixels: Pixels, square: Square, track: int = 0) -> Face | None:
    crop = square.cut(pixels)
    points, presence = measure(crop)
    return Face(crop, points, square.to_frame, track) if presence > 0 else None


def settle(pixels: Pixels, square: Square, track: int = 0) -> Face | None:
    """The face in a square that is only roughly right."""
    face = measure_square(pixels, square, track)
    for _ in range(_SETTLING_PASSES):
        face = face and measure_square(pixels, square_of(face), track)
    return face


def _whole(pixels: Pixels) -> Square:
    height, width = pixels.shape[:2]
    return Square(width / 2, height / 2, max(height, width))


def _detect(pixels: Pixels, view: Square) -> list[Square]:
    """The faces in a view, largest first."""
    to_frame = view.to_frame
    found = [marks @ to_frame[:, :2].T + to_frame[:, 2] for marks in detect(view.cut(pixels))]
    squares = [Square.around(marks[2:], eyes=marks[:2]) for marks in found]
    return sorted(squares, key=lambda square: -square.side)
