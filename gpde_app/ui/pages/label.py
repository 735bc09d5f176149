"""Labelling: the model proposes, and the user accepts or corrects."""

from collections.abc import Iterator

from PySide6.QtCore import Signal
from PySide6.QtGui import QHideEvent

from gpde_app.calibration.draft import Draft, has_labels
from gpde_app.ui.pages.page import Page, plural
from gpde_app.ui.state.feed import Feed
from gpde_app.ui.state.labelling import Labelling
from gpde_app.ui.state.profile_controller import ProfileController
from gpde_app.ui.state.suggestions import Suggestions
from gpde_app.ui.widgets.basics import button, card, column, label, panel, row, shortcut
from gpde_app.ui.widgets.dialogs import ask_text
from gpde_app.ui.widgets.label_editor import LabelEditor
from gpde_app.ui.widgets.marks import SliderMarks
from gpde_app.ui.widgets.readout import Readout


class LabelPage(Page):
    title = "Label"
    close_up = True
    marked = Signal(object)  # the `SliderMarks` for the slider
    corrected = Signal()  # "That was wrong" has been answered, or called off

    def __init__(self, feed: Feed, personal: ProfileController) -> None:
        super().__init__(feed, personal)
        self._correcting = False
        self._labelled: frozenset[int] = frozenset()
        self._withdrawn: frozenset[int] = frozenset()  # by the last change to the profile
        self.labelling, self.suggestions = Labelling(feed, personal, self), Suggestions(feed, self)
        self.heading = label(role="title")
        self.hint, self.news = (
            Readout("What to do"),
            Readout("What was saved", "accent", right=True),
        )
        self.editor = LabelEditor()
        self.editor.expression_set.connect(
            lambda name: self.labelling.edit(lambda draft: draft.with_expression(name))
        )
        self.editor.label_set.connect(
            lambda *label: self.labelling.edit(lambda draft: draft.with_label(*label))
        )
        self.save = button("Accept  ⏎", self._save, "primary", "Return", "Save the labels shown")
        shortcut(self.save, "Enter", self.save.click)
        self.others_absent = button(
            "All others: no",
            lambda: self.labelling.edit(self._with_others_absent),
            key="0",
            hint="Every movement that you have not set is absent",
        )
        self.cancel = button("Cancel", self._cancel, key="Esc", hint="Drop what is not saved")
        self.undo = button("Undo", personal.undo, hint="Take back the last save (Ctrl+Z)")
        self.span = button(
            "Start a span", self.labelling.begin_span, key="I", hint="Label many frames alike"
        )
        self.suggest = button(
            "Suggest frames", self._suggest, key="J", hint="The frames that teach most"
        )
        self.video_tools = panel(row(self.span, self.suggest))
        buttons = row(self.save, self.others_absent, self.cancel, self.undo, None, self.video_tools)
        self.someone_else = button(
            "New profile…",
            lambda: ask_text(
                self, "New profile", "Whose face?", "", self.labelling.move_to_new_profile
            ),
            "chip",
            hint="A profile is for one person. Give the one in this file their own.",
        )
        heading = row(self.heading, self.news, self.someone_else)
        self.setLayout(column(card(heading, self.hint, self.editor, buttons, spacing=6)))
        for state in (self.labelling, self.suggestions):
            state.changed.connect(self._on_change)
            state.failed.connect(self.warned)
        self.labelling.said.connect(self._say)
        self.suggestions.found.connect(lambda: self._go_to_suggestion(after=None))
        for signal in (feed.leaving, personal.switched, personal.undone):
            signal.connect(lambda *_: self._name_profile())
        personal.undone.connect(self._go_to_withdrawn)

    @property
    def waiting(self) -> list[int]:
        """The suggested frames that have no labels yet."""
        return [number for number in self.suggestions.numbers if number not in self._labelled]

    def correct(self) -> None:
        self._correcting = True
        self.feed.hold(True)
        self._on_change()

    def prepare(self) -> Iterator[object]:
        self.editor.offer(self.personal.aus, self.personal.profile.gesture_names)
        yield None
        yield from self.editor.prepare()

    def refresh(self) -> None:
        self._correcting &= self.feed.held
        self.editor.offer(self.personal.aus, self.personal.profile.gesture_names)
        if (labelled := frozenset(self.labelling.labelled)) != self._labelled:
            self._labelled, self._withdrawn = labelled, self._labelled - labelled
        feed, scan = self.feed, self.suggestions.scan
        self.video_tools.setVisible(bool(feed.file and not (feed.is_photo or feed.replay)))
        self.someone_else.setVisible(feed.file is not None)
        self.suggest.setEnabled(self.personal.model is not None)
        if scan:
            self.suggest.setText(f"Stop searching ({scan.progress:.0%})")
        else:
            left = len(self.waiting)
            self.suggest.setText(f"Skip ({left} left)" if left else "Suggest frames")

    def draw(self) -> None:
        labelling, moment = self.labelling, self.feed.moment
        labelling.follow()
        draft, span = labelling.draft, None
        if labelling.spanning and moment:
            first, last = sorted([labelling.number, moment.result.frame.number])
            span = first, last
        self.editor.show_labels([draft.sample] if draft else [], draft.proposed if draft else ())
        for control in (self.editor, self.others_absent):
            control.setEnabled(draft is not None)
        self.span.setEnabled(bool(draft and not span))
        self.cancel.setVisible(self._correcting or bool(span or (draft and draft.edited)))
        self.undo.setVisible(self.cancel.isHidden() and self.personal.history.can_undo)
        self.save.setEnabled(
            bool(draft and moment and moment.result.face and self._is_ready(draft))
        )
        self._describe(draft, span)
        self.marked.emit(SliderMarks(self._labelled, frozenset(self.waiting), span))

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():  # it is not merely minimised
            self._correcting = False
            if not self.labelling.busy:
                self.labelling.settle()
            self.marked.emit(SliderMarks())

    def finish(self) -> None:
        self.labelling.close()
        self.suggestions.close()

    def _is_ready(self, draft: Draft) -> bool:
        if self._correcting:
            return draft.edited and has_labels(draft.own)
        return has_labels(draft.sample)

    def _describe(self, draft: Draft | None, span: tuple[int, int] | None) -> None:
        heading, verb = "Is this right?", "Save"
        hint = "Dashed is the app's reading. Click what is wrong, or press its key."
        if draft is None:
            heading, hint = "No face to label", "Find a frame that shows a face."
            if self.feed.moment and self.feed.moment.result.face:
                heading, hint = "One moment", "The file is being read."
            elif self.feed.replay and not self.feed.replay.recording.video:
                hint = "This recording has no video."
        elif span:
            heading, verb = "Frames {} to {}".format(*span), "Save the span"
            hint = "Move to the other end of the span. All of it gets these labels."
        elif self._correcting:
            heading = "What did your face show?"
            hint = "Dashed is what the app read. Only what you set is saved."
        elif draft.stored and not draft.edited:
            heading = "Accepted as proposed" if draft.sample.accepted else "Labelled by you"
            hint, verb = "This frame is in the profile. You can still change it.", "Keep"
        elif not draft.edited:
            verb = "Accept"
        self.heading.setText(heading)
        if draft and self.feed.moment and self.feed.moment.result.stranger:
            self.hint.say("This looks like someone else. A profile is for one person.", "warning")
        else:
            self.hint.say(hint, "muted")
        self.save.setText(f"{verb}  ⏎")

    def _with_others_absent(self, draft: Draft) -> Draft:
        for name in self.editor.outputs:
            if name in draft.proposed or name not in draft.sample.labels:
                draft = draft.with_label(name, False)
        return draft

    def _name_profile(self) -> None:
        self.news.say(f"Saves to the profile “{self.personal.title}”", "muted")

    def _say(self, news: str) -> None:
        text = f"{news} {plural(len(self.personal.profile.samples), 'frame')} in all."
        self.news.say(f"✓ {text}", "accent")
        if not self.isVisible():
            self.told.emit(text)

    def _save(self) -> None:
        number = self.labelling.number
        if self.labelling.save(only_own=self._correcting):
            if self._correcting or not self.feed.file:
                self._leave()
            elif number in self.suggestions.numbers:
                self._go_to_suggestion(after=number)
        self._on_change()

    def _cancel(self) -> None:
        self.labelling.discard()
        self._leave()
        self._on_change()

    def _leave(self) -> None:
        correcting, self._correcting = self._correcting, False
        self.feed.hold(self.feed.file is not None)
        if correcting:
            self.corrected.emit()

    def _suggest(self) -> None:
        if self.suggestions.scan:
            self.suggestions.forget()
        elif self.waiting and self.feed.moment:
            self._go_to_suggestion(after=self.feed.moment.result.frame.number)
        elif self.personal.model:
            self.feed.hold(True)
            self.suggestions.search(self.personal.model)
        self._on_change()

    def _go_to_withdrawn(self) -> None:
        """A frame that was saved too hastily comes back, to be labelled again."""
        withdrawn, self._withdrawn = self._withdrawn, frozenset()
        if self.isVisible() and withdrawn and withdrawn <= set(self.suggestions.numbers):
            self.feed.seek(min(withdrawn))

    def _go_to_suggestion(self, after: int | None) -> None:
        numbers = self.suggestions.numbers
        start = numbers.index(after) + 1 if after in numbers else 0
        waiting = [n for n in numbers[start:] + numbers[:start] if n not in self._labelled]
        if waiting and self.isVisible() and not self.labelling.spanning:
            self.feed.hold(True)
            self.feed.seek(waiting[0])
