"""The drawing that shows which face to make, in a ring that counts down."""

from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QSizePolicy, QWidget

from gpde_app.arrays import Floats
from gpde_app.ui.theme import current_theme

_RING = 8


class Movement(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Drawing of the movement")
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.lines: Sequence[Floats] = ()
        self.caption = ""  # for a movement that cannot be drawn
        self._progress, self._holding = 0.0, False

    def minimumSizeHint(self) -> QSize:
        return QSize(110, 110)

    def show_lines(
        self, lines: Sequence[Floats], progress: float = 0, holding: bool = False
    ) -> None:
        """Polylines (n, 2) in the unit square."""
        self.lines, self._progress, self._holding = lines, progress, holding
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, side = current_theme(), min(self.width(), self.height()) - _RING
        circle = QRectF((self.width() - side) / 2, (self.height() - side) / 2, side, side)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(theme.tint if self._holding else theme.window))
            painter.drawEllipse(circle)
            painter.setPen(_pen(theme.accent if self._holding else theme.faint, _RING))
            if self._progress:
                painter.drawArc(circle, 90 * 16, round(-360 * 16 * self._progress))
            painter.setPen(_pen(theme.text, max(side / 130, 1.3)))
            painter.drawText(circle, Qt.AlignmentFlag.AlignCenter, self.caption)
            for line in self.lines:
                points = line * side + (circle.x(), circle.y())
                painter.drawPolyline([QPointF(x, y) for x, y in points.tolist()])


def _pen(colour: str, width: float) -> QPen:
    return QPen(QColor(colour), width, c=Qt.PenCapStyle.RoundCap, j=Qt.PenJoinStyle.RoundJoin)
