from PySide6.QtCore import QObject

from gpde_app.ui.state.pacing import Steps, Throttle
from tests.ui.user import wait


def test_a_throttle_acts_at_once_and_then_once_for_all_requests_since(qapp):
    owner, shown, value = QObject(), [], [0]
    throttle = Throttle(lambda: shown.append(value[0]), 10, owner)
    for value[0] in range(5):
        throttle.request()
    assert shown == [0]

    wait(lambda: not throttle.isActive())
    assert shown == [0, 4]


def test_an_urgent_request_does_not_wait(qapp):
    owner, calls = QObject(), []
    throttle = Throttle(lambda: calls.append(1), 60_000, owner)
    throttle.request()
    throttle.request(urgent=True)
    assert len(calls) == 2


def test_new_steps_replace_those_that_are_left(qapp):
    owner, done = QObject(), []
    steps = Steps(owner)
    steps.take(map(done.append, "abc"))
    steps.take(map(done.append, "xyz"))
    assert not done

    wait(lambda: not steps.isActive())
    assert done == list("xyz")
