"""The part of Live that shows which experts count, and where a reading comes from."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QWidget

from gpde_app.core.outputs import EXPRESSIONS
from gpde_app.core.profile import Profile, Sample
from gpde_app.output.explanations import Explanation, explain
from gpde_app.ui.state.feed import Feed
from gpde_app.ui.state.frame_state import FrameState
from gpde_app.ui.state.profile_controller import ProfileController
from gpde_app.ui.state.worker import Worker
from gpde_app.ui.theme import current_theme
from gpde_app.ui.widgets.basics import Choice, card, check_box, column, label, row, tip
from gpde_app.ui.widgets.expert_popup import ExpertPopup, MovingOutline
from gpde_app.ui.widgets.waterfall import Waterfall
from gpde_app.ui.widgets.weights import WeightsChart, ceiling_for, expert_title

if TYPE_CHECKING:
    from gpde_app.model.model import Model

EARLY_FRAMES = 10  # as on the left of the paper's Fig. 5
_HEADS = ("expressions", "aus")
_ABOUT = (
    "Each bar is an expert: a small model that corrects the general one. Dashed: an even share."
)
_NO_FACE = "Their weights show with a face."
_LEAD = 0.2  # in probability, that another AU needs to take the place of the one explained


def adapting_samples(profile: Profile) -> list[Sample]:
    """A frame that only teaches a gesture changes no expression or action unit."""
    gestures = {gesture.name for gesture in profile.gestures}
    return [each for each in profile.samples if each.expression or each.labels.keys() - gestures]


class ExpertsPanel(QWidget):
    def __init__(self, feed: Feed, personal: ProfileController) -> None:
        super().__init__()
        self._feed, self._personal = feed, personal
        self._worker = Worker("early", self)
        self._early: Model | None = None
        self._strongest = self._pinned = ""
        self._ceiling = 0.0
        self.group = Choice(["Expression", "Action units"])
        self.beside = check_box(f"Compare with {EARLY_FRAMES} frames")
        self.beside.setToolTip(tip("The same face, as read early in teaching and as read now."))
        self.early = WeightsChart("Weight of each expert, early in teaching")
        self.weights = WeightsChart("Weight of each expert")
        self.parts = Waterfall()
        self.parts.setToolTip(
            tip(
                "Why this output is read: the evidence from the model of everyone, and what the "
                "experts add to it, in log odds.\nClick an output above to explain that one."
            )
        )
        heading = row(label("Whose corrections count", "heading"), None, self.beside, self.group)
        charts = row(self.early, self.weights, self.parts, spacing=18)
        self.setLayout(column(card(heading, label(_ABOUT, "muted"), charts, spacing=6, margin=10)))
        self.early.hide()
        self.group.chosen.connect(self._unpin)
        self.beside.toggled.connect(self._fit_early)
        personal.fitted.connect(self._fit_early)
        self.weights.chosen.connect(lambda index: self._draw_movement(self.weights, index))
        self.early.chosen.connect(lambda index: self._draw_movement(self.early, index))

    def explain_output(self, name: str) -> None:
        """In place of the strongest, until it is chosen again."""
        pinned = "" if name == self._pinned else name
        self.group.choose(int(name not in EXPRESSIONS))
        self._pinned = pinned
        self.draw()

    def refresh(self) -> None:
        enough = len(adapting_samples(self._personal.profile)) > EARLY_FRAMES
        possible = enough and not self._feed.replay
        self.beside.setVisible(possible)
        self.early.setVisible(possible and self.beside.isChecked())
        self.parts.setVisible(self.early.isHidden())

    def draw(self) -> None:
        moment, head = self._feed.moment, _HEADS[self.group.index]
        seen = moment and moment.cells
        now, caption = self._explain(moment, head) if moment and seen else (None, _NO_FACE)
        early = self._explain_early(moment, head) if moment and now else None
        if now:
            largest = max(each.source_weights.max() for each in (now, early) if each)
            self._ceiling = ceiling_for(largest, self._ceiling)
        if early:
            caption = f"All {len(adapting_samples(self._personal.profile))} frames"
        self.weights.show_reading(now, self._ceiling, caption)
        self.early.show_reading(early, self._ceiling, f"{EARLY_FRAMES} frames" * bool(early))
        self._draw_parts(moment, now)

    def finish(self) -> None:
        self._worker.forget()
        self._worker.close()

    def _explain(self, moment: FrameState, head: str) -> tuple[Explanation | None, str]:
        """With the chart's caption."""
        model, replay = self._personal.model, self._feed.replay
        found = replay.explanation(moment, head) if replay else None
        if not found and model and moment.result.prediction:
            found = explain(model, moment.result, head)
            if replay:
                return found, "Read again just now"
        if not found:
            return None, "This table keeps no weights, and has no video to read them from."
        return found, f"{len(found.source_weights)} people and groups"

    def _explain_early(self, moment: FrameState, head: str) -> Explanation | None:
        model, face, prediction = self._early, moment.result.face, moment.result.prediction
        if self.early.isHidden() or moment.stranger or not (model and face and prediction):
            return None
        speech = prediction.expressions.features if prediction.talking else None
        return Explanation.of(model, model.read(face, prediction.aus.features, speech), head)

    def _draw_parts(self, moment: FrameState | None, explanation: Explanation | None) -> None:
        known = moment.probabilities if moment and explanation else {}
        names = explanation.outputs if explanation else ()
        learnt = [name for name in names if not math.isnan(known.get(name, math.nan))]
        if not (explanation and learnt):
            self.parts.show_parts("", ())
            return
        best, lead = max(learnt, key=known.__getitem__), _LEAD * self.group.index
        if self._strongest not in learnt or known[best] > known[self._strongest] + lead:
            self._strongest = best
        name = self._pinned if self._pinned in learnt else self._strongest
        # Expressions compete, so only an expression's lead over the others' mean is evidence.
        rivals = [names.index(each) for each in learnt if each != name and each in EXPRESSIONS]
        parts = [
            float(part[names.index(name)] - (part[rivals].mean() if rivals else 0))
            for part in explanation.contributions
        ]
        self.parts.show_parts(name.capitalize() if name in EXPRESSIONS else name, parts)

    def _draw_movement(self, chart: WeightsChart, index: int) -> None:
        from gpde_app.model.own_movement import own_movement

        model = self._early if chart is self.early else self._personal.model
        explanation, moment, theme = chart.reading, self._feed.moment, current_theme()
        assert explanation
        if not (model and moment):
            return
        bank, name, wanted = model.bank, explanation.experts[index], moment.expression or "neutral"
        own = explanation.personal and index == len(explanation.experts) - 1
        if own and not self._feed.replay:
            expression, shift = own_movement(model.profile, bank.neutral_shape, wanted)
        elif name in bank.experts:
            expression, shift = bank.typical_movement(bank.experts.index(name), wanted)
        else:  # a recording's, from a profile or a bank that may be another
            return
        outline = MovingOutline(bank.neutral_shape, shift, theme.own if own else theme.accent)
        weight = f"{explanation.weights[index]:.1%} of the weight"
        caption = f"Typical {expression}, on the mean face\n{weight}"
        above = chart.mapToGlobal(QPoint(round(chart.bars[index].center().x()), 0))
        ExpertPopup(self, expert_title(explanation, index), caption, outline).open_above(above)

    def _unpin(self) -> None:
        self._pinned = ""
        self.draw()

    def _fit_early(self) -> None:
        model, self._early = self._personal.model, None
        self._worker.forget()
        if model and self.beside.isChecked():
            first = Profile(tuple(adapting_samples(model.profile)[:EARLY_FRAMES]))
            self._worker.run(lambda: type(model)(model.bank, first), self._use_early)
        self.refresh()

    def _use_early(self, model: Model) -> None:
        self._early = model
        self.draw()
