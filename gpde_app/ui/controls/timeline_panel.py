"""The small timeline under the picture, with the choice of what it shows."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QComboBox, QWidget

from gpde_app.core.outputs import EXPRESSIONS, au_name
from gpde_app.ui.state.feed import Feed
from gpde_app.ui.state.history import SPAN
from gpde_app.ui.state.lanes import Lanes
from gpde_app.ui.state.overview import Overview
from gpde_app.ui.state.profile_controller import ProfileController
from gpde_app.ui.widgets.basics import card, column, label, named, on_screen, row
from gpde_app.ui.widgets.legend import Legend
from gpde_app.ui.widgets.timeline import Timeline

_SCROLL_EVERY = 0.12  # seconds, in which the lanes move by about two pixels


class TimelinePanel(QWidget):
    """Scrolls through a camera's last seconds; of a file it shows the whole, to be scrubbed."""

    frame_wanted = Signal(int)

    def __init__(self, feed: Feed, personal: ProfileController, overview: Overview) -> None:
        super().__init__()
        self._feed, self._personal, self._overview = feed, personal, overview
        self.timeline = Timeline("Timeline")
        self.choice = named(QComboBox(maxVisibleItems=24), "What the timeline shows")
        self.choice.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.choice.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self._choices: dict[str, tuple[str, ...]] = {}
        legend = Legend({"In doubt": "doubt"})
        heading = row(label("Timeline", "heading"), legend, self.choice, spacing=14)
        self.setLayout(column(card(heading, self.timeline, spacing=6, margin=10)))
        self.choice.currentIndexChanged.connect(self.refresh)
        self.timeline.scrubbed.connect(lambda time: self.frame_wanted.emit(overview.frame_at(time)))
        for signal in (feed.changed, personal.fitted, overview.changed):
            signal.connect(self.refresh)
        feed.shown.connect(self.draw)

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def refresh(self) -> None:
        if not self.isVisible():
            return
        overview, timeline = self._overview, self.timeline
        overview.update()
        self._list_outputs()
        waiting = "Reading the whole file…" if overview.available else "It starts with the picture."
        timeline.placeholder = "A photo has no timeline." if self._feed.is_photo else waiting
        timeline.scrolling, timeline.markers = not overview.available, overview.markers
        self._show(overview.digest.lanes if overview.digest else None)
        timeline.cover(*overview.extent)
        self.draw()

    def draw(self) -> None:
        if not on_screen(self):
            return
        trail, moment, timeline = self._feed.trail, self._feed.moment, self.timeline
        playing = moment and not timeline.scrolling
        timeline.move_playhead(moment.result.frame.timestamp if moment and playing else None)
        if not (timeline.scrolling and len(trail)) or self._feed.is_photo:
            return
        if not (timeline.data and 0 <= trail.now - timeline.view[1] < _SCROLL_EVERY):
            timeline.markers = trail.markers
            self._show(Lanes.of(trail.table, self._chosen))
            timeline.cover(trail.now - SPAN, trail.now)

    @property
    def _chosen(self) -> tuple[str, ...]:
        return self._choices.get(self.choice.currentText(), ())

    def _show(self, data: Lanes | None) -> None:
        lanes = enumerate(data.lanes if data else ())
        self.timeline.show_lanes(data, [i for i, lane in lanes if lane.name in self._chosen])

    def _list_outputs(self) -> None:
        replay, taught = self._feed.replay, self._personal.profile.gestures
        gestures = replay.recording.table.gestures if replay else [each.name for each in taught]
        choices: dict[str, tuple[str, ...]] = {"Expressions": EXPRESSIONS}
        choices |= {"Gestures": tuple(gestures)} if gestures else {}
        choices |= {f"{au}  {au_name(au)}": (au,) for au in self._feed.aus}
        if choices != self._choices:
            self._choices, chosen = choices, self.choice.currentText()
            self.choice.blockSignals(True)
            self.choice.clear()
            self.choice.addItems(list(choices))
            self.choice.setCurrentText(chosen)
            self.choice.blockSignals(False)
