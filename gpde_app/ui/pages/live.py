"""What the app reads in the face, and which experts it listens to."""

import math

from PySide6.QtCore import Signal

from gpde_app.core.outputs import EXPRESSIONS, au_name, part_of
from gpde_app.core.prompts import PROMPTS, missing_prompts
from gpde_app.ui.pages.experts import ExpertsPanel, adapting_samples
from gpde_app.ui.pages.page import Page, plural
from gpde_app.ui.state.feed import Feed
from gpde_app.ui.state.frame_state import FrameState
from gpde_app.ui.state.pacing import Throttle
from gpde_app.ui.state.profile_controller import ProfileController
from gpde_app.ui.theme import EXPRESSION_COLOURS
from gpde_app.ui.widgets.bars import BarLabel, Bars, Value
from gpde_app.ui.widgets.basics import button, card, check_box, column, label, row, tip
from gpde_app.ui.widgets.readout import Readout

_ENOUGH_FRAMES = 25  # from which the page stops inviting the user to teach it
_EXPLAIN_EVERY = 90  # milliseconds; nobody could read the figures faster


class LivePage(Page):
    title = "Live"
    calibration_wanted = Signal()
    quick_start_wanted = Signal()
    labelling_wanted = Signal()
    correction_wanted = Signal()

    def __init__(self, feed: Feed, personal: ProfileController) -> None:
        super().__init__(feed, personal)
        self.headline = Readout("Likeliest expression", "text", size=26)
        self.detail = Readout("About this reading")
        rows = [
            BarLabel(name.capitalize(), colour=EXPRESSION_COLOURS[name]) for name in EXPRESSIONS
        ]
        self.expressions = Bars("Expression probabilities", rows)
        self.aus = Bars("Action units")
        self.aus.setToolTip(
            tip(
                "How strong each movement is, from 1 (a trace) to 5 (the most). A percentage is "
                "the probability that it is present. A bar turns blue once it probably is.\n"
                "A grey name is hidden from view, or has yet to be taught."
            )
        )
        self.scale = Readout("What the bars show", right=True)
        self.state = Readout("Doubt and speech", "warning")
        self.compare = check_box("Compare")
        self.compare.setToolTip(tip("A thin bar shows what the app reads without your profile."))
        self.compare.toggled.connect(self._hand_over_models)
        self.anyway = check_box("Use the profile anyway")
        self.anyway.toggled.connect(lambda on: feed.check_owner(not on))
        self.anyway.hide()
        personal.switched.connect(self._withdraw_anyway)
        feed.leaving.connect(lambda: self.anyway.setVisible(self.anyway.isChecked()))
        self.calibrate = button("", self._teach, "primary")
        self.quick_start = button(
            "Quick start", self.quick_start_wanted.emit, hint="Adapt from five seconds of your rest"
        )
        self.wrong = button(
            "That was wrong", self.correction_wanted.emit, key="Ctrl+L", hint="Correct this frame"
        )
        self.experts = ExpertsPanel(feed, personal)
        self._explaining = Throttle(self.experts.draw, _EXPLAIN_EVERY, self)
        self.weights = self.experts.weights
        self.expressions.clicked.connect(lambda row: self.experts.explain_output(EXPRESSIONS[row]))
        self.aus.clicked.connect(lambda row: self.experts.explain_output(self.aus.rows[row].code))
        personal.fitted.connect(self._hand_over_models)

        expression = card(
            label("Expression", "heading"),
            column(self.headline, self.detail, self.state, self.anyway, spacing=2),
            self.expressions,
            row(self.calibrate, self.quick_start, None),
            row(self.wrong, None, self.compare),
        )
        aus = card(row(label("Action units", "heading"), self.scale), self.aus)
        top = row(spacing=10)
        top.addWidget(expression, 9)
        top.addWidget(aus, 11)
        layout = column(spacing=10)
        layout.addLayout(top, 5)
        layout.addWidget(self.experts, 3)
        self.setLayout(layout)

    def refresh(self) -> None:
        profile, file = self.personal.profile, self.feed.file
        frames = len(adapting_samples(profile))
        if file:  # nobody in a video follows prompts
            self.calibrate.setText("Label this face")
            self.calibrate.setVisible(frames < _ENOUGH_FRAMES and not self.feed.replay)
        else:
            self.calibrate.setText("Calibrate to my face")
            unposed = len(missing_prompts(profile)) > len(PROMPTS) / 2
            self.calibrate.setVisible(unposed and frames < _ENOUGH_FRAMES)
        self.quick_start.setVisible(not (frames or file))
        self.compare.setVisible(frames > 0 and not self.feed.replay)
        self.experts.refresh()

    def draw(self) -> None:
        moment = self.feed.moment
        prediction = moment.result.prediction if moment else None
        self.wrong.setEnabled(prediction is not None)
        self.calibrate.setEnabled(moment is not None)
        self.quick_start.setEnabled(prediction is not None)
        if moment and moment.stranger and not self.feed.replay:
            self.anyway.show()
        self._draw_headline(moment)
        self._draw_bars(moment)
        self._explaining.request(urgent=self.feed.held or prediction is None)

    def finish(self) -> None:
        self.experts.finish()

    def _draw_bars(self, moment: FrameState | None) -> None:
        aus = moment.aus if moment else self.feed.aus
        if aus != tuple(bar.code for bar in self.aus.rows):
            self.aus.set_rows([BarLabel(au_name(au), au) for au in aus])
        if not (moment and moment.probabilities):
            self.aus.set_values(())
            self.expressions.set_values(())
            return
        self.scale.say("intensity 0 to 5, or % likely" if moment.intensities else "probability")
        self.aus.set_values([_au_value(moment, au) for au in aus])
        self.expressions.set_values([_expression_value(moment, name) for name in EXPRESSIONS])

    def _draw_headline(self, moment: FrameState | None) -> None:
        if not (moment and moment.probabilities):
            self.headline.say("No face" if moment else "No picture", "muted")
            self.state.say("")
            self.detail.say("")
            return
        if not moment.expression:
            self.headline.say("Not in this bank", "muted")
        elif moment.unsure:
            self.headline.say("Unsure", "warning")
        else:
            self.headline.say(moment.expression.capitalize(), "text")
        states = filter(None, ("Talking" * moment.talking, moment.doubt))
        self.state.say(" · ".join(states), "warning" if moment.doubt else "accent")
        self.detail.say(self._basis(moment), "warning" if moment.stranger else "muted")

    def _basis(self, moment: FrameState) -> str:
        """Which model this reading comes from."""
        if moment.stranger:
            return "Not the profile's face, so read without it"
        if self.feed.replay:
            return "As recorded"
        if moment.generic:
            return f"The generic model reads {moment.generic.expression}"
        if self.personal.fitting:
            return "Learning from your frames…"
        if frames := len(adapting_samples(self.personal.profile)):
            if self.feed.file:  # whose face a video shows is never certain
                return f"Adapted by the profile's {plural(frames, 'frame')}"
            return f"Adapted to you, from {frames} of your frames"
        return "Generic: not adapted to your face yet"

    def _withdraw_anyway(self) -> None:
        self.anyway.setChecked(False)
        self.anyway.hide()

    def _teach(self) -> None:
        (self.labelling_wanted if self.feed.file else self.calibration_wanted).emit()

    def _hand_over_models(self) -> None:
        comparing = self.compare.isChecked() and self.personal.profile.samples
        self.feed.use(self.personal.model, self.personal.generic if comparing else None)


def _au_value(moment: FrameState, au: str) -> Value:
    generic = math.nan
    if other := moment.generic:
        generic = Value(other.aus[au], other.intensities.get(au, math.nan)).length
    intensity = moment.intensities.get(au, math.nan)
    return Value(moment.probabilities[au], intensity, generic, part_of(au) in moment.hidden)


def _expression_value(moment: FrameState, name: str) -> Value:
    generic = moment.generic.expressions[name] if moment.generic else math.nan
    return Value(moment.probabilities[name], generic=generic)
