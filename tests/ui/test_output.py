import csv
import json
import socket
import subprocess
import sys

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from pythonosc.osc_packet import OscPacket

from gpde_app import Analyzer
from gpde_app.output.streams import Stream, lsl
from gpde_app.tables.columns import EXPRESSION_COLUMNS
from gpde_app.tables.markers import read_markers
from gpde_app.tables.results import read_results
from tests.faces import shipped_bank
from tests.ui.user import wait


def start_recording(user, folder, video=False):
    window = user.sees_a_face()
    user.go_to("Record and stream")
    window.output.folder.setText(str(folder))
    if video:
        user.click(window.output.video)
    user.click(window.output.record)
    return wait(lambda: window.outlets.recorder).table


def test_window_command_line_and_python_give_the_same_numbers(launch, calibrated, clip, tmp_path):
    command = ["analyze", str(clip), "--out", str(tmp_path / "batch"), "--profile", calibrated]
    main = "from gpde_app.cli import main; main()"
    subprocess.run([sys.executable, "-c", main, *command], check=True, capture_output=True)
    results = Analyzer(calibrated).analyze_file(clip)
    python = [r.prediction.aus.probabilities if r.face else [np.nan] * len(r.aus) for r in results]
    user = launch(clip, calibrated)
    user.sees_a_face()
    user.scrub_to(17)

    table = start_recording(user, tmp_path / "window")
    user.reads("The recording is saved")

    assert table.read_text() == (tmp_path / "batch" / f"{clip.stem}.csv").read_text()
    np.testing.assert_allclose(read_results(table).aus, python, atol=6e-5)


def test_a_recording_reopens_with_video_and_markers_for_scrubbing(launch, tmp_path):
    user = launch("demo")
    window = user.window
    table = start_recording(user, tmp_path, video=True)
    began = window.feed.trail.now
    wait(lambda: window.feed.trail.now > began + 0.4)
    user.press("M")
    window.output.marker.setText("<b>{door}")
    user.press("M")
    wait(lambda: window.feed.trail.now > began + 1.2)
    wait(lambda: window.header.record.text() not in ("■ Stop 0:00", "● Record"))
    user.press("Ctrl+R")

    user.click(window.output.reopen)
    wait(lambda: window.feed.replay and window.feed.moment)
    recorded, timeline = read_results(table), window.look_back.timeline
    row = len(recorded) // 2
    wait(lambda: timeline.data)
    user.click_at(timeline, timeline.x_of(recorded.edges[row : row + 2].mean()), 100)
    wait(lambda: window.feed.held and window.feed.moment.result.frame.number == row + 1)

    assert [marker.text for marker in timeline.markers] == ["Marker 1", "<b>{door}"]
    user.go_to("Live")
    np.testing.assert_equal([bar.probability for bar in window.live.aus.values], recorded.aus[row])
    assert window.picture.preview.frame.pixels.shape == (480, 640, 3)
    assert not window.header.record.isEnabled()


def test_closing_the_window_finishes_the_recording(launch, tmp_path):
    user = launch("demo")
    table, frames = start_recording(user, tmp_path), []
    user.window.feed.arrived.connect(frames.append)
    wait(lambda: len(frames) > 10)

    user.leave()

    assert len(read_results(table)) >= 10
    assert table.read_text().endswith("\n")


def test_a_folder_that_cannot_be_written_is_reported(launch, tmp_path):
    (tmp_path / "file").touch()
    user = launch("demo")
    window = user.sees_a_face()
    window.output.folder.setText(str(tmp_path / "file" / "below"))

    user.click(window.header.record)

    user.reads("below")
    wait(window.header.record.isEnabled)
    assert not window.header.record.isChecked()


def test_osc_reaches_a_receiver_on_this_machine(launch):
    user = launch("demo")
    window = user.sees_a_face()
    user.go_to("Record and stream")
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as receiver:
        receiver.bind(("127.0.0.1", 0))
        receiver.settimeout(30)
        user.type(window.output.port, str(receiver.getsockname()[1]))
        assert window.output.port.value() == receiver.getsockname()[1]

        user.click(window.output.switches["OSC"])
        wait(window.header.streaming.isVisible)
        packet = OscPacket(receiver.recv(65536))
        user.click(window.output.switches["OSC"])
        wait(lambda: not window.outlets.busy)

    values = {timed.message.address: timed.message.params[0] for timed in packet.messages}
    assert values["/gpde/success"] == 1
    assert 0 <= values["/gpde/AU12_p"] <= 1
    assert not window.header.streaming.isVisible()


@pytest.fixture
def shared(monkeypatch):
    """What would have gone to the local network."""
    messages = []

    class Private(Stream):
        def __init__(self, aus):
            assert aus == shipped_bank().aus
            super().__init__("LSL stream")

        def _deliver(self, message):
            if messages == ["broken"]:
                raise OSError("broken")
            messages.append(message)

    monkeypatch.setattr(lsl, "LslStream", Private)
    return messages


def test_sharing_with_the_network_is_never_remembered(launch, shared):
    user = launch("demo")
    user.go_to("Record and stream")
    user.click(user.window.output.switches["LSL"])
    wait(lambda: shared)
    user.leave()
    shared.clear()

    user = launch("demo")
    user.go_to("Record and stream")

    assert not user.sees_a_face().output.switches["LSL"].isChecked()
    assert not shared


def test_a_stream_that_breaks_is_switched_off_and_reported(launch, shared):
    shared.append("broken")
    user = launch("demo")
    user.go_to("Record and stream")

    user.click(user.window.output.switches["LSL"])

    user.reads("The LSL stream has stopped")
    wait(lambda: not user.window.output.switches["LSL"].isChecked())


def test_json_lines_are_printed_while_their_switch_is_on(launch, capfd):
    user = launch("demo")
    window, frames = user.sees_a_face(), []
    user.go_to("Record and stream")
    user.click(window.output.switches["JSON"])
    wait(window.header.streaming.isVisible)
    window.feed.arrived.connect(frames.append)
    wait(lambda: len(frames) > 3)

    user.click(window.output.switches["JSON"])
    wait(lambda: not window.outlets.busy)
    printed = {row["frame"]: row for row in map(json.loads, capfd.readouterr().out.splitlines())}
    moment = next(each for each in frames if each.result.frame.number in printed)
    frames.clear()
    wait(lambda: len(frames) > 3)

    row = printed[moment.result.frame.number]
    assert row["AU12_p"] == pytest.approx(moment.probabilities["AU12"], abs=1e-4)
    assert not capfd.readouterr().out


def test_an_empty_folder_means_the_usual_one_and_enter_sets_a_marker(launch, tmp_path, monkeypatch):
    monkeypatch.setattr("gpde_app.ui.pages.output.user_documents_path", lambda: tmp_path)
    user = launch("demo")
    table = start_recording(user, "")

    user.type(user.window.output.marker, "door")
    QTest.keyClick(user.window.output.marker, Qt.Key.Key_Return)
    user.leave()

    assert table.parent == tmp_path / "GPDE recordings"
    assert [marker.text for marker in read_markers(table)] == ["door"]


def test_a_trimmed_table_replays_with_its_own_gestures(launch, tmp_path):
    row = {"frame": 1, "timestamp": 0, "success": 1, "expression": "neutral"}
    row |= dict.fromkeys((*EXPRESSION_COLUMNS, *(f"{au}_p" for au in ("AU12", "AU38"))), 0.1)
    row |= {"gesture_Wink_p": 0.9, "gesture_Wink_c": 1}
    with (tmp_path / "trimmed.csv").open("w", newline="") as file:
        csv.writer(file).writerows([row, row.values()])
    window = launch(tmp_path / "trimmed.csv").sees_a_face()

    window.course.choice.setCurrentText("Gestures")

    assert [lane.name for lane in wait(lambda: window.course.timeline.lanes)] == ["Wink"]
    assert window.picture.preview.caption == "Recorded without video"
    assert not window.picture.pose.text
    assert [bar.code for bar in window.live.aus.rows] == ["AU12", "AU38"]
