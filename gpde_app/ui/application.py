"""Starts Qt and the window."""

import gc
import os
import signal
import sys
from pathlib import Path

import cv2  # noqa: F401  (first, so that what it leaves in the environment can be removed)
from PySide6.QtCore import QEventLoop
from PySide6.QtGui import QFontInfo
from PySide6.QtWidgets import QApplication

from gpde_app.ui.window import Window

_SMALLEST_TEXT = 13  # pixels; a larger font of the system is kept


def create_application() -> QApplication:
    # OpenCV points these at its own, older Qt, whose xcb plugin aborts ours.
    for variable in ("QT_QPA_PLATFORM_PLUGIN_PATH", "QT_QPA_FONTDIR"):
        os.environ.pop(variable, None)
    application = QApplication(["gpde"])
    application.setStyle("Fusion")  # the one style that obeys a palette on every system
    font = application.font()
    font.setPixelSize(max(QFontInfo(font).pixelSize(), _SMALLEST_TEXT))
    application.setFont(font)
    application.setApplicationDisplayName("GPDE")
    application.setDesktopFileName("gpde")
    return application


def launch(source: str | None, profile: str | None, bank: Path | None) -> Window:
    """The window is drawn when this returns, and the slow imports have only just begun."""
    # A paint enters Python many times, and by default waits 5 ms for a busy worker each time.
    sys.setswitchinterval(0.0001)
    gc.disable()  # while libraries load, it would walk their objects again and again
    window = Window(source, profile, bank)
    window.show()
    QApplication.processEvents(QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents)
    for news in (window.feed.changed, window.feed.shown):
        news.connect(lambda: _resume_collecting(window))
    window.start()
    return window


def run(
    source: str | None, profile: str | None, bank: Path | None, hands_free: bool = False
) -> int:
    application = create_application()
    window = launch(source, profile, bank)
    if hands_free:
        window.control.start_hands_free()
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, lambda *_: application.exit())
    status = application.exec()
    window.close()
    return status


def _resume_collecting(window: Window) -> None:
    """Without the libraries' objects, which would stop the window for a tenth of a second."""
    if not gc.isenabled() and (window.feed.moment or window.feed.problem):
        gc.freeze()
        gc.enable()
