import cv2
import numpy as np
import pytest
from PySide6.QtCore import QPointF

from gpde_app.tables.results import read_results
from tests.faces import demo_pixels
from tests.ui.user import pause, wait

LEFT, RIGHT = (240, 240), (800, 240)
FRAMES = 8


@pytest.fixture(scope="module")
def pair():
    """A smaller face that smiles, and at its right a larger one at rest."""
    left = np.full((480, 480, 3), 128, np.uint8)
    left[60:420] = cv2.resize(demo_pixels("happiness"), (480, 360))
    return np.hstack([left, demo_pixels()])


@pytest.fixture(scope="module")
def dyad(pair, tmp_path_factory):
    path = tmp_path_factory.mktemp("dyad") / "dyad.avi"
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"MJPG"), 30, pair.shape[1::-1])
    for _ in range(FRAMES):
        writer.write(pair)
    writer.release()
    return path


def click_on(user, point):
    preview = user.window.picture.preview
    preview.grab()
    user.click_at(preview, *preview.from_frame.map(QPointF(*point)).toTuple())


def reads_left(window):
    return window.feed.moment and window.feed.moment.number("face_x") < 480


def record(user, folder):
    user.window.output.folder.setText(str(folder))
    user.click(user.window.header.record)
    user.reads("The recording is saved")
    return user.window.output.last


def test_a_click_on_the_mirrored_picture_chooses_a_face(launch, cameras, pair):
    cameras.plug(pixels=pair)
    user = launch()
    window = user.sees_a_face()
    wait(lambda: window.picture.crowd.text.startswith("2 faces"))
    assert window.picture.crowd.isVisible()
    assert not reads_left(window)
    assert [face.x < 480 for face in window.picture.preview.bystanders] == [True]

    click_on(user, LEFT)

    wait(lambda: reads_left(window) and window.live.headline.text == "Happiness")
    assert [face.x < 480 for face in window.picture.preview.bystanders] == [False]


def test_a_paused_video_stays_paused_when_all_are_followed(launch, dyad):
    user = launch(dyad)
    window = user.sees_a_face()
    user.scrub_to(4)

    user.click(window.picture.everyone)

    wait(lambda: len(window.picture.preview.faces) == 2)
    pause(0.1)
    assert window.feed.held and window.feed.moment.result.frame.number == 1


def test_the_timeline_and_a_recording_keep_to_the_clicked_face(launch, dyad, tmp_path):
    user = launch(dyad)
    window = user.sees_a_face()
    wait(lambda: window.feed.held)

    click_on(user, LEFT)

    wait(lambda: reads_left(window))
    wait(lambda: "Happiness" in window.course.timeline.describe(300))
    assert (read_results(record(user, tmp_path))["face_x"] < 480).tolist() == [True] * FRAMES


def test_everyone_is_followed_recorded_and_replayed(launch, dyad, tmp_path):
    user = launch(dyad)
    window = user.sees_a_face()
    user.click(window.picture.everyone)
    wait(lambda: [face.face_id for face in window.picture.preview.faces] == [0, 1])

    path = record(user, tmp_path)

    table = read_results(path)
    assert table.frames.tolist() == np.repeat(np.arange(FRAMES) + 1, 2).tolist()
    assert table["face_id"].tolist() == [0, 1] * FRAMES
    window.open(path)
    wait(lambda: window.feed.replay and window.feed.held and reads_left(window))
    assert window.feed.replay.frame_count == FRAMES
    assert window.live.headline.text == "Happiness"

    click_on(user, RIGHT)

    wait(lambda: window.picture.preview.chosen_id == 1)
    wait(lambda: "Neutral" in window.course.timeline.describe(300))
