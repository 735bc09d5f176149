"""Times the window's slow tasks, on small and on ten times larger inputs.

It needs a screen and ffmpeg: python -m benchmarks.window_tasks [SCALE...]
"""

import os
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from functools import partial
from itertools import cycle
from pathlib import Path

from benchmarks.spinning import spin
from gpde_app.core.profile import Profile
from gpde_app.output.exports import Format
from gpde_app.storage.store import create_profile
from gpde_app.ui.application import create_application, launch
from tests.faces import demo_profile, write_demo_clip
from tests.lab import GPDE, ffmpeg

PATIENCE = 300  # seconds


def prepare(folder, scale):
    """A profile of 30 frames, a video of 10 s and a table of 5 minutes, all times the scale."""
    samples = demo_profile().samples
    copies = [
        replace(sample, id=f"{sample.id}-{copy}", group=f"{sample.group}-{copy}")
        for copy in range(scale)
        for sample in samples
    ]
    create_profile("many", Profile(tuple(copies)))
    clip = write_demo_clip(folder / "clip.avi", ("rest", "happiness", "surprise", "anger"), 15)
    ffmpeg("-stream_loop", -1, "-i", clip, "-t", 10 * scale, folder / "video.mp4")
    subprocess.run([*GPDE, "analyze", clip, "--out", folder], check=True, capture_output=True)
    header, *rows = (folder / "clip.csv").read_text().splitlines(keepends=True)
    with (folder / "table.csv").open("w") as table:
        table.write(header)
        for number, row in zip(range(9000 * scale), cycle(rows)):
            table.write(f"{number + 1},{number / 30:.6f},{row.split(',', 2)[2]}")


def time_task(title, first, until):
    began = time.perf_counter()
    block = spin(PATIENCE, until, first)
    seconds = time.perf_counter() - began
    assert until(), title
    print(f"{title:32}{seconds:7.2f} s, longest block {max(block, spin(0.3)):4.0f} ms", flush=True)


def time_tasks(folder):
    window = launch("demo", None, None)
    personal, overview, exported = window.personal, window.overview, []
    spin(PATIENCE, lambda: window.live.aus.values)
    spin(2)

    def fitted():
        return personal.name == "many" and not (personal.busy or personal.fitting)

    def add_frame():
        personal.edit(lambda history: history.add([replace(personal.profile.samples[0], id="new")]))

    def open_report():
        window.go_to(window.calibrate)
        window.calibrate.check.click()

    def look_back(name):
        window.go_to(window.look_back)
        window.feed.open(str(folder / name))

    def suggest():
        window.go_to(window.label)
        window.label.suggest.click()

    def export(kind):
        exported.clear()
        overview.export(kind, folder, exported.append)

    def is_read():
        return overview.digest and overview.digest.whole

    try:
        time_task("Open the profile", lambda: personal.switch("many"), fitted)
        time_task("Save a frame, and refit", add_frame, fitted)
        time_task("Review", lambda: window.go_to(window.review), lambda: True)
        time_task("Map", lambda: window.go_to(window.map), lambda: window.map.chart)
        time_task("The report", open_report, window.calibrate.verdict.waiting.isHidden)
        time_task("Look back on the video", lambda: look_back("video.mp4"), is_read)
        time_task("Suggest frames", suggest, lambda: not window.label.suggestions.scan)
        time_task("Look back on the table", lambda: look_back("table.csv"), is_read)
        for kind in Format.ELAN, Format.OPENFACE:
            time_task(f"Export it to {kind}", partial(export, kind), lambda: exported)
    finally:
        window.close()


if __name__ == "__main__":
    _application = create_application()
    for scale in map(int, sys.argv[1:] or (1, 10)):
        with tempfile.TemporaryDirectory() as home:
            os.environ["GPDE_HOME"] = home
            print(f"Scale {scale}")
            prepare(Path(home), scale)
            time_tasks(Path(home))
