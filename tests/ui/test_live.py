import threading
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtGui import QImage

from gpde_app.core.outputs import AUS, EXPRESSIONS
from gpde_app.core.profile import Gesture, Profile, Sample
from gpde_app.model.face_state import FaceState
from gpde_app.model.model import Model
from gpde_app.model.owner import Owner
from gpde_app.pipeline import Pipeline
from gpde_app.storage.store import create_profile
from gpde_app.tracking.tracker import Tracker
from gpde_app.ui.state.history import SPAN
from tests.faces import demo_face, demo_pixels, shipped_bank
from tests.ui.user import wait


def drawn(bars):
    return np.array([value.probability for value in bars.values])


def test_it_predicts_before_any_calibration(launch):
    window = launch("demo").sees_a_face()

    assert drawn(window.live.aus).shape == (len(AUS),)
    assert drawn(window.live.expressions).sum() == pytest.approx(1)
    assert window.picture.preview.landmarks.shape == (49, 2)
    assert len(window.live.weights.bars) == len(shipped_bank().experts)
    wait(lambda: "Generic" in window.live.detail.text)
    assert window.live.calibrate.isVisible()


def test_one_switch_compares_with_the_generic_model(launch, calibrated, cameras):
    cameras.plug(pixels=demo_pixels("disgust"))
    user = launch(profile=calibrated)
    window = user.sees_a_face()
    assert np.isnan([value.generic for value in window.live.aus.values]).all()

    user.click(window.live.compare)
    wait(lambda: window.feed.moment.generic)

    generic = Model(shipped_bank()).predict(window.feed.moment.result.face).expressions
    bars = window.live.expressions
    assert [value.generic for value in bars.values] == pytest.approx(generic.probabilities)
    assert list(drawn(bars)) != list(generic.probabilities)


def test_no_old_value_lingers_when_the_face_leaves(launch, cameras):
    camera = cameras.plug(pixels=demo_pixels())
    window = launch().sees_a_face()

    camera.pixels = np.full_like(camera.pixels, 128)
    wait(lambda: window.live.headline.text == "No face")

    assert not window.live.aus.values
    assert not window.live.expressions.values
    assert not window.live.weights.bars
    assert not window.live.experts.parts.parts
    assert window.picture.preview.landmarks is None
    assert not window.picture.pose.text
    assert not window.live.wrong.isEnabled()
    assert not window.feed.trail.table.success[-1]


def change_predictions(monkeypatch, **fields):
    update = FaceState.update

    def changed(*arguments):
        prediction, events = update(*arguments)
        return prediction and replace(prediction, **fields), events

    monkeypatch.setattr(FaceState, "update", changed)


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({}, "No expression stands out"),
        ({"confidence": 0.2}, "Hard to see"),
        ({"hidden": ("mouth",), "confidence": 0.2}, "Mouth hidden"),
        ({"talking": True}, "Talking · No expression"),
    ],
)
def test_unsure_is_a_visible_state(launch, monkeypatch, fields, words):
    plain = {"unsure": True, "confidence": 1, "hidden": (), "talking": False}
    change_predictions(monkeypatch, **plain | fields)

    live = launch("demo").sees_a_face().live

    assert live.headline.text == "Unsure"
    assert live.state.text.startswith(words)


def test_bars_show_intensity_and_grey_out_a_hidden_part(launch, monkeypatch):
    change_predictions(monkeypatch, intensities={"AU12": 3.5, "AU04": 2}, hidden=("eyes",))

    bars = launch("demo").sees_a_face().live.aus

    values = {row.code: value for row, value in zip(bars.rows, bars.values, strict=True)}
    assert (values["AU12"].length, values["AU12"].text) == (0.7, "3.5")
    assert values["AU25"].text == f"{values['AU25'].probability:.0%}"
    assert values["AU04"].text == "\N{EN DASH}"
    assert [au for au in values if values[au].hidden] == [
        "AU01", "AU02", "AU04", "AU05", "AU06", "AU07", "AU43"
    ]  # fmt: skip


def test_a_slow_analysis_takes_the_newest_camera_frame_off_the_ui_thread(
    launch, cameras, monkeypatch
):
    process, seen = Pipeline.track, []

    def slowly(pipeline, frame):
        seen.append((frame.number, threading.current_thread()))
        threading.Event().wait(0.1)
        return process(pipeline, frame)

    monkeypatch.setattr(Pipeline, "track", slowly)
    cameras.plug(pixels=demo_pixels())
    launch()
    wait(lambda: len(seen) > 4)

    numbers, threads = zip(*seen, strict=True)
    assert numbers[-1] - numbers[0] > len(numbers)
    assert threading.main_thread() not in threads


def test_a_frozen_picture_stays_while_analysis_goes_on(launch):
    user = launch("demo")
    feed = user.sees_a_face().feed

    user.press("Space")
    frozen, then = feed.moment, feed.trail.now
    wait(lambda: feed.trail.now > then + 0.1)
    assert feed.moment is frozen

    user.press("Space")
    wait(lambda: feed.moment is not frozen)


def test_the_timeline_scrolls_through_the_chosen_output(launch):
    window = launch("demo").sees_a_face()
    timeline, feed = window.course.timeline, window.feed
    assert tuple(lane.name for lane in wait(lambda: timeline.lanes)) == EXPRESSIONS

    window.course.choice.setCurrentText("AU12  Lip corners up")

    assert [lane.name for lane in timeline.lanes] == ["AU12"]
    assert timeline.view == (feed.trail.now - SPAN, feed.trail.now)
    assert timeline.data.frames[-1] == feed.moment.result.frame.number


def test_only_labels_of_expressions_and_units_count_as_adapting(launch):
    wink = Sample(demo_face(), labels={"wink": True})
    create_profile("Few", Profile((wink,), (Gesture("wink"),)))
    user = launch("demo", "Few")
    window = user.sees_a_face()
    wait(lambda: window.live.detail.text.startswith("Generic"))

    window.personal.edit(lambda history: history.add([Sample(demo_face(), "neutral")]))

    wait(lambda: "from 1 of your frames" in window.live.detail.text)
    assert window.live.calibrate.isVisible()


def test_another_persons_face_is_said_to_be_read_without_the_profile(
    launch, calibrated, monkeypatch
):
    monkeypatch.setattr(Owner, "strangers", lambda _, together: [True] * len(together))

    user = launch("demo", calibrated)
    live = user.sees_a_face().live
    assert live.detail.text.startswith("Not the profile's face")
    assert not live.weights.reading.personal

    user.click(live.anyway)

    wait(lambda: live.detail.text.startswith("Adapted to you") and live.weights.reading.personal)


def test_on_a_video_the_main_button_leads_to_labelling(launch, clip):
    user = launch(clip)
    window = user.sees_a_face()

    user.click(window.live.calibrate)

    assert window.page is window.label


@pytest.mark.parametrize("zoomed", [False, True])
def test_the_points_are_drawn_on_the_mirrored_face(launch, cameras, zoomed):
    off_centre = np.roll(demo_pixels(), 130, axis=1)
    cameras.plug(pixels=off_centre)
    user = launch()
    window = user.sees_a_face()
    if zoomed:
        user.choose(window.header.view, "Zoom in on the face")

    image = window.picture.preview.grab().toImage().convertToFormat(QImage.Format.Format_RGB32)
    shown = np.array(image.constBits()).reshape(image.height(), image.width(), 4)[..., :3].copy()
    dots = np.argwhere((np.abs(shown - np.array([0xFF, 0xF9, 0x7D])) < 50).all(axis=2))[:, ::-1]
    face = Tracker().track(shown)

    assert dots.mean(axis=0) == pytest.approx(face.landmarks.mean(axis=0), abs=8)
    assert (face.height > image.height() * 0.65) == zoomed
    assert zoomed or dots[:, 0].mean() < image.width() / 2
