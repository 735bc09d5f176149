"""The peer of the benchmarks: MediaPipe's Face Landmarker with blendshapes, in video mode.

`python -m gpde_app.evaluation.peer MODEL VIDEO CSV` is the script that a user of it would write.
"""

import csv
import sys
from collections.abc import Callable
from itertools import count
from pathlib import Path
from typing import Any

import cv2

from gpde_app.arrays import Pixels
from gpde_app.errors import GpdeError


def landmarker(model: Path) -> Callable[[Pixels], Any]:
    import mediapipe as mp

    vision, numbers = mp.tasks.vision, count()
    try:
        options = vision.FaceLandmarkerOptions(
            mp.tasks.BaseOptions(model_asset_buffer=model.read_bytes()),
            running_mode=vision.RunningMode.VIDEO,
            output_face_blendshapes=True,
        )
        task = vision.FaceLandmarker.create_from_options(options)
    except (OSError, RuntimeError, ValueError) as error:
        raise GpdeError(
            f"{model} cannot be loaded. Give the path of face_landmarker.task."
        ) from error

    def analyse(pixels: Pixels) -> Any:
        image = mp.Image(mp.ImageFormat.SRGB, cv2.cvtColor(pixels, cv2.COLOR_BGR2RGB))
        return task.detect_for_video(image, 33 * next(numbers))

    return analyse


def write_blendshapes(model: Path, video: Path, table: Path) -> None:
    analyse, capture = landmarker(model), cv2.VideoCapture(str(video))
    with table.open("w", newline="") as file:
        writer = csv.writer(file)
        while (read := capture.read())[0]:
            faces = analyse(read[1]).face_blendshapes
            writer.writerow([f"{shape.score:.4f}" for face in faces for shape in face])


if __name__ == "__main__":
    write_blendshapes(*map(Path, sys.argv[1:]))
