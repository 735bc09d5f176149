"""Keeps the UI thread's work in small pieces."""

from collections.abc import Callable, Iterator

from PySide6.QtCore import QObject, QTimer

_BREATH = 4  # milliseconds between two steps


class Throttle(QTimer):
    """Runs an action at once, and then at most once an interval. The last request is never lost."""

    def __init__(self, action: Callable[[], object], milliseconds: int, parent: QObject) -> None:
        super().__init__(parent, singleShot=True, interval=milliseconds)
        self._action, self._owed = action, False
        self.timeout.connect(self._catch_up)

    def request(self, urgent: bool = False) -> None:
        self._owed = self.isActive() and not urgent
        if not self._owed:
            self.start()
            self._action()

    def _catch_up(self) -> None:
        if self._owed:
            self.request()


class Steps(QTimer):
    """Advances a generator a step at a time, so that frames and input get through in between."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent, singleShot=True, interval=_BREATH)
        self._steps: Iterator[object] = iter(())
        self.timeout.connect(self._advance)

    def take(self, steps: Iterator[object]) -> None:
        """In place of any that are left."""
        self._steps = steps
        self.start()

    def _advance(self) -> None:
        for _ in self._steps:
            self.start()
            break
