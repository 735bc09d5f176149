"""Control from the window. What it presses arrives on a screen of the tests' own."""

from dataclasses import replace

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from gpde_app.control.bindings import with_controls
from gpde_app.core.profile import Gesture, Profile, Sample
from gpde_app.storage.store import create_profile, export_profile, load_profile
from tests.control.acting import bound
from tests.control.desk import desk_on, own_screen
from tests.faces import demo_face, demo_pixels, demo_profile
from tests.ui.user import pause, wait


@pytest.fixture
def desk(qapp):
    with own_screen() as screen, desk_on(screen) as desk:
        yield desk


def open_tab(user, title):
    user.go_to("Control")
    user.click(next(tab for tab in user.window.control.tabs.buttons if tab.text() == title))
    return getattr(user.window.control, title.lower())


def pick(box, value):
    box.showPopup()
    box.view().setCurrentIndex(box.model().index(box.findData(value), 0))
    QTest.keyClick(box.view(), Qt.Key.Key_Return)


def slide(user, slider, share):
    user.click_at(slider, share * slider.width(), slider.height() / 2)


def test_a_binding_is_made_by_clicks_and_is_off_until_turned_on(desk, launch, cameras):
    cameras.plug(pixels=demo_pixels("happiness"))
    user = launch()
    window, control = user.sees_a_face(), user.window.control
    page = open_tab(user, "Bindings")
    user.click(control.power)
    user.reads("nothing to control")
    assert page.empty.isVisible()

    for box, value in (page.form.signal, "AU12"), (page.form.action, "hold"), (page.form.key, "w"):
        pick(box, value)
    user.click(page.form.modifiers["alt"])
    user.click(page.form.add)
    assert page.list.currentItem().text() == "Lip corners up (AU12): Hold Alt+W"
    slide(user, page.tuning.meter, 0.3)
    wait(lambda: page.tuning.meter.level > 0.6 and control.switch.monitor.last)
    user.waits_for_the_fit()
    assert load_profile("default").controls.tunings[0].threshold == pytest.approx(0.3, abs=0.02)
    assert (desk.seen, control.panel.isVisible()) == ([], False)

    user.click(control.power)
    desk.waits_for("+w", pause)
    wait(lambda: "Control is on" in control.panel.status.text())
    assert control.panel.isVisible()
    assert control.panel.windowFlags() & Qt.WindowType.WindowStaysOnTopHint
    assert control.tray.toolTip() == "GPDE: Control is on"

    user.click(control.panel.pause)
    desk.waits_for("-Alt_L", pause)
    desk.press_stop_keys()
    user.reads("stopped with Ctrl+Shift+F12")
    assert not control.panel.isVisible()

    control.tray.power.trigger()
    desk.waits_for("+w", pause)
    window.close()
    assert not desk.anything_down


def test_hands_free_it_starts_minimised_and_is_silent_while_calibrating(
    desk, launch, cameras, clip
):
    create_profile("me", bound("AU12 hold:w"))
    camera = cameras.plug(pixels=demo_pixels("happiness"))
    user = launch(profile="me")
    window, control = user.window, user.window.control
    control.start_hands_free()
    assert window.isMinimized()
    desk.waits_for("+w", pause)
    camera.frozen = True
    desk.waits_for("-w", pause)
    camera.frozen = False
    desk.waits_for("+w", pause)

    user.click(control.panel.open)
    wait(lambda: not window.isMinimized())
    user.go_to("Calibrate")
    user.click(window.calibrate.begin)
    wait(lambda: "teaching" in control.panel.status.text() and not desk.anything_down)
    user.click(window.calibrate.guiding.stop)
    wait(lambda: desk.anything_down)

    window.open(str(clip))
    user.reads("no longer your camera's")
    wait(lambda: not desk.anything_down)


def test_on_wayland_it_says_what_to_do(launch, monkeypatch):
    create_profile("me", bound("AU12 hold:w"))
    user = launch("demo", "me")
    monkeypatch.setenv("XDG_SESSION_TYPE", "wayland")
    monkeypatch.setenv("DISPLAY", "")
    user.window.control.start_hands_free()
    user.reads("choose an X11 session")
    assert not (user.window.control.switch.on or user.window.isMinimized())


def test_bindings_from_elsewhere_are_shown_and_wait(launch, tmp_path):
    create_profile("theirs", with_controls(bound("nod key:ctrl+w Web", dwell=1), active_set="Web"))
    file = export_profile("theirs", tmp_path / "gift")
    user = launch("demo", str(file))
    control = user.sees_a_face().control
    user.go_to("Control")
    user.click(control.power)
    user.reads("until you accept")
    assert control.offered.item(0).text() == "Web: Nod: Press Ctrl+W"
    user.click(control.accept)

    page = open_tab(user, "Pointer")
    slide(user, page.settings["left"].slider, 1)
    user.click(page.dwells)
    user.click(open_tab(user, "Bindings").new_set)
    user.waits_for_the_fit()
    saved = load_profile(file).controls
    assert (saved.accepted, saved.sets) == (True, ["Set 1", "Web"])
    assert (saved.pointer.left, saved.pointer.dwell) == (5, 0)


def test_a_gesture_is_taught_judged_renamed_and_removed(launch, brisk):
    user = launch("demo")
    window, page = user.sees_a_face(), open_tab(user, "Gestures")
    user.type(page.name, "=1+1")
    user.click(page.teach)
    user.reads("cannot name a gesture")

    page.name.clear()
    user.click(page.teach)
    take = window.calibrate.guiding.guide.prompts[1]
    wait(lambda: "“Gesture 1” is learnt" in page.verdict.text() + page.warning.text())
    user.click(page.rename)
    user.answer("Glad brows")
    user.waits_for_the_fit()
    page.events.clear()
    window.feed.act(take)
    wait(page.events.count)
    assert page.events.item(0).text().endswith("Glad brows")

    user.click(page.remove)
    assert window.personal.profile == Profile()


@pytest.mark.parametrize("remedy", ["not_it", "absent"])
def test_a_false_event_is_mended(launch, cameras, remedy):
    takes = [Sample(demo_face("surprise", take), labels={"Gape": True}) for take in range(3)]
    rest = demo_profile(("rest",))
    gape = Gesture("Gape", threshold=0.3)
    create_profile("me", replace(rest, samples=(*rest.samples, *takes), gestures=(gape,)))
    camera = cameras.plug(pixels=demo_pixels("jaw"))
    user = launch(profile="me")
    window, page = user.sees_a_face(), open_tab(user, "Gestures")
    wait(lambda: window.control.switch.monitor.last)
    window.feed.hold(remedy == "absent")
    user.click(getattr(page, remedy))
    user.reads("no longer counts")
    window.feed.hold(False)
    wait(lambda: page.tuning.meter.level < 0.2)
    camera.pixels = demo_pixels("surprise")
    wait(lambda: page.tuning.meter.level > 0.6)
