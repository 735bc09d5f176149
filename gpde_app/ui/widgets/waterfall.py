"""Three parts of an answer, laid end to end so that they are seen to add up."""

import math
from collections.abc import Sequence
from itertools import accumulate, pairwise

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from gpde_app.ui.theme import current_theme
from gpde_app.ui.widgets.basics import LEFT, RIGHT

_NAMES = ("Everyone", "People like you", "Your frames")
_STEP = 4  # log odds, by which the scale grows


class Waterfall(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Where this reading comes from")
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Expanding)
        self.title = ""
        self.parts: Sequence[float] = ()

    def sizeHint(self) -> QSize:
        metrics = self.fontMetrics()
        return QSize(metrics.horizontalAdvance("People like you +00.0") + 110, 5 * metrics.height())

    def show_parts(self, title: str, parts: Sequence[float]) -> None:
        if parts or self.parts:
            self.title, self.parts = title, parts
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), current_theme().card)
            if self.parts:
                self._draw(painter)

    def _draw(self, painter: QPainter) -> None:
        theme, metrics = current_theme(), self.fontMetrics()
        ends = [0, *accumulate(round(part, 1) for part in self.parts)]  # the figures add up too
        left = max(map(metrics.horizontalAdvance, _NAMES)) + 8
        room = self.width() - left - metrics.horizontalAdvance("+00.0")
        low, high = math.floor(min(ends) / _STEP) * _STEP, math.ceil(max(ends) / _STEP) * _STEP
        scale, pitch = room / max(high - low, _STEP), min(self.height() / 5, 28)
        title = metrics.elidedText(self.title, Qt.TextElideMode.ElideRight, left - 2)
        colours = (theme.faint, theme.accent, theme.own, theme.text)
        spans = [*pairwise(ends), (0, ends[-1])]
        painter.setPen(theme.text)
        painter.drawText(QRectF(0, 0, self.width(), pitch), LEFT, "The evidence, and whose it is")
        painter.translate(0, round(pitch))
        painter.fillRect(QRectF(left - low * scale, 2, 1, 4 * pitch - 4), theme.line)
        painter.fillRect(QRectF(0, round(3 * pitch), self.width(), 1), theme.line)
        for index, (name, colour, span) in enumerate(
            zip((*_NAMES, title), colours, spans, strict=True)
        ):
            line, part = QRectF(0, index * pitch, self.width(), pitch), span[1] - span[0]
            x, width = left + (min(span) - low) * scale, max(abs(part) * scale, 1)
            painter.fillRect(QRectF(x, round(line.center().y()) - 5, width, 10), colour)
            painter.setPen(theme.muted if index < len(_NAMES) else theme.text)
            painter.drawText(line, LEFT, name)
            painter.drawText(line, RIGHT, f"{part:+z.1f}".replace("-", "\N{MINUS SIGN}"))
