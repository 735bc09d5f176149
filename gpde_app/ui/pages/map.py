"""The expression map, and labels for a turned head from one labelled facing the camera."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Signal
from PySide6.QtGui import QHideEvent

from gpde_app.arrays import Floats
from gpde_app.core.face import Face
from gpde_app.core.profile import Profile, Sample
from gpde_app.core.prompts import PROMPTS, Kind
from gpde_app.ui.pages.page import Page
from gpde_app.ui.state.feed import Feed
from gpde_app.ui.state.frame_state import FrameState
from gpde_app.ui.state.profile_controller import ProfileController
from gpde_app.ui.state.worker import IMPORTING, Worker
from gpde_app.ui.widgets.basics import button, card, column, label, progress_bar, row
from gpde_app.ui.widgets.scatter import Scatter

if TYPE_CHECKING:
    from gpde_app.calibration.views.expression_map import ExpressionMap
    from gpde_app.model.bank import Bank

READY_SECONDS, TURN_SECONDS = 3.0, 6.0
_OFFER = (
    "Label once, cover every angle: hold an expression that you have calibrated, and turn your "
    "head. The app proposes labels for the turned frames."
)


class MapPage(Page):
    title = "Map"
    frame_chosen = Signal(str)
    proposed = Signal(object)  # samples

    def __init__(self, feed: Feed, personal: ProfileController) -> None:
        super().__init__(feed, personal)
        self.chart: ExpressionMap | None = None
        self._charted: Profile | None = None
        self._faces: list[Face | None] | None = None  # of the turn that is being captured
        self._began: float | None = None
        self._worker, self._placer = Worker("map", self, gives_way=True), Worker("place", self)
        self._worker.failed.connect(self.warned)
        self._worker.idle.connect(self.draw)
        self.scatter = Scatter()
        self.scatter.clicked.connect(self.frame_chosen)
        self.instruction = label(_OFFER, wrap=True)
        self.turn = button("Cover more angles", self._toggle_turn, "primary")
        self.progress = progress_bar("Progress of the turn")
        legend = (
            "The red ring is your face now, large marks are your frames, and faint dots are other "
            "people's. A mark that strays to another expression is confused with it: click it to "
            "relabel it."
        )
        chart = card(label("Expression map", "heading"), label(legend, "muted", True), self.scatter)
        offer = row(self.instruction, self.turn, spacing=16)
        offer.setStretch(0, 1)
        layout = column(spacing=10)
        layout.addWidget(chart, 1)
        layout.addWidget(card(offer, self.progress))
        self.setLayout(layout)
        feed.arrived.connect(self._capture)
        for signal in (feed.leaving, feed.ended, personal.switched):
            signal.connect(self._end_turn)
        self._end_turn()

    def refresh(self) -> None:
        profile, generic = self.personal.profile, self.personal.generic
        if generic and profile is not self._charted:
            self._charted = profile
            job = partial(_chart, generic.bank, profile)
            self._worker.run(partial(self._worker.giving_way, job), self._show_chart)

    def draw(self) -> None:
        face = self.feed.moment.result.face if self.feed.moment else None
        ready = face is not None and self.feed.can_guide and not self._worker.busy
        self.turn.setEnabled(ready or self._faces is not None)
        if not (face and self.chart):
            self._placer.forget()
            self.scatter.show_live(None)
        elif self.feed.held or not self._placer.busy:
            self._placer.run(partial(self.chart.place, face), self.scatter.show_live)

    def hideEvent(self, event: QHideEvent) -> None:
        self._end_turn()

    def finish(self) -> None:
        for worker in (self._worker, self._placer):
            worker.forget()
            worker.close()

    def _show_chart(self, made: tuple[ExpressionMap, Floats]) -> None:
        self.chart = made[0]
        self.scatter.show_map(*made)

    def _toggle_turn(self) -> None:
        if self._faces is not None:
            self._end_turn()
            return
        self._faces, self._began = [], None
        self.feed.hold(False)
        self.feed.act(next(prompt for prompt in PROMPTS if prompt.kind is Kind.TURN))
        self.personal.teaching = True
        self.turn.setText("Cancel")
        self.progress.show()

    def _capture(self, moment: FrameState) -> None:
        generic, now = self.personal.generic, moment.result.frame.timestamp
        if self._faces is None or generic is None:
            return
        self._began = now if self._began is None else self._began
        turning = now - self._began - READY_SECONDS
        self.progress.setValue(round(100 * min(max(turning / TURN_SECONDS, 0), 1)))
        if turning < 0:
            self.instruction.setText(
                f"Face the camera, make one expression and hold it.\nTurn in {int(-turning) + 1}…"
            )
            return
        self.instruction.setText("Keep the expression.\nTurn your head slowly left and right.")
        self._faces.append(moment.result.face)
        if turning >= TURN_SECONDS:
            job = partial(_propose, generic.bank, self.personal.profile, self._faces)
            self._worker.run(job, self.proposed.emit)
            self._end_turn()

    def _end_turn(self) -> None:
        if self._faces is not None:
            self.feed.act(None)
            self.personal.teaching = False
        self._faces = None
        self.instruction.setText(_OFFER)
        self.turn.setText("Cover more angles")
        self.progress.hide()


def _chart(bank: Bank, profile: Profile) -> tuple[ExpressionMap, Floats]:
    with IMPORTING:
        from gpde_app.calibration.views import expression_map
    return expression_map.ExpressionMap(bank, profile), expression_map.ANCHORS


def _propose(bank: Bank, profile: Profile, faces: list[Face | None]) -> list[Sample]:
    with IMPORTING:
        from gpde_app.calibration.views.proposals import propose_labels
    return propose_labels(bank, profile, faces)
