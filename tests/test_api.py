import os
import re
import subprocess
import sys
import threading
from contextlib import closing
from itertools import islice
from pathlib import Path

import cv2
import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import gpde_app
from gpde_app import GpdeError, as_row
from gpde_app.api import track_file
from gpde_app.pipeline import Pipeline
from gpde_app.sources.files import open_file
from tests.faces import demo_pixels
from tests.lab import analyzer, gpde, story_pictures, write_photo, write_story, write_video


def test_the_manuals_examples_run(tmp_path, monkeypatch, capsys):
    manual = (Path(__file__).parents[1] / "docs" / "python.md").read_text("utf-8")
    monkeypatch.chdir(tmp_path)
    write_story(tmp_path / "interview.avi")
    write_photo(tmp_path / "smile.jpg", demo_pixels("happiness"))
    Path("labels.csv").write_text(
        "file,frame,expression\ninterview.avi,1,neutral\nsmile.jpg,,happy"
    )
    gpde("analyze", "interview.avi", "--out", "results")
    Path("sheet.csv").write_text("participant,file\np,smile.jpg")
    Path("coding.csv").write_text("start,end,code\n0.17,0.7,smile")
    names = {}
    for example in re.findall(r"```python\n(.*?)```", manual, re.DOTALL):
        exec(example, names)
    assert "happiness" in capsys.readouterr().out
    assert (len(names["rows"]), len(names["profile"].samples)) == (20, 2)
    assert Path("results/elan/interview.eaf").exists() and Path("study/report.html").exists()


def test_importing_loads_nothing_slow_and_analysing_no_qt():
    script = """
import sys, gpde_app
assert not {"numpy", "cv2"} & set(sys.modules)
gpde_app.Analyzer()
import gpde_app.study.batch.job
assert not {"PySide6", "sklearn", "matplotlib", "pyarrow", "pylsl"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_every_public_name_is_there():
    assert all(getattr(gpde_app, name) for name in gpde_app.__all__)
    assert not hasattr(gpde_app, "nothing")


def test_a_second_pass_and_single_frames_give_the_same_numbers(tmp_path):
    clip = write_story(tmp_path / "a.avi")
    first, second = (list(analyzer().analyze_file(clip)) for _ in range(2))
    analyzer().reset()
    single = [analyzer().analyze_frame(r.frame.pixels, r.frame.timestamp) for r in first]
    assert list(map(as_row, first)) == list(map(as_row, second)) == list(map(as_row, single))
    with pytest.raises(GpdeError, match="reset"):
        analyzer().analyze_frame(demo_pixels(), 0.0)


def test_a_frame_takes_one_blas_thread_and_the_callers_setting_stays(tmp_path, monkeypatch):
    def threads(*_):
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    photo = write_photo(tmp_path / "a.png", demo_pixels())
    analyzer().reset()
    monkeypatch.setattr(Pipeline, "read", lambda *_: [threads()])
    with threadpool_limits(2, "blas"):
        before = threads()
        assert analyzer().analyze_frame(demo_pixels()) == {1}
        assert analyzer().analyze_frame(demo_pixels(), 0.0) == {1}
        assert [(inside, threads()) for inside in analyzer().analyze_file(photo)] == [({1}, before)]


def test_a_truncated_video_warns(tmp_path):
    os.truncate(clip := write_story(tmp_path / "a.avi"), clip.stat().st_size // 2)
    with pytest.warns(UserWarning, match="ends after"):
        assert list(analyzer().analyze_file(clip))


@pytest.mark.parametrize("pixels", [None, np.zeros((9, 9), np.uint8), np.zeros((9, 9, 3))])
def test_other_pixels_are_refused(pixels):
    with pytest.raises(GpdeError, match="8-bit BGR"):
        analyzer().analyze_frame(pixels)


@pytest.mark.parametrize("size", [(640, 480), (1920, 1080)])
def test_any_number_of_cores_tracks_the_same_frames(tmp_path, size):
    pictures = [cv2.resize(picture, size) for picture in story_pictures()]
    path, threads = write_video(tmp_path / "story.avi", pictures), threading.active_count()

    def track(spare_cores, frames=None):
        pipeline = analyzer().pipeline()
        with open_file(path) as video, closing(track_file(pipeline, video, spare_cores)) as scenes:
            return [
                (scene.frame.number, [each.face.points.tolist() for each in scene.subjects])
                for scene in islice(scenes, frames)
            ]

    alone = track(0)

    assert len(alone) == len(pictures)
    assert track(1) == track(2) == alone
    assert track(2, frames=3) == alone[:3]
    assert threading.active_count() == threads
