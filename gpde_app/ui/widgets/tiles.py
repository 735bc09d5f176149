"""A label as a button with a picture."""

from dataclasses import dataclass
from functools import cache, partial

from PySide6.QtCore import QPoint, QRect, QRectF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QContextMenuEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QPixmap,
)
from PySide6.QtWidgets import QAbstractButton, QMenu, QSizePolicy

from gpde_app.calibration.report import plain_name
from gpde_app.core.outputs import EXPRESSIONS, MAX_INTENSITY, has_intensity, is_au, part_of
from gpde_app.ui.theme import current_theme
from gpde_app.ui.widgets.basics import tip
from gpde_app.ui.widgets.cartoon import DRAWN_AUS, LOWER, NOSE, PROTOTYPES, UPPER, WHOLE, Cartoon
from gpde_app.ui.widgets.report import output_title

_GRADES = "A: a trace", "B: slight", "C: marked", "D: severe", "E: maximum"
_FOOT, _PAD = 16, 4
_PICTURE_HEIGHT = 64  # pixels: about the most that a tile shows
_CENTRE, _KEEP_SHAPE = Qt.AlignmentFlag.AlignCenter, Qt.AspectRatioMode.KeepAspectRatio


@dataclass(frozen=True)
class TileState:
    present: bool | None = None
    intensity: int | None = None
    proposed: bool = False  # by the model, and not set by the user
    mixed: bool = False  # among several frames

    @property
    def word(self) -> str:
        return "mixed" if self.mixed else {True: "yes", False: "no", None: "?"}[self.present]


class Tile(QAbstractButton):
    """What the user set is filled or ringed solid; what the model proposes is dashed."""

    chosen = Signal(object, object)  # present, absent or unknown; and an intensity or None

    def __init__(self, name: str, key: str) -> None:
        super().__init__()
        self.name, self.key, self.state = name, key, TileState()
        self._is_expression = name in EXPRESSIONS
        self._graded = is_au(name) and has_intensity(name)
        self._caption = f"{plain_name(name)}\n{name}" if is_au(name) else name
        self.setAccessibleName(output_title(name))
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Expanding)
        self.setMinimumHeight(58 if self._is_expression else 76 if is_au(name) else 48)
        self.setMaximumHeight(84 if self._is_expression else 116 if is_au(name) else 48)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        how = "" if self._is_expression else "\nClick for yes or no. Right-click for more."
        self.setToolTip(tip(output_title(name) + how + (f"\nKey: {key}" if key else "")))
        self.clicked.connect(self.flip)

    def show_state(self, state: TileState) -> None:
        if state != self.state:
            self.state = state
            self.setAccessibleDescription(state.word + ", proposed" * state.proposed)
            self.update()

    def picture(self) -> QPixmap | None:
        drawn = self._is_expression or self.name in DRAWN_AUS
        height = round(_PICTURE_HEIGHT * self.devicePixelRatio())
        return _picture(self.name, height) if drawn else None

    def flip(self) -> None:
        self.chosen.emit(not self.state.present, None)

    def grade_box(self, intensity: int) -> QRect:
        width = min((self.width() - 2 * _PAD - 20) // MAX_INTENSITY, 15)
        left = self.width() - _PAD - width * (MAX_INTENSITY + 1 - intensity)
        return QRect(left, self.height() - _FOOT - 3, width, _FOOT)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        graded = self._graded and self.state.present and self.isDown()
        for intensity in range(1, MAX_INTENSITY + 1) if graded else ():
            if self.grade_box(intensity).contains(event.position().toPoint()):
                self.setDown(False)
                self.chosen.emit(True, intensity)
        super().mouseReleaseEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if self._is_expression:
            return
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        answers = [("Present", True, None), ("Absent", False, None), ("Unknown", None, None)]
        grades = [(text, True, level) for level, text in enumerate(_GRADES, 1) if self._graded]
        for text, present, level in (*answers, *grades):
            menu.addAction(text, partial(self.chosen.emit, present, level))
        menu.popup(event.globalPos())

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, state = current_theme(), self.state
        solid = bool(state.present) and not state.proposed
        ink = "white" if solid else theme.text if state.present else theme.muted
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setOpacity(1 if self.isEnabled() else 0.45)
            self._paint_frame(painter, solid)
            font = self.font()
            font.setPixelSize(min(max(self.width() // 9, 9), 12))  # the longest name fits
            painter.setFont(font)
            painter.setPen(QColor(ink))
            inner = self.rect().adjusted(_PAD, _PAD + 1, -_PAD, -3)
            foot = QRect(inner.left() + 2, inner.bottom() - _FOOT, inner.width() - 4, _FOOT)
            if self._is_expression:
                painter.drawText(foot, _CENTRE, "mixed" if state.mixed else plain_name(self.name))
                painter.drawText(inner.adjusted(2, 0, 0, 0), self.key)
                self._paint_picture(painter, inner.adjusted(0, 0, 0, -_FOOT))
                return
            words = QRect(1, foot.top() - 26, self.width() - 2, 27)
            wrap = 0 if is_au(self.name) else Qt.TextFlag.TextWordWrap
            painter.drawText(words, _CENTRE | wrap, self._caption)
            painter.drawText(foot, Qt.AlignmentFlag.AlignVCenter, self.key)
            self._paint_answer(painter, foot, ink)
            self._paint_picture(painter, QRect(inner.topLeft(), QPoint(inner.right(), words.top())))

    def _paint_frame(self, painter: QPainter, solid: bool) -> None:
        theme, state = current_theme(), self.state
        answered = state.present is False and not self._is_expression
        fill, pen = theme.card, QPen(QColor(theme.line), 1)
        if state.mixed:
            fill, pen = theme.warning_tint, QPen(QColor(theme.warning), 1)
        elif state.present:
            fill, pen = theme.button if solid else theme.tint, QPen(QColor(theme.accent), 2)
        elif answered and not state.proposed:
            fill, pen = theme.track, QPen(QColor(theme.faint), 1)
        if state.proposed:
            pen.setStyle(Qt.PenStyle.DashLine)
        if self.hasFocus():
            pen.setColor(QColor(theme.text))
        painter.setPen(pen)
        painter.setBrush(QColor(fill))
        painter.drawRoundedRect(QRectF(self.rect()).adjusted(1, 1, -1, -1), 7, 7)

    def _paint_answer(self, painter: QPainter, foot: QRect, ink: str) -> None:
        if not (self._graded and self.state.present):
            right = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
            painter.drawText(foot, right, self.state.word)
            return
        for intensity in range(1, MAX_INTENSITY + 1):
            reached = intensity <= (self.state.intensity or 0)
            painter.setBrush(QColor(ink) if reached else Qt.BrushStyle.NoBrush)
            painter.drawEllipse(QRectF(self.grade_box(intensity)).center(), 3.5, 3.5)

    def _paint_picture(self, painter: QPainter, box: QRect) -> None:
        if picture := self.picture():
            fitted = QRectF(QPoint(), picture.size().scaled(box.size(), _KEEP_SHAPE))
            fitted.moveCenter(QRectF(box).center())
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.setOpacity(painter.opacity() * (1 if self.state.present else 0.72))
            painter.drawPixmap(fitted.toRect(), picture)


@cache
def _picture(name: str, height: int) -> QPixmap:
    """One for tiles of any size, as drawing them all again would stall the window."""
    if name in PROTOTYPES:
        face, view = Cartoon(PROTOTYPES[name]), WHOLE
    else:
        face = Cartoon({name: 1})
        view = NOSE if name == "AU09" else UPPER if part_of(name) == "eyes" else LOWER
    picture = QPixmap(round(height * view.width() / view.height()), height)
    picture.fill(Qt.GlobalColor.transparent)
    with QPainter(picture) as painter:
        face.paint(painter, QRectF(picture.rect()), view)
    return picture
