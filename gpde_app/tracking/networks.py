"""MediaPipe's face detector and Face Mesh, run by LiteRT, as two stateless functions of a crop.

`training/tracker/conversion.py` makes their files.
"""

import os
import struct
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from itertools import product
from pathlib import Path

import numpy as np
from ai_edge_litert.interpreter import Interpreter

from gpde_app.arrays import Floats, Pixels
from gpde_app.core.face import CROP_SIZE
from gpde_app.maths.likelihoods import link
from gpde_app.system.locations import DEFAULT_BANK

DETECTOR_FILE = DEFAULT_BANK.with_name("face_detector.tflite")
MESH_FILE = DEFAULT_BANK.with_name("face_mesh.tflite")
LAYER_SIZES = 2048, 2048, 2048, 1152  # of the activations: lips, each eye, and the trunk's end
DETECTOR_STEP = 32  # pixels, of which the sides of the detector's input are multiples

_STRIDE = 4  # pixels between the detector's anchors
_UPSAMPLED = 12, 24, 48  # the sides of its feature maps, for a whole crop
_LEAST_SCORE = -0.405  # log odds: a probability of 0.4
_SAME_BOX = 0.3  # intersection over union
_silencing = threading.Lock()


@contextmanager
def _without_native_logs() -> Iterator[None]:
    """LiteRT announces its start on the standard error, and has no switch for that."""
    with _silencing, Path(os.devnull).open("wb") as nowhere:
        original = os.dup(2)
        os.dup2(nowhere.fileno(), 2)
        try:
            yield
        finally:
            os.dup2(original, 2)
            os.close(original)


class _Network:
    """A model that any thread may call. It is loaded once more for each call that overlaps."""

    def __init__(self, content: Callable[[], bytes]) -> None:
        self._content = content  # not a path, as one with letters outside ASCII fails on Windows
        self._idle: list[tuple[Interpreter, int, list[int]]] = []

    def __call__(self, crop: Pixels) -> list[Floats]:
        try:
            loaded = self._idle.pop()
        except IndexError:
            loaded = self._load(crop)
        interpreter, image, outputs = loaded
        interpreter.set_tensor(image, crop[None])
        interpreter.invoke()
        tensors = list(map(interpreter.get_tensor, outputs))
        self._idle.append(loaded)
        return tensors

    def _load(self, crop: Pixels) -> tuple[Interpreter, int, list[int]]:
        interpreter = Interpreter(model_content=self._content(), num_threads=1)
        tensors = *interpreter.get_input_details(), *interpreter.get_output_details()
        image, *outputs = (tensor["index"] for tensor in tensors)
        interpreter.resize_tensor_input(image, (1, *crop.shape))
        with _without_native_logs():
            interpreter.allocate_tensors()
        return interpreter, image, outputs


def _resized_detector(height: int, width: int) -> bytes:
    """It is fully convolutional, so only its upsamplings name a size."""
    content = DETECTOR_FILE.read_bytes()
    for side in _UPSAMPLED:
        # A constant is stored behind its length in bytes. LiteRT for Intel Macs cannot parse it.
        resized = struct.pack("<3i", 8, side * height // CROP_SIZE, side * width // CROP_SIZE)
        content = content.replace(struct.pack("<3i", 8, side, side), resized)
    return content


@cache
def _detector(height: int, width: int) -> _Network:
    return _Network(partial(_resized_detector, height, width))


_mesh = _Network(MESH_FILE.read_bytes)


def detect(crop: Pixels) -> list[Floats]:
    """Per face (6, 2), in the crop's pixels: its two eyes, then the corners of its box.

    Boxes that overlap the best one are blended by their scores (Bazarevsky et al., 2019).
    """
    boxes, logits = _detector(*crop.shape[:2])(crop)
    found = np.flatnonzero(logits >= _LEAST_SCORE)
    if not len(found):
        return []
    scores = link(logits.ravel()[found])
    anchors = _STRIDE * (np.c_[np.divmod(found, crop.shape[1] // _STRIDE)[::-1]] + 0.5)
    centre, size, *eyes = boxes.reshape(logits.size, -1)[found, :8].reshape(-1, 4, 2).swapaxes(0, 1)
    marks = np.stack([centre - size / 2, centre + size / 2, *eyes], axis=1) + anchors[:, None]
    faces = []
    while len(marks):
        best, low, high = scores.argmax(), marks[:, 0], marks[:, 1]
        areas = (high - low).prod(axis=1)
        shared = (np.minimum(high, high[best]) - np.maximum(low, low[best])).clip(0).prod(axis=1)
        same = shared > _SAME_BOX * (areas + areas[best] - shared)
        same[best] = True
        blend = np.average(marks[same], axis=0, weights=scores[same])
        faces.append(np.array([*blend[2:], *product(*blend[:2].T)]))
        marks, scores = marks[~same], scores[~same]
    return faces


def measure(crop: Pixels) -> tuple[Floats, float, tuple[Floats, ...]]:
    """The points (478, 3) in the crop's pixels, the log odds of a face, and inner activations."""
    points, presence, *activations = _mesh(crop)
    return points, presence.item(), tuple(layer.ravel() for layer in activations)
