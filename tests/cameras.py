"""Cameras that a test can plug in, pull out, occupy, deny, cover and freeze."""

import threading
import time
from dataclasses import dataclass, field

import numpy as np

from gpde_app.sources import camera, devices


@dataclass
class FakeCamera:
    """Change any field at any time."""

    name: str
    index: int
    pixels: np.ndarray = field(default_factory=lambda: np.full((480, 640, 3), 128, np.uint8))
    plugged: bool = True
    busy: bool = False
    permitted: bool = True
    frozen: bool = False
    handles: int = 0
    opened_on: threading.Thread | None = None


class FakeCameras:
    """Stands in for the system's cameras, of which there are none until `plug`."""

    def __init__(self, monkeypatch):
        self.cameras = []
        monkeypatch.setattr(devices, "enumerate_cameras", self._enumerate)
        monkeypatch.setattr(devices, "ask_permission", lambda: None)
        monkeypatch.setattr(devices, "is_permitted", lambda found: self._at(found).permitted)
        monkeypatch.setattr(devices, "open_camera", lambda found: _Capture(self._at(found)))
        monkeypatch.setattr(camera, "RETRY_SECONDS", 0.02)

    def plug(self, name="Test camera", **state):
        self.cameras.append(FakeCamera(name, len(self.cameras), **state))
        return self.cameras[-1]

    def _enumerate(self, backend):
        return [devices.Camera(fake.index, fake.name) for fake in self.cameras if fake.plugged]

    def _at(self, found):
        return next(fake for fake in self.cameras if fake.index == found.index)


class _Capture:
    def __init__(self, fake):
        self._fake = fake
        fake.handles += 1
        fake.opened_on = threading.current_thread()

    def read(self):
        time.sleep(0.01)
        while self._fake.frozen:
            time.sleep(0.01)
        if self._fake.busy or not self._fake.plugged:
            return False, None
        return True, self._fake.pixels.copy()

    def release(self):
        self._fake.handles -= 1
