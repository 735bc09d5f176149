"""Calibration from the welcome to the verdict."""

from collections.abc import Iterator, Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedLayout, QWidget

from gpde_app.calibration.quality import check_quality
from gpde_app.core.prompts import PROMPTS, QUICK_START, Prompt, missing_prompts, optional_prompts
from gpde_app.storage.store import WHAT_IS_STORED
from gpde_app.ui.pages.guiding import Guiding
from gpde_app.ui.pages.page import Page, plural
from gpde_app.ui.pages.verdict import Verdict
from gpde_app.ui.state.feed import Feed
from gpde_app.ui.state.profile_controller import ProfileController
from gpde_app.ui.widgets.basics import button, card, label, panel, row
from gpde_app.ui.widgets.movement import Movement
from gpde_app.ui.widgets.readout import Readout

_EXAMPLES = ("happiness", "surprise", "frown")
_BY_PROMPTS = (
    f"Every face moves in its own way. Copy {len(PROMPTS)} faces, and the app learns yours. It "
    "takes a minute and a half, and you need not touch anything. Skip any that you cannot make. "
    "In a hurry? The quick start learns just your resting face, in five seconds."
)
_BY_LABELS = (
    "Someone in a video or a photo cannot follow prompts. Label some of their frames instead: "
    "the app proposes each label, and you accept or correct it. To copy faces yourself, "
    "choose a camera."
)


class CalibratePage(Page):
    title = "Calibrate"
    live_wanted = Signal()
    review_wanted = Signal()
    labelling_wanted = Signal()  # a file cannot follow prompts
    gesture_taught = Signal()

    def __init__(self, feed: Feed, personal: ProfileController) -> None:
        super().__init__(feed, personal)
        self._for_gesture = False
        self._prompts: Sequence[Prompt] = ()
        self._frames_before = personal.profile.samples
        self.guiding = Guiding(feed, personal)
        self.guiding.ended.connect(self._after_guiding)
        self.go_live = button("See it live", self.live_wanted.emit, "primary")
        self.review = button("Review frames", self.review_wanted.emit)
        self.again = button("Calibrate again", self._show_welcome)
        self.verdict = Verdict(feed, personal, row(self.go_live, None, self.review, self.again))
        self.verdict.prompts_wanted.connect(self.start)
        self.guiding.warned.connect(self.warned)
        self.welcome = self._make_welcome()
        self.screens = QStackedLayout(self)
        for screen in (self.welcome, self.guiding, self.verdict):
            self.screens.addWidget(screen)

    def start(self, prompts: Sequence[Prompt], gesture: bool = False) -> None:
        if self.feed.file and not gesture:
            self.labelling_wanted.emit()
            return
        self._for_gesture, self._prompts = gesture, prompts
        self._frames_before = self.personal.profile.samples
        self.guiding.start(prompts)
        self.screens.setCurrentWidget(self.guiding)

    def quick_start(self) -> None:
        self.start(QUICK_START)

    def prepare(self) -> Iterator[object]:
        yield from map(QWidget.grab, (self.guiding, self.verdict))

    def refresh(self) -> None:
        profile, file = self.personal.profile, self.feed.file is not None
        left = len(missing_prompts(profile))
        begun = left < len(PROMPTS)
        self.explanation.setText(_BY_LABELS if file else _BY_PROMPTS)
        self.to_label.setVisible(file)
        self.guided.setVisible(not file)
        self.quality.setVisible(not file)
        self.begin.setText(f"Continue: {plural(left, 'pose')} left" if begun and left else "Start")
        self.anew.setVisible(begun and left > 0)
        self.optional.setVisible(begun and bool(self._optional))
        self.check.setVisible(bool(profile.samples))
        if self.verdict.isVisible() and not profile.samples:
            self._show_welcome()

    def draw(self) -> None:
        if not self.welcome.isVisible():
            return
        moment, usable = self.feed.moment, self.feed.can_guide
        self.guided.setEnabled(usable)
        if not (moment and usable):
            self.quality.say("Calibration needs a camera or the demo.", "warning")
        elif fault := check_quality(moment.result.face):
            self.quality.say(fault.value, "warning")
        else:
            self.quality.say("✓ Light, distance and angle are good.", "accent")

    def finish(self) -> None:
        self.verdict.finish()

    @property
    def _optional(self) -> tuple[Prompt, ...]:
        return optional_prompts(self.personal.aus)

    def _make_welcome(self) -> QWidget:
        examples = {prompt: Movement() for prompt in _EXAMPLES}
        for prompt in (prompt for prompt in PROMPTS if prompt.key in examples):
            examples[prompt.key].show_prompt(prompt)
        self.explanation = label(wrap=True)
        self.quality = Readout("Picture quality", size=15)
        self.begin = button(
            "Start",
            lambda: self.start(missing_prompts(self.personal.profile) or PROMPTS),
            "primary",
        )
        self.quick = button("Quick start", self.quick_start, hint="Five seconds of rest")
        self.anew = button("Do every pose", lambda: self.start(PROMPTS))
        self.optional = button(
            "More lip poses", lambda: self.start(self._optional), hint="Teach the rarer movements"
        )
        self.guided = panel(row(self.begin, self.quick, self.anew, self.optional))
        self.to_label = button("Label frames", self.labelling_wanted.emit, "primary")
        self.check = button("See the report", self._show_verdict)
        for sometimes in (self.anew, self.optional, self.to_label, self.check):
            sometimes.hide()  # or all of them together would set the window's least width
        return card(
            label("Teach the app your face", "display"),
            self.explanation,
            row(*examples.values(), spacing=20),
            self.quality,
            row(self.guided, self.to_label, None, self.check),
            label(WHAT_IS_STORED, "muted", wrap=True),
            spacing=16,
            margin=22,
        )

    def _after_guiding(self, finished: bool) -> None:
        learnt = finished and bool({*self.personal.profile.samples} - {*self._frames_before})
        quick = self._prompts is QUICK_START
        if learnt and not (self._for_gesture or quick):
            self._show_verdict()
        else:
            self._show_welcome()
        if self._for_gesture and self.isVisible():
            self.gesture_taught.emit()
        elif learnt and quick:
            self.told.emit("The app has learnt your resting face.")
            self.live_wanted.emit()

    def _show_welcome(self) -> None:
        self.screens.setCurrentWidget(self.welcome)
        self._on_change()

    def _show_verdict(self) -> None:
        self.screens.setCurrentWidget(self.verdict)
