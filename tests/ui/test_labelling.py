import threading

import cv2
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from gpde_app.calibration.origins import frames_from
from gpde_app.calibration.spans import SPAN_FRAMES
from gpde_app.core.profile import Gesture
from gpde_app.model.model import Model
from gpde_app.storage.store import list_profiles, load_profile
from gpde_app.system.digests import file_digest
from gpde_app.tables.labels import read_labels
from gpde_app.ui.widgets.label_editor import AU_KEYS
from gpde_app.ui.widgets.tiles import TileState
from tests.faces import demo_pixels, shipped_bank
from tests.ui.user import pause, wait


def open_frame(user, number):
    window = user.sees_a_face()
    user.go_to("Label")
    user.scrub_to(number)
    wait(lambda: window.label.labelling.draft)
    return window


def test_the_reading_is_accepted_with_one_key_and_told_apart_from_a_correction(launch, clip):
    user = launch(clip)
    window = open_frame(user, 18)
    tiles = window.label.editor.tiles
    assert tiles["happiness"].state == TileState(present=True, proposed=True)
    user.press("Return")
    user.scrub_to(17)
    user.press("2", "Return")

    accepted, corrected = window.personal.profile.samples
    assert (accepted.expression, accepted.accepted) == ("happiness", True)
    assert (corrected.expression, corrected.accepted) == ("anger", False)
    assert accepted.labels["AU12"] and corrected.labels["AU12"]
    assert frames_from(file_digest(clip), [accepted, corrected]) == [18, 17]
    assert window.picture.slider.marks.labelled == {17, 18}


def test_what_was_set_survives_a_step_and_a_closed_window_and_can_be_undone(launch, clip):
    user = launch(clip)
    window = open_frame(user, 15)
    user.press("2")
    user.scrub_to(16)
    (sample,) = window.personal.profile.samples
    assert (sample.expression, sample.labels) == ("anger", {})  # no proposal was accepted

    user.press("Ctrl+Z")
    assert not window.personal.profile.samples
    user.press("3", "Ctrl+Z", "Ctrl+Shift+Z")
    user.scrub_to(17)
    user.press("4", "Esc", "6")
    user.leave()
    assert [s.expression for s in load_profile("default").samples] == ["disgust", "sadness"]


def test_intensity_is_set_by_key_or_by_mouse(launch, clip):
    user = launch(clip)
    window = open_frame(user, 5)
    nose = window.label.editor.tiles["AU09"]
    user.press(AU_KEYS["AU09"], "=", "-")
    assert nose.state == TileState(present=True, intensity=2)
    QTest.mouseClick(nose, Qt.MouseButton.LeftButton, pos=nose.grade_box(5).center())
    user.press(f"Shift+{AU_KEYS['AU12']}", "Return")

    (sample,) = window.personal.profile.samples
    assert sample.intensities["AU09"] == 5 and "AU12" not in sample.labels


def test_a_span_is_labelled_at_once_and_undone_at_once(launch, clip):
    user = launch(clip)
    window = open_frame(user, 20)
    user.press("3", "I")
    user.scrub_to(12)
    assert window.picture.slider.marks.span == (12, 20)
    user.press("Return")

    samples = wait(lambda: window.personal.profile.samples)
    assert [sample.expression for sample in samples] == ["disgust"] * SPAN_FRAMES
    assert frames_from(file_digest(clip), samples) == [12, 14, 15, 17, 18, 20]
    user.press("Ctrl+Z")
    assert not window.personal.profile.samples


def test_each_suggested_frame_takes_one_key(launch, clip):
    user = launch(clip)
    window = open_frame(user, 1)
    page = window.label
    user.press("J")
    suggested = wait(lambda: page.suggestions.numbers)
    assert window.picture.slider.marks.suggested == {*suggested}

    for number in suggested[:4]:
        wait(lambda number=number: page.labelling.number == number)
        user.press("Return")
    assert frames_from(file_digest(clip), window.personal.profile.samples) == suggested[:4]
    assert page.waiting == suggested[4:]
    wait(lambda: page.labelling.number == suggested[4])
    user.press("Ctrl+Z")
    wait(lambda: page.labelling.number == suggested[3])


def test_that_was_wrong_saves_only_the_corrections_and_the_model_follows(launch, cameras):
    cameras.plug(pixels=demo_pixels())
    user = launch()
    window = user.sees_a_face()
    window.personal.edit(lambda history: history.set_gesture(Gesture("Wink")))
    before = window.feed.moment.probabilities["AU04"]

    user.click(window.live.wrong)
    assert window.feed.held
    assert not window.label.save.isEnabled()
    wink = window.label.editor.tiles["Wink"]
    user.click(wink)
    user.click(wink)
    user.press(AU_KEYS["AU04"], "Return")

    (sample,) = window.personal.profile.samples
    assert (sample.expression, sample.labels) == (None, {"AU04": True, "Wink": False})
    assert window.live.isVisible()
    wait(lambda: window.feed.moment.probabilities["AU04"] > before + 0.2)


def test_a_frame_labelled_again_here_or_in_the_review_is_kept_once(launch, clip):
    user = launch(clip)
    window = open_frame(user, 15)
    tiles = window.label.editor.tiles
    user.press("2", "0", "Return")
    user.scrub_to(5)
    assert not tiles["anger"].state.present
    user.scrub_to(15)
    assert tiles["anger"].state == TileState(present=True)

    user.go_to("Review")
    user.press("6")
    user.go_to("Label")
    assert tiles["sadness"].state.present
    (sample,) = window.personal.profile.samples
    assert sample.labels == dict.fromkeys(shipped_bank().aus, False)
    wait(lambda: window.feed.moment.result.prediction.aus.personal)  # though the video is paused


@pytest.mark.real_clip
def test_a_real_face_is_labelled_through_the_controls(launch, data):
    rows = [row for row in read_labels(data / "pedfe/frames.csv") if row.expression]
    smile = next(row for row in rows if row.expression == "happiness" and row.aus.get("AU12"))
    rest = next(row for row in rows if row.file == smile.file and row.expression == "neutral")
    user = launch(smile.file)

    for row in (rest, smile):
        window = open_frame(user, row.frame)
        tiles = window.label.editor.tiles
        user.click(tiles[row.expression])
        for au in row.aus.keys() & tiles.keys():
            if tiles[au].state.present is None:
                user.click(tiles[au])
            if tiles[au].state.present != row.aus[au]:
                user.click(tiles[au])
        user.click(window.label.save)
    user.waits_for_the_fit()

    for sample, row in zip(load_profile("default").samples, (rest, smile), strict=True):
        assert all(sample.labels[au] == row.aus[au] for au in row.aus.keys() & tiles.keys())
    wait(lambda: window.feed.moment.result.prediction.aus.personal)
    assert window.feed.moment.result.prediction.expression == "happiness"


def test_closing_during_a_fit_keeps_the_frame(launch, clip, monkeypatch):
    user = launch(clip)
    window = user.sees_a_face()
    fit, fitting, closed = Model.__init__, threading.Event(), threading.Event()

    def slow_fit(*arguments):
        fitting.set()
        assert closed.wait(60)
        fit(*arguments)

    monkeypatch.setattr(Model, "__init__", slow_fit)
    monkeypatch.setattr(
        window.outlets, "close", lambda close=window.outlets.close: (close(), closed.set())
    )
    open_frame(user, 15)
    user.press("5", "Return")
    wait(fitting.is_set)
    user.leave()

    assert [sample.expression for sample in load_profile("default").samples] == ["happiness"]


def test_a_key_pressed_while_a_video_plays_labels_the_frame_on_screen(launch, clip):
    user = launch(clip)
    window = open_frame(user, 1)
    user.press("Space")
    wait(lambda: window.feed.moment.result.frame.number > 1)

    user.press("3")
    seen = window.feed.moment.result.face
    pause(0.15)
    user.press("Return")

    (sample,) = window.personal.profile.samples
    assert (sample.face, sample.expression) == (seen, "disgust")


def test_a_photo_can_be_labelled_but_not_played_or_guided(launch, tmp_path):
    cv2.imwrite(str(tmp_path / "photo.png"), demo_pixels())
    user = launch(tmp_path / "photo.png")
    window = user.sees_a_face()

    user.go_to("Calibrate")
    assert not window.calibrate.begin.isVisible()
    assert not (window.picture.hold.isVisible() or window.picture.slider.isVisible())
    user.go_to("Label")
    wait(lambda: window.label.labelling.draft)
    user.press("1", "Return")
    assert [sample.expression for sample in window.personal.profile.samples] == ["neutral"]


def test_the_person_in_a_video_can_get_a_profile_of_their_own(launch, clip):
    user = launch(clip)
    window = open_frame(user, 18)
    assert "“default”" in window.label.news.text

    user.press("2")
    user.click(window.label.someone_else)
    user.answer("Guest")
    wait(lambda: "“Guest”" in window.label.news.text)
    user.click(window.label.save)
    user.leave()

    assert [sample.expression for sample in load_profile("Guest").samples] == ["anger"]
    assert list_profiles() == ["Guest"]
