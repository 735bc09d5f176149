"""The bar along the top: the section's pages, the source, the profile and recording."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QFrame

from gpde_app.ui.controls.menus import ProfileMenu, SourceMenu
from gpde_app.ui.controls.rail import Section
from gpde_app.ui.state.feed import Feed
from gpde_app.ui.state.outlets import Outlets
from gpde_app.ui.state.profile_controller import ProfileController
from gpde_app.ui.state.settings import Preferences
from gpde_app.ui.theme import THEMES
from gpde_app.ui.widgets import dialogs
from gpde_app.ui.widgets.basics import Choice, button, label, row, tip
from gpde_app.ui.widgets.menu_button import MenuButton
from gpde_app.ui.widgets.readout import Readout
from gpde_app.ui.widgets.timeline import clock

_KEYS = """\
Ctrl+1 to Ctrl+5: go to a section
Ctrl+Tab: its next page
Alt+S, Alt+P, Alt+V: the source, profile and view menus
Ctrl+O: open a video or photo
Space: freeze or pause, and go on
Comma, full stop: previous and next frame of a video
Ctrl+L: that was wrong
Ctrl+R: start or stop recording
M: set a marker in the recording
Ctrl+Z, Ctrl+Shift+Z: undo and redo a change to the profile
+, - and 0: zoom when looking back

Calibrating and labelling show their keys on the page."""
_ABOUT = (
    "GPDE reads facial movement, not feelings. It fuses Gaussian process experts, one for each "
    "person that it has learnt from and one for you, as described in “Gaussian Process Domain "
    "Experts for Model Adaptation in Facial Behavior Analysis”."
    "\n\nNothing leaves this computer unless you turn a stream on."
)


class ViewMenu(MenuButton):
    changed = Signal()

    def __init__(self, settings: Preferences) -> None:
        super().__init__("View", "Alt+V")
        self._settings = settings

    def fill(self) -> None:
        chosen, mirror = self._settings.text("theme"), self._settings.flag("mirror", True)
        self.add("Theme of the system", partial(self._set, "theme", ""), chosen not in THEMES)
        for name in THEMES:
            self.add(f"{name} theme", partial(self._set, "theme", name), name == chosen)
        self.menu().addSeparator()
        self.add("Mirror the camera", partial(self._set, "mirror", not mirror), mirror)
        zoom = self._settings.flag("zoom", False)
        self.add("Zoom in on the face", partial(self._set, "zoom", not zoom), zoom)
        self.menu().addSeparator()
        self.add("Keys", lambda: dialogs.inform(self, "Keys", _KEYS))
        self.add("About GPDE", lambda: dialogs.inform(self, "About GPDE", _ABOUT))

    def _set(self, key: str, value: object) -> None:
        self._settings.setValue(key, value)
        self.changed.emit()


class Header(QFrame):
    def __init__(
        self,
        sections: Sequence[Section],
        feed: Feed,
        personal: ProfileController,
        outlets: Outlets,
        settings: Preferences,
    ) -> None:
        super().__init__()
        self.setObjectName("header")
        self._outlets = outlets
        self._sections = sections
        self.tabs = [Choice([page.title for page in each.pages], "tab") for each in sections]
        self.purpose = Readout("What this section is for")
        self.streaming = label("Streaming", "warning")
        self.mark = button("Mark", key="M", hint="Set a marker in the recording")
        self.record = button("", role="record", key="Ctrl+R", hint="Start or stop recording")
        self.record.setCheckable(True)
        self.source, self.profile = SourceMenu(feed), ProfileMenu(personal)
        self.view = ViewMenu(settings)
        menus = (self.source, self.profile, self.view)
        layout = row(
            *self.tabs, self.purpose, self.streaming, self.mark, self.record, *menus, spacing=6
        )
        layout.setContentsMargins(12, 7, 12, 7)
        self.setLayout(layout)
        self._tick = QTimer(self, singleShot=True, interval=250)
        for signal in (self._tick.timeout, outlets.changed, feed.changed, personal.fitted):
            signal.connect(self.refresh)
        self.refresh()

    def show_section(self, index: int) -> None:
        for number, tabs in enumerate(self.tabs):
            tabs.setVisible(number == index and len(tabs.buttons) > 1)
        section = self._sections[index]
        self.purpose.say(section.purpose if len(section.pages) == 1 else "")

    def refresh(self) -> None:
        outlets, recording = self._outlets, self._outlets.recorder is not None
        self.record.setChecked(recording)
        self.record.setText(f"■ Stop {clock(outlets.elapsed)}" if recording else "● Record")
        if recording:
            self._tick.start()
        self.record.setEnabled(outlets.can_toggle_recording)
        self.mark.setVisible(recording)
        self.streaming.setVisible(bool(outlets.streams))
        self.streaming.setToolTip(tip(f"Streaming: {', '.join(outlets.streams)}"))
