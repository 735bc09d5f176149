"""The picture, with the 49 points on it and a numbered box about each followed face."""

from collections.abc import Sequence

import cv2
import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen, QTransform
from PySide6.QtWidgets import QSizePolicy, QWidget

from gpde_app.arrays import Floats, Pixels
from gpde_app.core.frame import Frame
from gpde_app.ui.state.frame_state import FaceBox
from gpde_app.ui.theme import current_theme
from gpde_app.ui.widgets.basics import CENTRED
from gpde_app.ui.widgets.images import to_image

_POINTS = "#7df9ff"


class Preview(QWidget):
    painted = Signal(object)  # the frame that has just reached the screen
    clicked = Signal(object)  # at this (x, y) of the frame's own pixels

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Camera picture")
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.frame: Frame | None = None
        self.landmarks: Floats | None = None
        self.caption = ""
        self.faces: Sequence[FaceBox] = ()
        self.bystanders: Sequence[FaceBox] = ()
        self.chosen_id: int | None = None
        self.mirrored = self.zoomed = False
        self.dotted = True
        self.from_frame = QTransform()  # to the widget's coordinates, as last painted

    def sizeHint(self) -> QSize:
        return QSize(480, 360)

    def minimumSizeHint(self) -> QSize:
        return QSize(320, 220)

    def show_frame(self, frame: Frame | None, landmarks: Floats | None, caption: str) -> None:
        self.frame, self.landmarks, self.caption = frame, landmarks, caption
        self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point = self.from_frame.inverted()[0].map(event.position())
        if self.frame and QRectF(0, 0, *self.frame.pixels.shape[1::-1]).contains(point):
            self.clicked.emit((point.x(), point.y()))

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), current_theme().card)
            bottom = self._draw_picture(painter, self.frame) if self.frame else self.height() / 2
            if self.caption:
                self._draw_caption(painter, bottom)
        if self.frame:
            self.painted.emit(self.frame)

    def _draw_picture(self, painter: QPainter, frame: Frame) -> float:
        """Returns where its lower edge is."""
        pixels, landmarks, corner = frame.pixels, self.landmarks, (0, 0)
        if self.zoomed and landmarks is not None:
            pixels, corner = _close_up(pixels, landmarks)
        height, width = pixels.shape[:2]
        scale, ratio = min(self.width() / width, self.height() / height), self.devicePixelRatio()
        left, top = (self.width() - width * scale) // 2, (self.height() - height * scale) // 2
        size = [max(round(side * scale * ratio), 1) for side in (width, height)]
        image = to_image(cv2.flip(pixels, 1) if self.mirrored else pixels, *size)
        image.setDevicePixelRatio(ratio)
        painter.drawImage(QPointF(left, top), image)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        across = -scale if self.mirrored else scale
        x0, y0 = left + width * scale * self.mirrored - across * corner[0], top - scale * corner[1]
        self.from_frame = QTransform(across, 0, 0, scale, x0, y0)
        if landmarks is not None and self.dotted:
            x, y = landmarks.T.astype(float)
            dot = min(max((x.max() - x.min()) * scale / 45, 2), 4)
            painter.setPen(QPen(QColor(_POINTS), dot, c=Qt.PenCapStyle.RoundCap))
            painter.drawPointsNp(x0 + x * across, y0 + y * scale)
        if not self.zoomed:
            for face in self.bystanders:
                self._draw_outline(painter, face, QPen(QColor("white"), 1.5, Qt.PenStyle.DashLine))
            for face in self.faces:
                self._draw_box(painter, face)
        return top + height * scale

    def _draw_outline(self, painter: QPainter, face: FaceBox, pen: QPen) -> QRectF:
        width, height = 1.05 * face.height, 1.25 * face.height
        box = self.from_frame.mapRect(
            QRectF(face.x - width / 2, face.y - height / 2, width, height)
        )
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for each in QPen(QColor(0, 0, 0, 110), 3), pen:  # so that it shows on a white wall too
            painter.setPen(each)
            painter.drawRoundedRect(box, 6, 6)
        return box

    def _draw_box(self, painter: QPainter, face: FaceBox) -> None:
        colour = QColor(_POINTS if face.face_id == self.chosen_id else "white")
        box = self._draw_outline(painter, face, QPen(colour, 1.5))
        side = self.fontMetrics().height() + 4
        tag = QRectF(box.x(), max(box.y() - side, 0), side + 4, side)
        painter.setBrush(colour)
        painter.drawRoundedRect(tag, 4, 4)
        painter.setPen("black")
        painter.drawText(tag, CENTRED, str(face.face_id))

    def _draw_caption(self, painter: QPainter, bottom: float) -> None:
        flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
        text = painter.boundingRect(
            QRectF(self.rect().adjusted(28, 0, -28, 0)), flags, self.caption
        )
        text.moveBottom(bottom - 18)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(0, 0, 0, 190))
        painter.drawRoundedRect(text.adjusted(-12, -6, 12, 6), 8, 8)
        painter.setPen("white")
        painter.drawText(text, flags, self.caption)


def _close_up(pixels: Pixels, landmarks: Floats) -> tuple[Pixels, tuple[int, int]]:
    """The square about the face, and its top left corner."""
    frame_size = np.array(pixels.shape[1::-1])
    side = int(np.clip(7 * landmarks.std(axis=0).mean(), 1, frame_size.min()))
    left, top = np.clip(landmarks.mean(axis=0) - side / 2, 0, frame_size - side).astype(int)
    return pixels[top : top + side, left : left + side], (int(left), int(top))
