"""Every frame of the profile, to relabel or delete, and proposed ones to accept or reject."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace

from gpde_app.calibration.draft import Draft
from gpde_app.calibration.history import with_label
from gpde_app.core.profile import Sample
from gpde_app.ui.pages.page import Page, plural
from gpde_app.ui.state.feed import Feed
from gpde_app.ui.state.profile_controller import ProfileController
from gpde_app.ui.widgets.basics import button, card, label, panel, row
from gpde_app.ui.widgets.gallery import Gallery
from gpde_app.ui.widgets.label_editor import LabelEditor


class ReviewPage(Page):
    title = "Review"
    beside_picture = False

    def __init__(self, feed: Feed, personal: ProfileController) -> None:
        super().__init__(feed, personal)
        self.proposals: dict[str, Sample] = {}
        self.heading = label(role="heading")
        self.gallery = Gallery()
        self.gallery.picked.connect(self._show_selection)
        self.empty = label(
            "Nothing here yet. The frames that you calibrate on or label will appear here.",
            "muted",
            wrap=True,
        )
        self.undo = button("Undo", personal.undo, hint="Undo (Ctrl+Z)")
        self.redo = button("Redo", personal.redo, hint="Redo (Ctrl+Shift+Z)")
        self.delete = button("Delete", self._delete, key="Del")
        self.accept = button("Accept", self._accept, "primary", "Return", "Accept the selected")
        self.reject = button("Reject", self._reject, hint="Reject the selected")
        self.offer = label(role="warning", wrap=True)
        verdicts = row(self.offer, self.accept, self.reject)
        verdicts.setStretch(0, 1)
        self.verdicts = panel(verdicts)
        self.selection = label(role="heading")
        self.editor = LabelEditor()
        self.editor.expression_set.connect(
            lambda name: self._relabel(lambda sample: replace(sample, expression=name))
        )
        self.editor.label_set.connect(
            lambda *label: self._relabel(lambda sample: with_label(sample, *label))
        )
        tools = row(self.heading, None, self.delete, self.undo, self.redo)
        layout = row(spacing=10)
        layout.addWidget(card(tools, self.verdicts, self.empty, self.gallery), 9)
        layout.addWidget(card(self.selection, self.editor), 11)
        self.setLayout(layout)
        self.setMinimumWidth(600)  # it also gets the picture's room, so must not widen other pages
        personal.switched.connect(self.proposals.clear)

    def open_frame(self, sample_id: str) -> None:
        self.refresh()
        self.gallery.select({sample_id})

    def propose(self, samples: Sequence[Sample]) -> None:
        self.proposals.update((sample.id, sample) for sample in samples)
        self.refresh()
        self.gallery.select(self.proposals)

    def prepare(self) -> Iterator[object]:
        self.refresh()
        yield None
        yield from self.editor.prepare()

    def refresh(self) -> None:
        history, samples = self.personal.history, self.personal.profile.samples
        self.gallery.show_samples([*self.proposals.values(), *samples], set(self.proposals))
        accepted = sum(sample.accepted for sample in samples)
        share = f", {accepted} only accepted" if accepted else ""
        self.heading.setText(plural(len(samples), "frame") + share)
        self.editor.offer(self.personal.aus, self.personal.profile.gesture_names)
        self.empty.setVisible(not samples)
        self.offer.setText(
            f"{plural(len(self.proposals), 'proposal')}, marked “?”: keep the right ones"
        )
        self.verdicts.setVisible(bool(self.proposals))
        self.undo.setEnabled(history.can_undo)
        self.redo.setEnabled(history.can_redo)
        self._show_selection()

    def _show_selection(self) -> None:
        chosen = self.gallery.selected
        by_model = bool(chosen) and all(sample.accepted for sample in chosen)
        self.editor.show_labels(chosen, Draft.of_stored(chosen[0]).proposed if by_model else ())
        self.selection.setText(
            f"Labels of {plural(len(chosen), 'selected frame')}"
            if chosen
            else "No frame is selected"
        )
        self.editor.setEnabled(bool(chosen))
        self.delete.setEnabled(bool(chosen))
        for verdict in (self.accept, self.reject):
            verdict.setEnabled(any(sample.id in self.proposals for sample in chosen))

    def _relabel(self, change: Callable[[Sample], Sample]) -> None:
        changed = [replace(change(sample), accepted=False) for sample in self.gallery.selected]
        self.proposals.update((s.id, s) for s in changed if s.id in self.proposals)
        kept = [sample for sample in changed if sample.id not in self.proposals]
        self.personal.edit(lambda history: history.add(kept))
        self.refresh()

    def _delete(self) -> None:
        ids = {sample.id for sample in self.gallery.selected}
        self._drop_proposals(ids)
        self.personal.edit(lambda history: history.delete(ids))
        self.refresh()

    def _accept(self) -> None:
        accepted = [sample for sample in self.gallery.selected if sample.id in self.proposals]
        self._drop_proposals({sample.id for sample in accepted})
        if not self.personal.edit(lambda history: history.add(accepted)):
            self.propose(accepted)

    def _reject(self) -> None:
        self._drop_proposals({sample.id for sample in self.gallery.selected})
        self.refresh()

    def _drop_proposals(self, ids: Collection[str]) -> None:
        for key in ids:
            self.proposals.pop(key, None)
