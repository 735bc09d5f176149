"""Lanes of episodes over time."""

import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from PySide6.QtCore import QEvent, QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QHelpEvent,
    QImage,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QPixmap,
    QWheelEvent,
)
from PySide6.QtWidgets import QSizePolicy, QToolTip, QWidget

from gpde_app.tables.markers import Marker
from gpde_app.tables.results import DOUBTS
from gpde_app.ui.state.lanes import TOP, Lane, Lanes
from gpde_app.ui.theme import EXPRESSION_COLOURS, Theme, blend, current_theme
from gpde_app.ui.widgets.basics import CENTRED, LEFT, RIGHT, tip

_TALLEST_LANE = 34
_SHORTEST_VIEW = 0.5  # seconds
_GAP = 2.0  # seconds without a frame, after which the last one no longer counts
_STEPS = (0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600)  # seconds
_BLANK, _SEEN, _DOUBT, _WEAK, _EPISODE, _STRONG = range(6)  # the colours of a lane's pixels


def clock(seconds: float) -> str:
    minutes, rest = divmod(int(seconds), 60)
    return f"{minutes}:{rest:02}"


class Timeline(QWidget):
    """A lane is tinted through each episode, and filled as high as the output is strong."""

    scrubbed = Signal(float)  # the time under the pressed mouse
    view_changed = Signal()

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.data: Lanes | None = None
        self.shown: list[int] = []  # indices into the data's lanes
        self.notes: Sequence[str] = ()  # at the right of each shown lane; one without is dimmed
        self.notes_heading = ""
        self.placeholder = ""  # in place of lanes
        self.markers: Sequence[Marker] = ()
        self.extent = self.view = (0.0, 1.0)  # in seconds
        self.scrolling = False  # the right edge is now, and times count back from it
        self.playhead: float | None = None
        self._margins = 0, 0
        self._picture: tuple[object, QPixmap] | None = None

    @property
    def lanes(self) -> list[Lane]:
        return [self.data.lanes[index] for index in self.shown] if self.data else []

    @property
    def plot(self) -> QRect:
        """Where the lanes are."""
        line, (left, right) = self.fontMetrics().height(), self._margins
        top = line + 2 if self.markers or self.notes else 0
        room, count = self.height() - top - line - 4, max(len(self.shown), 1)
        height = room if count == 1 else min(room, _TALLEST_LANE * count)
        return QRect(left, top, max(self.width() - left - right, 1), max(height, 1))

    def minimumSizeHint(self) -> QSize:
        return QSize(240, 8 * self.fontMetrics().height())

    def show_lanes(
        self, data: Lanes | None, shown: Sequence[int], notes: Sequence[str] = ()
    ) -> None:
        self.data, self.shown, self.notes = data, list(shown), notes
        width = self.fontMetrics().horizontalAdvance
        titles = max((width(_title(lane)) for lane in self.lanes), default=0)
        beside = max(map(width, (*notes, self.notes_heading))) + 12 if notes else 0
        self._margins = min(titles, width("m") * 13) + 10, beside
        self._redraw()

    def cover(self, start: float, end: float) -> None:
        """A view that was zoomed in stays, if it still fits."""
        zoomed = self.view != self.extent and start <= self.view[0] and self.view[1] <= end
        self.extent = start, end
        self.look_at(*(self.view if zoomed and not self.scrolling else self.extent))

    def look_at(self, start: float, end: float) -> None:
        first, last = self.extent
        length = max(end - start, _SHORTEST_VIEW)
        start = min(max(start, first), last - length)
        view = self.extent if length >= last - first else (start, start + length)
        if view != self.view:
            self.view = view
            self._redraw()
            self.view_changed.emit()

    def zoom(self, factor: float, about: float | None = None) -> None:
        """About the playhead by default, or the middle if that is out of view."""
        start, end = self.view
        about = self.playhead if about is None else about
        about = about if about is not None and start <= about <= end else (start + end) / 2
        factor = min(factor, (end - start) / _SHORTEST_VIEW)
        self.look_at(about + (start - about) / factor, about + (end - about) / factor)

    def move_playhead(self, time: float | None) -> None:
        """A zoomed view turns the page when the playhead leaves it."""
        before, self.playhead = self.playhead, time
        start, end = self.view
        followed = before is not None and start <= before <= end
        if followed and time is not None and not start <= time <= end:
            self.look_at(time, time + end - start)
        for each in (before, time):
            if each is not None:
                self.update(round(self.x_of(each)) - 2, 0, 4, self.height())

    def x_of(self, time: float) -> float:
        (start, end), plot = self.view, self.plot
        return plot.x() + (time - start) / (end - start) * plot.width()

    def time_at(self, x: float) -> float:
        (start, end), plot = self.view, self.plot
        return start + min(max((x - plot.x()) / plot.width(), 0), 1) * (end - start)

    def describe(self, x: float) -> str:
        """What there is at a place on the time axis."""
        time, data = self.time_at(x), self.data
        lines = [] if self.scrolling else [_precise_clock(time)]
        lines += [m.text for m in self.markers if abs(self.x_of(m.timestamp) - x) < 6]
        if data and (row := data.row_at(time)) is not None:
            codes = zip(data.lanes, data.codes[:, row], strict=True)
            lines += [_title(lane) for lane, code in codes if code > TOP]
            lines += [f"In doubt: {DOUBTS[data.doubts[row]]}"] * bool(data.doubts[row])
            lines += ["No face"] * (not data.seen[row])
        return "\n".join(lines)

    def marker_labels(self) -> list[tuple[QRectF, str]]:
        """Each is cut short where the next marker begins."""
        (start, end), metrics = self.view, self.fontMetrics()
        marks = sorted((self.x_of(t), text) for t, text in self.markers if start <= t <= end)
        boxes = [
            (QRectF(x + 4, 0, max(following - x - 6, 0), metrics.height()), text)
            for (x, text), (following, _) in pairwise([*marks, (self.plot.right(), "")])
        ]
        elide = Qt.TextElideMode.ElideRight
        return [(box, metrics.elidedText(text, elide, int(box.width()))) for box, text in boxes]

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and self.plot.x() <= event.x() <= self.plot.right():
            text = self.describe(event.x())
            QToolTip.showText(event.globalPos(), text and tip(text), self)
            return True
        return super().event(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.plot.x() <= event.position().x():
            self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons() & Qt.MouseButton.LeftButton and not self.scrolling:
            self.scrubbed.emit(self.time_at(event.position().x()))

    def wheelEvent(self, event: QWheelEvent) -> None:
        if self.scrolling:
            return
        (start, end), turn = self.view, event.angleDelta()
        if abs(turn.x()) > abs(turn.y()):
            shift = -turn.x() / 1200 * (end - start)
            self.look_at(start + shift, end + shift)
        else:
            self.zoom(1.3 ** (turn.y() / 120), self.time_at(event.position().x()))

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, ratio = current_theme(), self.devicePixelRatio()
        looks = (self.size(), theme, ratio)
        if not self._picture or self._picture[0] != looks:
            self._picture = looks, self._draw(theme, ratio)
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, self._picture[1])
            if (
                self.shown
                and self.playhead is not None
                and self.view[0] <= self.playhead <= self.view[1]
            ):
                x, plot = round(self.x_of(self.playhead)), self.plot
                painter.fillRect(x - 1, plot.y(), 2, plot.height(), theme.text)

    def _redraw(self) -> None:
        self._picture = None
        self.update()

    def _draw(self, theme: Theme, ratio: float) -> QPixmap:
        picture, plot = QPixmap(self.size() * ratio), self.plot
        picture.setDevicePixelRatio(ratio)
        picture.fill(theme.card)
        with QPainter(picture) as painter:
            painter.setFont(self.font())
            if not (self.data and self.shown):
                painter.setPen(theme.muted)
                painter.drawText(self.rect(), CENTRED, self.placeholder)
                return picture
            self._draw_axis(painter, theme)
            self._draw_lanes(painter, self.data, theme, ratio)
            painter.setFont(self.font())
            for box, text in self.marker_labels():
                painter.setPen(QPen(QColor(theme.muted), 1, Qt.PenStyle.DashLine))
                painter.drawLine(round(box.x()) - 4, 2, round(box.x()) - 4, plot.bottom())
                painter.setPen(theme.text)
                painter.drawText(box, LEFT, text)
        return picture

    def _draw_lanes(self, painter: QPainter, data: Lanes, theme: Theme, ratio: float) -> None:
        plot, font = self.plot, self.font()
        pitch = plot.height() / len(self.shown)
        codes, ground = _resample(data, self.shown, self.view, round(plot.width() * ratio))
        if self.notes:
            painter.setPen(theme.muted)
            painter.drawText(QRectF(0, 0, self.width(), plot.y()), RIGHT, self.notes_heading)
        if pitch < self.fontMetrics().height() - 2:
            font.setPixelSize(max(int(pitch) - 1, 6))
            painter.setFont(font)
        for index, lane in enumerate(self.lanes):
            top, bottom = (round(plot.y() + edge * pitch) for edge in (index, index + 1))
            colour = EXPRESSION_COLOURS[lane.name] if lane.kind == "expression" else theme.accent
            height = max(bottom - top - 3, 1)
            image = _lane_image(codes[index], ground, round(height * ratio), colour, theme)
            painter.drawImage(QRectF(plot.x(), top + 1, plot.width(), height), image)
            painter.fillRect(plot.x(), top + 1 + height, plot.width(), 1, theme.track)
            line = QRectF(0, top, self.width(), pitch)
            title = painter.fontMetrics().elidedText(
                _title(lane), Qt.TextElideMode.ElideRight, plot.x() - 6
            )
            idle = self.notes and not (self.notes[index] and data.known[self.shown[index]])
            painter.setPen(theme.muted if idle else theme.text)
            painter.drawText(line, LEFT, title)
            painter.setPen(theme.muted)
            painter.drawText(line, RIGHT, self.notes[index] if self.notes else "")

    def _draw_axis(self, painter: QPainter, theme: Theme) -> None:
        (start, end), plot, metrics = self.view, self.plot, self.fontMetrics()
        if self.scrolling:
            ago = round(end - start)
            ticks = [(start, f"{ago} s ago"), ((start + end) / 2, f"{ago // 2} s"), (end, "now")]
        else:
            least = (end - start) * metrics.horizontalAdvance("00:00.0") * 1.5 / plot.width()
            step = next((step for step in _STEPS if step >= least), least)
            counts = range(math.ceil(start / step), math.floor(end / step) + 1)
            ticks = [(n * step, (clock if step >= 1 else _precise_clock)(n * step)) for n in counts]
        painter.setPen(theme.muted)
        for time, text in ticks:
            x, width = self.x_of(time), metrics.horizontalAdvance(text) + 2
            left = min(max(x - width / 2, 0), self.width() - width)
            painter.fillRect(round(x), plot.bottom(), 1, 4, theme.faint)
            painter.drawText(
                QRectF(left, plot.bottom() + 4, width, metrics.height()), CENTRED, text
            )


def _precise_clock(seconds: float) -> str:
    whole, tenths = divmod(round(seconds * 10), 10)
    return f"{clock(whole)}.{tenths}"


def _title(lane: Lane) -> str:
    return f"{lane.name}  {lane.title}" if lane.kind == "au" else lane.title


def _resample(
    data: Lanes, shown: Sequence[int], view: tuple[float, float], width: int
) -> tuple[np.ndarray, np.ndarray]:
    """Per column of pixels: the highest code (lanes, width), and the ground's colour (width,).

    The highest, so that no episode is too short to be seen.
    """
    times = np.linspace(*view, width + 1)
    rows = (np.searchsorted(data.edges, times, "right") - 1).clip(0, len(data.frames) - 1)
    part, starts = slice(rows[0], rows[-1] + 1), rows[:-1] - rows[0]
    counts = np.maximum(np.diff(rows), 1)
    seen = np.add.reduceat(data.seen[part], starts, dtype=int) * 2 >= counts
    doubt = np.add.reduceat(data.doubts[part] > 0, starts, dtype=int) * 2 >= counts
    ends = np.minimum(data.edges[rows[:-1]] + _GAP + times[1] - times[0], data.edges[-1])
    covered = (times[1:] > data.edges[0]) & (times[:-1] < ends)
    codes = np.maximum.reduceat(data.codes[shown, part], starts, axis=1)
    return codes * covered, np.select([~(covered & seen), doubt], [_BLANK, _DOUBT], _SEEN)


def _lane_image(
    codes: np.ndarray, ground: np.ndarray, height: int, colour: str, theme: Theme
) -> QImage:
    present = codes > TOP
    filled = (codes & TOP) > ((np.arange(height, 0, -1) - 0.5) * TOP / height)[:, None]
    above = np.where(present & (ground != _DOUBT), _EPISODE, ground).astype(np.uint8)
    pixels = np.where(filled, np.where(present, _STRONG, _WEAK).astype(np.uint8), above)
    image = QImage(pixels.data, len(codes), height, len(codes), QImage.Format.Format_Indexed8)
    ground_colour, tint = blend(theme.card, theme.track, 0.7), blend(theme.card, colour, 0.33)
    colours = (theme.card, ground_colour, theme.doubt, theme.line, tint, colour)
    image.setColorTable([QColor(each).rgb() for each in colours])
    return image.convertToFormat(QImage.Format.Format_RGB32)
