"""What each trigger does, set by set."""

from PySide6.QtWidgets import QComboBox, QListWidget

from gpde_app.control import bindings
from gpde_app.control.readiness import readable_aus
from gpde_app.core.actions import Action
from gpde_app.core.outputs import EXPRESSIONS
from gpde_app.core.profile import Binding
from gpde_app.core.triggers import HEAD_AND_EYES
from gpde_app.ui.control.binding_form import BindingForm
from gpde_app.ui.control.names import unused_name
from gpde_app.ui.control.sliders import Tuning
from gpde_app.ui.control.switch import Switch
from gpde_app.ui.pages.page import Page
from gpde_app.ui.state.feed import Feed
from gpde_app.ui.state.profile_controller import ProfileController
from gpde_app.ui.widgets import dialogs
from gpde_app.ui.widgets.basics import button, card, column, label, named, row

_NONE_YET = "Nothing is bound yet. Above, choose a movement and what it should do, and add it."


class BindingsPage(Page):
    title = "Bindings"

    def __init__(self, feed: Feed, personal: ProfileController, switch: Switch) -> None:
        super().__init__(feed, personal)
        self._switch = switch
        self._listed: list[Binding] = []
        self.sets = named(QComboBox(), "The set in use")
        self.sets.setFixedWidth(self.fontMetrics().horizontalAdvance("m") * 14)
        self.sets.textActivated.connect(self._use_set)
        self.new_set = button("New set", self._add_set, "chip")
        self.rename_set = button("Rename", self._ask_name, "chip")
        self.delete_set = button("Delete set", self._delete_set, "chip")
        self.list = named(QListWidget(), "Bindings")
        self.list.currentRowChanged.connect(self._show_chosen)
        self.empty = label(_NONE_YET, "muted", wrap=True)
        self.remove = button("Remove binding", self._remove, "chip")
        self.tuning, self.form = Tuning(switch), BindingForm()
        self.form.made.connect(self._add)
        sets = self.sets, self.new_set, self.rename_set, self.delete_set
        heading = row(label("Set"), *sets, None)
        listing = card(heading, self.empty, self.list, row(None, self.remove), self.tuning)
        layout = column(card(self.form), spacing=10)
        layout.addWidget(listing, 1)
        self.setLayout(layout)

    @property
    def chosen(self) -> Binding | None:
        return self._listed[self.list.currentRow()] if self.list.currentRow() >= 0 else None

    @property
    def _set(self) -> str:
        return self.personal.profile.controls.active_set

    def refresh(self) -> None:
        profile, generic = self.personal.profile, self.personal.generic
        aus = readable_aus(generic.bank, profile) if generic else []
        signals = *profile.gesture_names, *aus, *HEAD_AND_EYES, *EXPRESSIONS
        self.form.offer({name: self._switch.in_words(name) for name in signals})
        self.sets.clear()
        self.sets.addItems(profile.controls.sets)
        self.sets.setCurrentText(self._set)
        listed = [b for b in profile.controls.bindings if b.set_name == self._set]
        if listed != self._listed:
            newest = max((i for i, b in enumerate(listed) if b not in self._listed), default=0)
            self.list.clear()
            self._listed = listed
            self.list.addItems([bindings.describe(profile, binding) for binding in listed])
            self.list.setCurrentRow(newest)
        self.empty.setVisible(not listed)
        self._show_chosen()

    def draw(self) -> None:
        self.tuning.draw()

    def _show_chosen(self) -> None:
        self.remove.setEnabled(self.chosen is not None)
        self.tuning.setVisible(self.chosen is not None)
        self.tuning.show_trigger(self.personal.profile, self.chosen.trigger if self.chosen else "")

    def _add(self, trigger: str, action: Action) -> None:
        binding = Binding(trigger, action, self._set)
        self._switch.edit(lambda profile: bindings.with_binding(profile, binding))

    def _remove(self) -> None:
        chosen = self.chosen
        self._switch.edit(lambda profile: bindings.without_bindings(profile, lambda b: b == chosen))

    def _use_set(self, name: str) -> None:
        self._switch.edit(lambda profile: bindings.with_controls(profile, active_set=name))

    def _add_set(self) -> None:
        self._use_set(unused_name("Set", self.personal.profile.controls.sets))

    def _ask_name(self) -> None:
        def rename(name: str) -> None:
            self._switch.edit(lambda profile: bindings.with_set_renamed(profile, self._set, name))

        dialogs.ask_text(self, "Rename", "New name:", self._set, rename)

    def _delete_set(self) -> None:
        name = self._set
        self._switch.edit(lambda profile: bindings.without_set(profile, name))
        self.told.emit(f"Deleted the set “{name}”. Ctrl+Z brings it back.")
