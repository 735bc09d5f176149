"""Launches the window as `gpde` does, watches it, and prints the figures for `bench`."""

import json
import sys
import time
from dataclasses import replace
from functools import partial

from gpde_app.errors import GpdeError
from gpde_app.system.libraries import require_desktop
from gpde_app.system.threads import use_one_thread

_PATIENCE = 60  # seconds for the first face


def probe(source: str, profile: str, seconds: float, launched: float) -> dict[str, float]:
    use_one_thread()
    require_desktop()
    import numpy as np

    from benchmarks.spinning import spin
    from gpde_app.core.frame import Frame
    from gpde_app.ui.application import create_application, launch

    def painted(frame: Frame) -> None:
        latencies.setdefault(frame.captured, time.perf_counter() - frame.captured)

    latencies: dict[float, float] = {}
    _application = create_application()
    window = launch(source, profile, None)
    figures = {"window_s": time.time() - launched}
    window.feed.ended.connect(lambda: window.feed.hold(False))
    window.picture.preview.painted.connect(painted)
    try:
        loading = spin(_PATIENCE, lambda: window.live.aus.values or window.feed.problem)
        if not window.live.aus.values:
            raise GpdeError(window.feed.problem or f"No face was found in {source}.")
        figures["prediction_s"] = time.time() - launched
        overview = window.overview
        reading = spin(min(seconds, 20))  # until the timeline is full
        if overview.available:  # a video is also read from end to end, once
            spin(10 * _PATIENCE, lambda: overview.digest and overview.digest.whole)
        latencies.clear()
        wall, cpu = time.perf_counter(), time.process_time()
        steady = spin(seconds)
        wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
        figures |= {
            "fps": len(latencies) / wall,
            "cpu_share": cpu / wall,
            "longest_block_ms": max(steady, reading),
            "launch_block_ms": loading,
            "memory_mb": resident_megabytes(),
            "latency_p99_ms": 1000 * float(np.percentile(list(latencies.values()), 99)),
        }
        if samples := window.personal.profile.samples:
            window.personal.edit(lambda history: history.add([replace(samples[0], id="again")]))
            figures["refit_block_ms"] = spin(_PATIENCE, lambda: not window.personal.busy)
        settle = min(seconds / 10, 0.5)
        blocks = [spin(settle, first=partial(window.go_to, page)) for page in window.pages[::-1]]
        figures["pages_block_ms"] = max(blocks)
        blocks = []
        for theme in ("Dark", "Light"):
            window.settings.setValue("theme", theme)
            blocks.append(spin(settle, first=window.header.view.changed.emit))
        figures["theme_block_ms"] = max(blocks)
        return figures
    finally:
        window.close()


def resident_megabytes() -> float:
    import psutil

    return psutil.Process().memory_info().rss / 1e6


if __name__ == "__main__":
    try:
        print(json.dumps(probe(sys.argv[1], sys.argv[2], *map(float, sys.argv[3:]))))
    except GpdeError as error:
        sys.exit(str(error))
