"""The paper's Fig. 5: how much each expert counts in the fused answer."""

from PySide6.QtCore import QEvent, QLineF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QHelpEvent, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QSizePolicy, QToolTip, QWidget

from gpde_app.core.prediction import is_group
from gpde_app.output.explanations import Explanation
from gpde_app.ui.theme import Theme, current_theme
from gpde_app.ui.widgets.basics import CENTRED, LEFT, RIGHT, tip

_HINT = "Click a bar to see how that expert moves."
_STRIP = 5  # pixels
_CEILINGS = (0.005, 0.01, 0.02, 0.04, 0.06, 0.1, 0.16, 0.2, 0.3, 0.4, 0.6, 0.8, 1.0)
_OWN_ROOM = 3  # source bars' widths, kept free even without a profile so that no bar ever moves


def ceiling_for(largest: float, present: float) -> float:
    """The scale moves in steps and with room to spare, so that it does not tremble."""
    if 0.35 * present < largest < present:
        return present
    return next((step for step in _CEILINGS if step > 1.15 * largest), 1.0)


def expert_title(explanation: Explanation, index: int) -> str:
    name = explanation.experts[index]
    if explanation.personal and index == len(explanation.experts) - 1:
        return "Your own expert"
    return f"{name}: people who look alike" if is_group(name) else f"Person {name}"


class WeightsChart(QWidget):
    """A bar per expert, the user's last and in red, and a line at the even share.

    The axis fits the source experts, whom the user's bar would often flatten. That bar is then
    drawn broken off, and the strip below shows its share of the whole.
    """

    chosen = Signal(int)  # an expert

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.reading: Explanation | None = None
        self.ceiling = _CEILINGS[0]
        self.caption = ""

    def minimumSizeHint(self) -> QSize:
        return QSize(150, 5 * self.fontMetrics().height())

    @property
    def plot(self) -> QRectF:
        line, left = self.fontMetrics().height(), self.fontMetrics().horizontalAdvance("100%")
        return QRectF(self.rect()).adjusted(left + 8, line // 2 + 2, 0, -line - _STRIP - 7)

    @property
    def bars(self) -> list[QRectF]:
        if not self.reading:
            return []
        plot, sources = self.plot, len(self.reading.source_weights)
        pitch = plot.width() / (sources + _OWN_ROOM)
        spans = [(index * pitch, 0.72 * pitch) for index in range(sources)]
        spans.append(((sources + 1) * pitch, 1.6 * pitch))
        heights = (
            (self.reading.weights * plot.height() / self.ceiling).clip(max=plot.bottom()).tolist()
        )
        return [
            QRectF(round(plot.x() + x), plot.bottom() - height, max(round(width), 1), height)
            for (x, width), height in zip(spans, heights, strict=False)
        ]

    def show_reading(self, reading: Explanation | None, ceiling: float, caption: str) -> None:
        if reading or self.reading or caption != self.caption:
            self.reading, self.ceiling, self.caption = reading, ceiling, caption
            self.update()

    def describe(self, index: int) -> str:
        assert self.reading
        weight = self.reading.weights[index]
        shares = weight * len(self.reading.weights)
        title = expert_title(self.reading, index)
        return f"{title}\n{weight:.1%} of the weight: {shares:.1f} even shares"

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and self.reading:
            text = f"{self.describe(self._nearest(event.x()))}\n{_HINT}"
            QToolTip.showText(event.globalPos(), tip(text), self)
            return True
        return super().event(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.reading:
            self.chosen.emit(self._nearest(event.position().x()))

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, plot = current_theme(), self.plot
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), theme.card)
            painter.fillRect(QRectF(plot.x(), plot.bottom(), plot.width(), 1), theme.line)
            painter.setPen(theme.muted)
            if self.reading:
                self._draw_bars(painter, self.reading, theme)
                self._draw_strip(painter, self.reading, theme)
            else:
                painter.drawText(plot, CENTRED | Qt.TextFlag.TextWordWrap, self.caption)

    def _draw_bars(self, painter: QPainter, reading: Explanation, theme: Theme) -> None:
        plot, line, bars = self.plot, self.fontMetrics().height(), self.bars
        for share, y in ((0, plot.bottom()), (self.ceiling, plot.top())):
            painter.drawText(
                QRectF(0, y - line / 2, plot.x() - 6, line), RIGHT, f"{100 * share:g}%"
            )
        colours = [theme.accent] * (len(bars) - reading.personal) + [theme.own]
        for bar, colour in zip(bars, colours, strict=False):
            painter.fillRect(bar, colour)
        if (even := plot.bottom() - plot.height() / len(bars) / self.ceiling) >= plot.top():
            painter.setPen(QPen(QColor(theme.muted), 1, Qt.PenStyle.DashLine))
            painter.drawLine(QLineF(plot.left(), round(even), plot.right(), round(even)))
        if bars[-1].top() <= 0:
            left, right, y = bars[-1].left() - 1, bars[-1].right() + 1, plot.top() + 4
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(QColor(theme.card), 2.5))
            painter.drawLines([QLineF(left, y + dy + 3, right, y + dy - 3) for dy in (0, 6)])

    def _draw_strip(self, painter: QPainter, reading: Explanation, theme: Theme) -> None:
        plot, own = self.plot, float(reading.weights[-1]) * reading.personal
        strip = QRectF(plot.x(), plot.bottom() + 5, plot.width(), _STRIP)
        if reading.personal:
            painter.fillRect(strip, theme.accent)
            painter.fillRect(strip.adjusted((1 - own) * strip.width(), 0, 0, 0), theme.own)
        below = QRectF(plot.x(), strip.bottom() + 2, plot.width(), self.fontMetrics().height())
        painter.setPen(theme.muted)
        painter.drawText(below, LEFT, self.caption)
        painter.setPen(theme.own if reading.personal else theme.muted)
        painter.drawText(below, RIGHT, f"You {own:.0%}" if reading.personal else "You: not yet")

    def _nearest(self, x: float) -> int:
        distances = [abs(bar.center().x() - x) for bar in self.bars]
        return distances.index(min(distances))
