"""Slow work off the UI thread."""

import logging
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal

from gpde_app.errors import GpdeError

# Slow libraries are imported by the workers that need them, so that the window shows first. Two
# threads importing SciPy at once find each other's modules half made: hold this while importing.
IMPORTING = threading.Lock()


def explain(error: Exception) -> str:
    """A message for the user. A fault that is not theirs also leaves its trace in the log."""
    if isinstance(error, GpdeError | OSError):
        return str(error)
    logging.getLogger(__name__).error("Unexpected failure", exc_info=error)
    return f"Something went wrong ({type(error).__name__}: {error}). Please report it."


class Worker(QObject):
    """One thread that runs jobs in order, and hands each outcome to the UI thread."""

    failed = Signal(str)
    idle = Signal()
    _finished = Signal(object)

    def __init__(self, name: str, parent: QObject) -> None:
        super().__init__(parent)
        self._executor = ThreadPoolExecutor(1, f"gpde-{name}")
        self._generation = 0
        self._pending = 0
        self._closed = False
        self._finished.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    @property
    def busy(self) -> bool:
        return self._pending > 0

    def run(
        self,
        job: Callable[[], Any],
        then: Callable[[Any], object] | None = None,
        otherwise: Callable[[str], object] | None = None,
    ) -> None:
        """`then` gets the job's value; `otherwise`, by default `failed`, why there is none."""
        if not self._closed:
            self._pending += 1
            self._executor.submit(self._work, self._generation, job, then, otherwise)

    def forget(self) -> None:
        """Skip the jobs that wait, and ignore the outcome of the one that runs."""
        self._generation += 1

    def close(self) -> None:
        """Returns once every job that was not forgotten has run."""
        self._closed = True
        self._executor.shutdown()

    def _work(self, generation: int, job: Callable[[], Any], then: Any, otherwise: Any) -> None:
        outcome = None
        if generation == self._generation:
            try:
                value = job()
                outcome = then and partial(then, value)
            except Exception as error:
                outcome = partial(otherwise or self.failed.emit, explain(error))
        self._finished.emit((generation, outcome))

    def _deliver(self, message: tuple[int, Callable[[], object] | None]) -> None:
        generation, outcome = message
        self._pending -= 1
        if outcome and generation == self._generation and not self._closed:
            outcome()
        if not (self.busy or self._closed):
            self.idle.emit()
