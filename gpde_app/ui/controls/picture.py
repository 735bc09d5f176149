"""The picture with its transport: what is being analysed, and where in it we are."""

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QStackedLayout, QWidget

from gpde_app.sources import DEMO
from gpde_app.ui.pages.page import plural
from gpde_app.ui.state.faces import Point
from gpde_app.ui.state.feed import Feed
from gpde_app.ui.state.frame_state import FrameState
from gpde_app.ui.state.outlets import Outlets
from gpde_app.ui.state.pacing import Throttle
from gpde_app.ui.widgets.basics import (
    CENTRED,
    button,
    card,
    check_box,
    column,
    label,
    named,
    on_screen,
    panel,
    row,
    tip,
)
from gpde_app.ui.widgets.marks import MarkedSlider
from gpde_app.ui.widgets.preview import Preview
from gpde_app.ui.widgets.readout import Readout
from gpde_app.ui.widgets.timeline import clock

_LEGIBLE = 250  # milliseconds for which a changing number stands still


class Picture(QWidget):
    video_wanted = Signal()
    source_wanted = Signal(str)

    def __init__(self, feed: Feed, outlets: Outlets) -> None:
        super().__init__()
        self._feed, self._outlets = feed, outlets
        self._measures = Throttle(self._say_measures, _LEGIBLE, self)
        self.mirror = True
        self.preview = Preview()
        self.problem = label(wrap=True)
        self.open_video = button("Open a video…", self.video_wanted.emit)
        self.try_demo = button("Try the demo", lambda: self.source_wanted.emit(DEMO), "primary")
        heading = label("No picture", "title")
        for text in (heading, self.problem):
            text.setAlignment(CENTRED)
        offers = row(None, self.try_demo, self.open_video, None)
        self.trouble = panel(column(None, heading, self.problem, offers, None, spacing=14))
        self.trouble.setContentsMargins(28, 0, 28, 0)
        self._screens = QStackedLayout()
        self._screens.addWidget(self.preview)
        self._screens.addWidget(self.trouble)

        self.hold = button("", lambda: feed.hold(not feed.held), hint="Hold or go on (Space)")
        self.hold.setMinimumWidth(self.fontMetrics().horizontalAdvance("Unfreeze") + 30)
        self.back = button("◂", lambda: self._step(-1), key=",", hint="Previous frame")
        self.forward = button("▸", lambda: self._step(1), key=".", hint="Next frame")
        self.back.setAccessibleName("Previous frame")
        self.forward.setAccessibleName("Next frame")
        self.slider = named(MarkedSlider(), "Position")
        self.slider.actionTriggered.connect(lambda _: self.scrub(self.slider.sliderPosition()))
        self.position = Readout("Position", right=True)
        self.position.setFixedWidth(self.fontMetrics().horizontalAdvance("00:00 · frame 00000"))
        self.scrubber = panel(row(self.slider, self.position, spacing=6))
        self.pose = Readout("Head pose")
        self.rate = Readout("Frames a second", right=True)
        self.rate.setFixedWidth(self.fontMetrics().horizontalAdvance("000 frames/s"))
        self.crowd = Readout("Faces in view", "accent")
        self.everyone = check_box("Follow all")
        self.everyone.setToolTip(
            tip("Give each face an id, and record them all. A video starts again.")
        )
        self.everyone.clicked.connect(feed.follow_everyone)
        self.several = panel(row(self.crowd, self.everyone))
        self.several.hide()
        buttons = row(self.hold, self.back, self.forward, spacing=4)
        below = column(self.several, self.scrubber, row(buttons, self.pose, self.rate), spacing=2)
        self.preview.clicked.connect(self._choose_face)
        feed.leaving.connect(self.several.hide)
        self.setLayout(column(card(self._screens, below, margin=10)))
        feed.changed.connect(self.refresh)
        outlets.changed.connect(self.refresh)
        feed.shown.connect(self.draw)

    def scrub(self, number: int) -> None:
        if self.scrubber.isEnabled():
            self._feed.hold(True)
            self._feed.seek(number)

    def refresh(self) -> None:
        feed, file = self._feed, self._feed.file
        self.problem.setText(feed.problem)
        for offer in (self.try_demo, self.open_video):
            offer.setVisible(not feed.unusable)
        self._screens.setCurrentWidget(self.trouble if feed.problem else self.preview)
        self.hold.setText((("Freeze", "Unfreeze"), ("Pause", "Play"))[bool(file)][feed.held])
        self.hold.setEnabled(feed.source is not None and not feed.problem)
        self.hold.setVisible(not feed.is_photo)
        for control in (self.scrubber, self.back, self.forward):
            control.setVisible(bool(file) and not feed.is_photo)
            control.setEnabled(not self._outlets.recorder)  # a recording has no jumps
        self.rate.setVisible(not file)
        self.slider.setRange(1, max(file.frame_count, 1) if file else 1)
        self.preview.mirrored = self.mirror and feed.is_camera
        self.everyone.setChecked(feed.choice.everyone)
        self.everyone.setVisible(not feed.replay)
        self.everyone.setEnabled(not self._outlets.recorder)
        self.draw()

    def showEvent(self, event: QShowEvent) -> None:
        self.draw()

    def draw(self) -> None:
        if not on_screen(self):
            return
        moment = self._feed.moment
        if moment is None:
            self.preview.show_frame(None, None, "Starting…")
            for readout in (self.position, self.pose, self.rate):
                readout.say("")
            return
        frame, face = moment.result.frame, moment.result.face
        self.preview.show_frame(frame, face.landmarks if face else None, self._caption(moment))
        self._draw_faces(moment)
        if self._feed.file:
            self.position.say(f"{clock(frame.timestamp)} · frame {frame.number}")
            if not self.slider.isSliderDown():
                self.slider.setValue(frame.number)
        self._measures.request(urgent=self._feed.held or not moment.cells)

    def _say_measures(self) -> None:
        feed = self._feed
        pose, rate = feed.moment and feed.moment.pose, 0 if feed.held else feed.rate
        self.pose.say("Nod {:z.0f}°   Turn {:z.0f}°   Tilt {:z.0f}°".format(*pose) if pose else "")
        self.rate.say(f"{rate:.0f} frames/s" if rate else "")

    def _draw_faces(self, moment: FrameState) -> None:
        """Once there, the line about faces stays: the picture must not jump as people pass."""
        count = moment.face_count
        self.preview.faces, self.preview.bystanders = moment.faces, moment.bystanders
        self.preview.chosen_id = int(moment.number("face_id", -1))
        if count > 1 or moment.faces:
            self.several.show()
        if self._can_choose():
            self.crowd.say(f"{plural(count, 'face')}: click the one to read", "accent")
        else:
            self.crowd.say(f"{plural(count, 'face')} in view", "muted")

    def _can_choose(self) -> bool:
        feed, moment = self._feed, self._feed.moment
        if not moment or (feed.file and feed.held and self._outlets.recorder):
            return False
        others = moment.face_count > bool(moment.cells)
        return others and bool(moment.faces or not feed.replay)

    def _choose_face(self, point: Point) -> None:
        moment = self._feed.moment
        if self._can_choose() or (moment and not moment.cells and self._feed.choice.place):
            self._feed.choose_face(point)

    def _caption(self, moment: FrameState) -> str:
        feed = self._feed
        if feed.replay and not feed.replay.recording.video:
            return "Recorded without video"
        if not moment.probabilities:
            chosen = feed.choice.place or moment.faces
            return "The chosen face is not in view" if chosen else "No face in view"
        if feed.held and not feed.file:
            return "Frozen"
        return ", ".join(name for name in moment.gestures if moment.probabilities[name] >= 0.5)

    def _step(self, frames: int) -> None:
        if self._feed.moment:
            self.scrub(self._feed.moment.result.frame.number + frames)
