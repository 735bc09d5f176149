"""What all pages share."""

from collections.abc import Iterator

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from gpde_app.ui.state.feed import Feed
from gpde_app.ui.state.profile_controller import ProfileController
from gpde_app.ui.widgets.basics import on_screen


class Page(QWidget):
    """A hidden page costs nothing: it is brought up to date when it shows."""

    title = ""
    beside_picture = True
    told = Signal(str)
    warned = Signal(str)

    def __init__(self, feed: Feed, personal: ProfileController) -> None:
        super().__init__()
        self.feed, self.personal = feed, personal
        self.setAccessibleName(self.title)
        feed.shown.connect(self._on_frame)
        for signal in (feed.changed, personal.edited, personal.fitted):
            signal.connect(self._on_change)

    def refresh(self) -> None:
        """The source, the profile or the model has changed."""

    def draw(self) -> None:
        """Another frame is shown."""

    def prepare(self) -> Iterator[object]:
        """Do, in short steps, what would stall the window when the page first shows."""
        yield from ()

    def finish(self) -> None:
        """The window closes: end any thread."""

    def heightForWidth(self, width: int) -> int:
        """A stack asks every page many times over, and each would wrap all its text again."""
        return super().heightForWidth(width) if self.isVisible() else -1

    def showEvent(self, event: QShowEvent) -> None:
        self._on_change()

    def _on_change(self) -> None:
        if self.isVisible():
            self.refresh()
            self.draw()

    def _on_frame(self) -> None:
        if on_screen(self):
            self.draw()


def plural(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"
