"""A line of news that does not interrupt."""

from PySide6.QtCore import QPoint, QTimer
from PySide6.QtWidgets import QFrame, QWidget

from gpde_app.ui.widgets.basics import button, label, row

_READING_TIME = 7000  # milliseconds
_WIDTH = 720


class Notice(QFrame):
    """Floats over the window. Good news leaves by itself; a problem waits."""

    def __init__(self, parent: QWidget, corner: QPoint) -> None:
        super().__init__(parent)
        self._corner = corner
        self.setObjectName("notice")
        self.message = label(wrap=True)
        layout = row(self.message, button("Dismiss", self.hide, "chip"))
        layout.setStretch(0, 1)
        layout.setContentsMargins(14, 8, 8, 8)
        self.setLayout(layout)
        self._timer = QTimer(self, singleShot=True, interval=_READING_TIME)
        self._timer.timeout.connect(self.hide)
        self.hide()

    def tell(self, text: str) -> None:
        self._show(text, problem=False)
        self._timer.start()

    def warn(self, text: str) -> None:
        self._show(text, problem=True)
        self._timer.stop()

    def place(self) -> None:
        """Keep to the top of the picture, where it covers no control."""
        parent = self.window()
        width = min(_WIDTH, parent.width() // 3)
        height = max(self.heightForWidth(width), self.minimumSizeHint().height())
        self.setGeometry(self._corner.x(), self._corner.y(), width, height)

    def _show(self, text: str, problem: bool) -> None:
        self.message.setText(text)
        self.setProperty("problem", problem)
        self.style().polish(self)
        self.place()
        self.show()
        self.raise_()
