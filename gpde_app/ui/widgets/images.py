"""From OpenCV's pixels to Qt's."""

import cv2
from PySide6.QtGui import QImage

from gpde_app.arrays import Pixels


def to_image(pixels: Pixels, width: int, height: int) -> QImage:
    """Scaled by OpenCV into the screen's own format, which Qt then only has to copy."""
    scaled = cv2.cvtColor(cv2.resize(pixels, (width, height)), cv2.COLOR_BGR2BGRA)
    return QImage(scaled.data, width, height, QImage.Format.Format_RGB32)
