"""Runs the window, and watches how long its thread is blocked."""

import time
from itertools import pairwise

from PySide6.QtCore import QEventLoop, Qt, QTimer


def spin(duration, until=lambda: False, first=lambda: None):
    """Returns, in ms, the longest time between two ticks of a timer of 5 ms."""
    loop, ticks = QEventLoop(), [time.perf_counter()]

    def tick():
        ticks.append(time.perf_counter())
        if until() or ticks[-1] > ticks[0] + duration:
            loop.quit()

    timer = QTimer(interval=5, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(tick)
    timer.start()
    first()
    loop.exec()
    return 1000 * max(later - earlier for earlier, later in pairwise(ticks))
