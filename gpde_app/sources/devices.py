"""The system's cameras: their names, the permission to use them, and opening one."""

import os
import sys
from collections import Counter
from dataclasses import dataclass

import cv2
from cv2_enumerate_cameras import enumerate_cameras

# Listing and opening go through one backend, as each numbers the cameras in its own way.
_BACKENDS = {"linux": cv2.CAP_V4L2, "darwin": cv2.CAP_AVFOUNDATION, "win32": cv2.CAP_DSHOW}
_MACOS_UNDECIDED, _MACOS_ALLOWED = 0, 3  # AVAuthorizationStatus


@dataclass(frozen=True)
class Camera:
    index: int
    name: str  # unique, and the same after replugging: remember this, and pass it to `open_source`
    path: str = ""


def list_cameras() -> list[Camera]:
    cameras, seen = [], Counter[str]()
    for info in sorted(enumerate_cameras(_BACKENDS[sys.platform]), key=lambda info: info.index):
        seen[info.name] += 1
        twin = f" ({seen[info.name]})" if seen[info.name] > 1 else ""
        cameras.append(Camera(info.index, f"{info.name}{twin}", info.path or ""))
    return cameras


def find_camera(spec: str) -> Camera | None:
    """By number, device path or whole name: a part of a name could open another camera."""
    for camera in list_cameras():
        if spec.casefold() in (str(camera.index), camera.name.casefold(), camera.path or None):
            return camera
    return None


def ask_permission() -> None:
    """Show macOS's question if it was never answered. Only the main thread may do so."""
    if sys.platform == "darwin":
        from AVFoundation import AVCaptureDevice, AVMediaTypeVideo

        os.environ["OPENCV_AVFOUNDATION_SKIP_AUTH"] = "1"  # OpenCV would ask from our worker
        if AVCaptureDevice.authorizationStatusForMediaType_(AVMediaTypeVideo) == _MACOS_UNDECIDED:
            AVCaptureDevice.requestAccessForMediaType_completionHandler_(
                AVMediaTypeVideo, lambda granted: None
            )


def is_permitted(camera: Camera) -> bool:
    if sys.platform == "darwin":
        from AVFoundation import AVCaptureDevice, AVMediaTypeVideo

        return AVCaptureDevice.authorizationStatusForMediaType_(AVMediaTypeVideo) == _MACOS_ALLOWED
    return sys.platform != "linux" or os.access(camera.path, os.R_OK | os.W_OK)


def open_camera(camera: Camera) -> cv2.VideoCapture:
    capture = cv2.VideoCapture(camera.index, _BACKENDS[sys.platform])
    # Nearly every webcam gives this size at 30 frames a second; larger ones often run at 10.
    capture.set(cv2.CAP_PROP_FRAME_WIDTH, 640)
    capture.set(cv2.CAP_PROP_FRAME_HEIGHT, 480)
    capture.set(cv2.CAP_PROP_FPS, 30)
    return capture
