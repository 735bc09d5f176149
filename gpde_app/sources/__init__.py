"""Where frames come from. Every source is a context manager that yields `Frame`s when iterated."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from gpde_app.sources.files import FileSource
    from gpde_app.sources.live import LiveSource

DEMO = "demo"


def open_source(spec: str) -> FileSource | LiveSource:
    """The demo, a video or photo, or a camera by its number or name. Call on the main thread."""
    if spec == DEMO:
        from gpde_app.sources.demo import DemoSource

        return DemoSource()

    from gpde_app.sources.camera import CameraSource
    from gpde_app.sources.files import open_file
    from gpde_app.sources.kinds import is_media

    path = Path(spec).expanduser()
    if not spec.isdecimal() and (is_media(path) or path.is_file() or path.is_dir()):
        return open_file(path)
    return CameraSource(spec)
