"""The report at the end of a calibration: what was gained, and what to do next."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QBoxLayout, QStackedWidget, QWidget

from gpde_app.calibration.report import (
    MAX_STEPS,
    Step,
    greatest_gains,
    left_out_score,
    next_steps,
)
from gpde_app.core.profile import Profile
from gpde_app.ui.pages.page import Page, plural
from gpde_app.ui.state.feed import Feed
from gpde_app.ui.state.profile_controller import ProfileController
from gpde_app.ui.state.worker import IMPORTING, Worker
from gpde_app.ui.widgets.basics import button, card, column, label, panel, progress_bar, row
from gpde_app.ui.widgets.report import Gains, ReliabilityTable

if TYPE_CHECKING:
    from gpde_app.calibration.reliability import Reliability
    from gpde_app.model.bank import Bank

_METHOD = (
    "Each pose was left out in turn, and read by a model that had not seen it. "
    "What you showed only once is learnt, but cannot be tested that way."
)


class StepRow(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.step: Step | None = None
        self.heading, self.reason = label(role="heading"), label(role="muted", wrap=True)
        self.begin = button("Start")
        layout = row(column(self.heading, self.reason, spacing=1), self.begin, spacing=16)
        layout.setStretch(0, 1)
        self.setLayout(layout)

    def show_step(self, step: Step | None) -> None:
        self.step = step
        self.setVisible(step is not None)
        if step:
            self.heading.setText(step.title)
            self.reason.setText(step.reason)
            self.begin.setAccessibleName(step.title)


class Verdict(Page):
    title = "Calibration report"
    prompts_wanted = Signal(object)

    def __init__(self, feed: Feed, personal: ProfileController, exits: QBoxLayout) -> None:
        super().__init__(feed, personal)
        self._worker = Worker("reliability", self, gives_way=True)
        self._worker.failed.connect(self._fail)
        self._assessed: Profile | None = None
        self.summary = label(role="display")
        self.details = button("Details", self._turn)
        self.details.setCheckable(True)
        self.gains, self.table = Gains(), ReliabilityTable()
        self.score, self.next = label(wrap=True), label("What to do next", "title")
        self.waiting = progress_bar("Testing")
        self.waiting.setMaximum(0)
        self.steps = [StepRow() for _ in range(MAX_STEPS)]
        for each in self.steps:
            each.begin.clicked.connect(partial(self._take, each))
        caption = label("Your own frames, as the app read them before and reads them now.", "muted")
        overview = column(
            caption, self.gains, self.score, self.waiting, self.next, *self.steps, spacing=12
        )
        self._screens = QStackedWidget()
        self._screens.addWidget(panel(overview))
        self._screens.addWidget(panel(column(label(_METHOD, "muted", wrap=True), self.table)))
        heading = row(self.summary, None, self.details)
        self.setLayout(column(card(heading, self._screens, exits, spacing=14, margin=18)))

    def refresh(self) -> None:
        profile, generic, model = self.personal.profile, self.personal.generic, self.personal.model
        self.summary.setText(f"Learnt from {plural(len(profile.samples), 'frame')} of you")
        if profile is self._assessed:
            return
        self._worker.forget()
        self._show_records([])
        self.gains.show_gains([])
        if generic and model and not self.personal.fitting:
            self._assessed = profile
            self._worker.run(partial(greatest_gains, generic, model), self.gains.show_gains)
            self._worker.run(partial(_assess, generic.bank, profile), self._show_records)
        else:
            self._assessed = None

    def draw(self) -> None:
        for each in self.steps:
            each.begin.setEnabled(self.feed.can_guide and not self.feed.file)

    def finish(self) -> None:
        self._worker.forget()
        self._worker.close()

    def _show_records(self, records: list[Reliability]) -> None:
        """With none, it is still waiting for them."""
        steps = next_steps(self.personal.profile, records) if records else []
        self.score.setText(left_out_score(records) if records else "Testing what it has learnt…")
        self.table.show_records(records)
        self.waiting.setVisible(not records)
        self.next.setVisible(bool(steps))
        for index, each in enumerate(self.steps):
            each.show_step(steps[index] if index < len(steps) else None)

    def _fail(self, why: str) -> None:
        self.waiting.hide()
        self.score.setText(why)

    def _turn(self) -> None:
        self._screens.setCurrentIndex(self.details.isChecked())

    def _take(self, chosen: StepRow) -> None:
        if chosen.step:
            self.prompts_wanted.emit(chosen.step.prompts)


def _assess(bank: Bank, profile: Profile) -> list[Reliability]:
    with IMPORTING:
        from gpde_app.calibration.reliability import assess
    return assess(bank, profile)
