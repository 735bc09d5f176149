"""A pyqtgraph plot that follows the theme and stays where it is put."""

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QSize, Qt

from gpde_app.ui.theme import Theme, current_theme


class Plot(pg.PlotWidget):
    def __init__(self, name: str) -> None:
        super().__init__(enableMenu=False)
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setMinimumHeight(80)
        self.setMouseEnabled(False, False)
        self.hideButtons()
        self.disableAutoRange()
        self.getAxis("left").setWidth(self.fontMetrics().horizontalAdvance("100%") + 8)
        self.getAxis("bottom").setHeight(self.fontMetrics().height() + 8)
        for side in ("left", "bottom"):
            self.getAxis(side).setStyle(tickLength=0, tickTextOffset=5, hideOverlappingLabels=False)
            # Axes change rarely, and their text is the dearest thing here to draw.
            self.getAxis(side).setCacheMode(
                pg.QtWidgets.QGraphicsItem.CacheMode.DeviceCoordinateCache
            )

    def sizeHint(self) -> QSize:
        return QSize(300, 100)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.StyleChange:
            self.restyle(current_theme())
        super().changeEvent(event)

    def restyle(self, theme: Theme) -> None:
        self.setBackground(theme.card)
        for side, line in (("left", theme.card), ("bottom", theme.line)):
            self.getAxis(side).setPen(line)
            self.getAxis(side).setTextPen(theme.muted)
