"""Slow work off the UI thread."""

import logging
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from gpde_app.errors import GpdeError

# Slow libraries are imported by the workers that need them, so that the window shows first. Two
# threads importing SciPy at once find each other's modules half made: hold this while importing.
IMPORTING = threading.Lock()
_BEAT, _LATE, _PATIENCE = 0.008, 0.014, 0.5  # seconds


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

    def __init__(self, name: str, parent: QObject, gives_way: bool = False) -> None:
        super().__init__(parent)
        self._gives_way = gives_way  # only then is the UI thread woken to show that it is free
        self._executor = ThreadPoolExecutor(1, f"gpde-{name}")
        self._generation = 0
        self._pending = 0
        self._closed = False
        self._finished.connect(self._deliver, Qt.ConnectionType.QueuedConnection)
        self._unpaused = threading.Event()
        self._unpaused.set()
        self._beat = 0.0  # when the UI thread was last free
        self._heart = QTimer(self, interval=round(1000 * _BEAT))
        self._heart.timeout.connect(self._note_beat)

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
            if self._gives_way:
                self._note_beat()
                self._heart.start()
            self._executor.submit(self._work, self._generation, job, then, otherwise)

    def give_way(self) -> None:
        """For a long job to call often: it waits while the UI thread is at work.

        A paint takes Python's lock at each call into Qt, and so is far slower beside such a job.
        """
        if not self._unpaused.is_set():  # `wait` takes a lock, and this is called very often
            self._unpaused.wait()
        while _LATE < time.perf_counter() - self._beat < _PATIENCE:
            time.sleep(_BEAT / 2)

    def pause(self, paused: bool) -> None:
        """While paused, a job waits wherever it gives way."""
        self._unpaused.clear() if paused else self._unpaused.set()
        self._heart.start() if self.busy and not paused else self._heart.stop()

    def giving_way(self, job: Callable[[], Any]) -> Any:
        """Run a job with no loop of our own, such as an import, and give way at each of its calls.

        It must take no lock that the UI thread needs.
        """
        before = sys.gettrace()
        sys.settrace(lambda *_: self.give_way())
        try:
            return job()
        finally:
            sys.settrace(before)

    def forget(self) -> None:
        """Skip the jobs that wait, and ignore the outcome of the one that runs."""
        self._generation += 1

    def close(self) -> None:
        """Returns once every job that was not forgotten has run."""
        self._closed = True
        self._unpaused.set()
        self._executor.shutdown()

    def _note_beat(self) -> None:
        self._beat = time.perf_counter()

    def _work(self, generation: int, job: Callable[[], Any], then: Any, otherwise: Any) -> None:
        outcome = None
        if self._gives_way:  # it may have been begun by a page that is still to be painted
            time.sleep(2 * _LATE)
            self.give_way()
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
        if not self.busy:
            self._heart.stop()
        if not (self.busy or self._closed):
            self.idle.emit()
