"""Named bars of probability or intensity."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QRectF, QSize, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from gpde_app.core.outputs import MAX_INTENSITY
from gpde_app.ui.state.pacing import Throttle
from gpde_app.ui.theme import Theme, current_theme
from gpde_app.ui.widgets.basics import LEFT, RIGHT

_GAP = 10
_TALLEST_ROW = 34
_LEGIBLE = 120  # milliseconds for which the figures stand still, while the bars move


class BarLabel(NamedTuple):
    name: str
    code: str = ""  # drawn faintly before the name
    colour: str = ""  # by default the accent from one half up, and grey below


class Value(NamedTuple):
    probability: float
    intensity: float = math.nan  # where there is one, it is the bar's length
    generic: float = math.nan  # the length of the bar without a profile, from 0 to 1
    hidden: bool = False  # its part of the face cannot be seen

    @property
    def length(self) -> float:
        return self.probability if math.isnan(self.intensity) else self.intensity / MAX_INTENSITY

    @property
    def text(self) -> str:
        if self.hidden or math.isnan(self.probability):
            return "\N{EN DASH}"
        return f"{self.probability:.0%}" if math.isnan(self.intensity) else f"{self.intensity:.1f}"


class Bars(QWidget):
    """A bar per row. Without values the bars are empty."""

    clicked = Signal(int)  # a row

    def __init__(self, name: str, rows: Sequence[BarLabel] = ()) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.values: Sequence[Value] = ()
        self._figures = Throttle(self._update_figures, _LEGIBLE, self)
        self.set_rows(rows)

    def set_rows(self, rows: Sequence[BarLabel]) -> None:
        self.rows, self.values = rows, ()
        width = self.fontMetrics().horizontalAdvance
        self._codes = max((width(row.code) + _GAP for row in rows if row.code), default=0)
        names = max((width(row.name) for row in rows), default=0)
        self._labels = self._codes + min(names, width("m") * 12) + _GAP
        self._numbers = width("100%") + _GAP
        self.updateGeometry()
        self.update()

    def set_values(self, values: Sequence[Value]) -> None:
        if values or self.values:
            same_names = _greyed(values) == _greyed(self.values)
            self.values = values
            left = self._labels if same_names else 0
            self.update(left, 0, self.width() - self._numbers - left, self.height())
            self._figures.request()

    def minimumSizeHint(self) -> QSize:
        rows = len(self.rows) * self.fontMetrics().height()
        return QSize(self._labels + self._numbers + 70, rows)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if (index := int(event.position().y() / self._pitch)) < len(self.rows):
            self.clicked.emit(index)

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, pitch = current_theme(), self._pitch
        with QPainter(self) as painter:
            painter.fillRect(event.rect(), theme.card)
            if event.rect().left() < self._labels:
                self._draw_names(painter, pitch)
            length = self.width() - self._labels - self._numbers
            with_figures = event.rect().right() >= self._labels + length
            thickness = min(round(pitch * 0.5), 14)
            for index, row in enumerate(self.rows):
                top = round((index + 0.5) * pitch - thickness / 2)
                value = self.values[index] if self.values else Value(math.nan)
                active = value.probability >= 0.5 and not value.hidden
                colour = row.colour or (theme.accent if active else theme.faint)
                track = QRectF(self._labels, top, length, thickness)
                _draw_bar(painter, track, value, theme.line if value.hidden else colour, theme)
                if with_figures:
                    line = QRectF(0, index * pitch, self.width(), pitch)
                    painter.setPen(theme.text if active else theme.muted)
                    painter.drawText(line, RIGHT, value.text)

    @property
    def _pitch(self) -> float:
        return min(self.height() / max(len(self.rows), 1), _TALLEST_ROW)

    def _update_figures(self) -> None:
        self.update(self.width() - self._numbers, 0, self._numbers, self.height())

    def _draw_names(self, painter: QPainter, pitch: float) -> None:
        theme, room, greyed = current_theme(), self._labels - self._codes, _greyed(self.values)
        for index, row in enumerate(self.rows):
            painter.setPen(theme.faint if index in greyed else theme.muted)
            painter.drawText(QRectF(0, index * pitch, self._codes, pitch), LEFT, row.code)
            painter.setPen(theme.faint if index in greyed else theme.text)
            name = self.fontMetrics().elidedText(row.name, Qt.TextElideMode.ElideRight, room - 4)
            painter.drawText(QRectF(self._codes, index * pitch, room, pitch), LEFT, name)


def _greyed(values: Sequence[Value]) -> list[int]:
    return [i for i, value in enumerate(values) if value.hidden or math.isnan(value.probability)]


def _draw_bar(painter: QPainter, track: QRectF, value: Value, colour: str, theme: Theme) -> None:
    left, top, length, thickness = track.x(), track.y(), track.width(), track.height()
    painter.fillRect(track, theme.track)
    if not math.isnan(value.length):
        painter.fillRect(QRectF(left, top, length * value.length, thickness), colour)
    if not math.isnan(value.intensity):  # a step for each of FACS's scores, A to E
        for step in range(1, MAX_INTENSITY):
            x = round(left + length * step / MAX_INTENSITY)
            painter.fillRect(QRectF(x - 1, top, 2, thickness), theme.card)
    if not math.isnan(value.generic):
        painter.fillRect(QRectF(left, top + thickness + 1, length * value.generic, 2), theme.text)
