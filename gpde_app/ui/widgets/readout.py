"""Text that changes many times a second."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from gpde_app.ui.theme import current_theme


class Readout(QWidget):
    """Unlike a label it never makes the window lay itself out again. It elides what is too long."""

    def __init__(self, name: str, ink: str = "muted", size: int = 0, right: bool = False) -> None:
        super().__init__()
        self.text = ""
        self._ink = ink
        self._side = Qt.AlignmentFlag.AlignRight if right else Qt.AlignmentFlag.AlignLeft
        self.setAccessibleName(name)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        if size:
            self.setStyleSheet(f"font-size: {size}px; font-weight: 600;")

    def sizeHint(self) -> QSize:
        return QSize(40, self.fontMetrics().height())

    def say(self, text: str, ink: str = "") -> None:
        """`ink` names a colour of the theme."""
        if (text, ink or self._ink) != (self.text, self._ink):
            self.text, self._ink = text, ink or self._ink
            self.setAccessibleDescription(text)
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        theme = current_theme()
        text = self.fontMetrics().elidedText(self.text, Qt.TextElideMode.ElideRight, self.width())
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), theme.card)
            painter.setPen(getattr(theme, self._ink))
            painter.drawText(self.rect(), self._side | Qt.AlignmentFlag.AlignVCenter, text)
