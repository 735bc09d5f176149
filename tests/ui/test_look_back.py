import numpy as np
import pytest
from PySide6.QtGui import QColor

from gpde_app.core.outputs import EXPRESSIONS
from gpde_app.output.recording import open_recording
from gpde_app.tables.markers import Marker
from gpde_app.tables.results import ResultTable
from gpde_app.ui.state.overview import Digest
from gpde_app.ui.theme import EXPRESSION_COLOURS, current_theme
from gpde_app.ui.widgets.timeline import Timeline
from tests.lab import analyzer, gpde
from tests.ui.user import wait


def look_back(user):
    user.go_to("Look back")
    overview = user.window.overview
    wait(lambda: overview.digest and overview.digest.whole)
    return user.window.look_back


def made_up_table(rows):
    """Ten rows a second of a neutral face."""
    columns = {f"p_{name}": np.full(rows, float(name == "neutral")) for name in EXPRESSIONS}
    columns |= {name: np.zeros(rows) for name in ("expression", "AU12_p", "unsure", "hidden")}
    frames = np.arange(rows, dtype=float)
    return ResultTable(
        columns | {"frame": frames + 1, "timestamp": frames / 10, "success": np.ones(rows)}
    )


def timeline_of(qtbot, table):
    timeline, lanes = Timeline("test"), Digest.of(table).lanes
    qtbot.addWidget(timeline)
    timeline.resize(700, 300)
    timeline.show_lanes(lanes, range(len(lanes.lanes)))
    timeline.cover(*lanes.edges[[0, -1]])
    return timeline


def colour_at(timeline, name, time):
    plot, names = timeline.plot, [lane.name for lane in timeline.lanes]
    y = plot.y() + (names.index(name) + 0.5) * plot.height() / len(names)
    return timeline.grab().toImage().pixelColor(int(timeline.x_of(time)), int(y))


def test_a_video_is_seen_whole_wherever_it_is_played_and_a_click_goes_there(launch, clip):
    user = launch(clip)
    feed = user.sees_a_face().feed
    user.scrub_to(2)
    page = look_back(user)
    timeline = page.timeline

    user.click_at(timeline, timeline.x_of(15.5 / 30), 100)

    wait(lambda: feed.moment.result.frame.number == 16)
    assert timeline.extent == pytest.approx((0, 40 / 30))
    assert colour_at(timeline, "happiness", 17 / 30) == QColor(EXPRESSION_COLOURS["happiness"])
    assert colour_at(timeline, "neutral", 25 / 30) == QColor(current_theme().card)
    assert "face seen in 75%" in page.facts.text
    read = [r.prediction.expression for r in analyzer().analyze_file(clip) if r.prediction]
    share = page.shares.values[EXPRESSIONS.index("happiness")].probability
    assert 0.2 < share == pytest.approx(read.count("happiness") / len(read))

    user.press("+")
    assert timeline.view[1] - timeline.view[0] == pytest.approx(20 / 30)
    assert timeline.view[0] < timeline.playhead < timeline.view[1]
    user.press("0")
    assert timeline.view == timeline.extent
    user.go_to("Live")
    assert len(user.window.course.timeline.data.frames) == 40


def test_an_export_equals_an_analysis_replaces_nothing_and_can_be_corrected(launch, clip, tmp_path):
    gpde("analyze", clip, "--out", tmp_path)
    analysis = tmp_path / f"{clip.stem}.csv"
    before = analysis.read_text()
    user = launch(clip)
    page = look_back(user)

    user.choose(page.export, "ELAN, to a folder…")
    user.answer(tmp_path)

    user.reads("Exported to")
    exported = analysis.with_stem(f"{clip.stem} (2)")
    assert exported.read_text() == analysis.read_text() == before
    assert (tmp_path / "elan" / f"{exported.stem}.eaf").exists()
    recording = open_recording(exported)
    recording.close()
    assert recording.video.samefile(clip)

    user.window.open(str(exported))
    wait(lambda: user.window.feed.replay and user.window.feed.moment)
    user.scrub_to(15)
    user.click(page.wrong)
    assert user.window.page is user.window.label
    assert user.window.feed.moment.result.prediction.expression == "happiness"
    user.press("Esc")
    assert user.window.page is page


def test_without_a_file_it_offers_to_open_one(launch, clip):
    user = launch()
    user.go_to("Look back")

    user.click(user.window.look_back.open_video)
    user.answer(clip)

    assert wait(lambda: user.window.look_back.timeline.lanes)


def test_the_summary_counts_episodes_but_none_of_a_hidden_part():
    table = made_up_table(100)
    table["AU12_p"][[*range(10, 20), *range(40, 45), *range(80, 90)]] = 0.9
    table["hidden"][75:95] = 2  # the mouth
    table["unsure"][:5] = 1

    summary = Digest.of(table).summary

    assert (summary.shares[-1], summary.episodes[-1]) == (0.15, 2)
    assert list(summary.doubts.items()) == [("mouth hidden", 0.2), ("unsure", 0.05)]


def test_one_frame_of_an_hour_shows_and_doubt_is_shaded(qtbot):
    table = made_up_table(36_000)
    table["AU12_p"][20_011] = 1
    table["unsure"][1000:3000] = 1

    timeline = timeline_of(qtbot, table)

    assert colour_at(timeline, "AU12", 2001.15) == QColor(current_theme().accent)
    assert colour_at(timeline, "AU12", 2100) != QColor(current_theme().accent)
    assert colour_at(timeline, "AU12", 200) == QColor(current_theme().doubt)
    assert "In doubt: unsure" in timeline.describe(timeline.x_of(200))


def test_markers_close_together_do_not_overprint(qtbot):
    timeline = timeline_of(qtbot, made_up_table(200))
    timeline.markers = [Marker(3, "The door opens and someone enters"), Marker(5, "Marker 2")]

    (first, text), (second, whole) = timeline.marker_labels()

    assert first.x() + timeline.fontMetrics().horizontalAdvance(text) < second.x()
    assert whole == "Marker 2"
    assert "someone enters" in timeline.describe(timeline.x_of(3))


def test_a_video_is_not_read_while_nobody_looks(launch, clip):
    user = launch(clip)
    user.go_to("Label")
    window = user.sees_a_face()
    window.overview.update()
    wait(lambda: window.feed.held)  # it has played to its end
    assert window.overview.digest is None

    look_back(user)

    assert len(window.overview.digest.lanes.frames) == 40
