"""MvLLS at size, on random overlapping classes."""

import time
import tracemalloc

import numpy as np
from threadpoolctl import threadpool_limits

from gpde_app.evaluation.mvlls.views import SHARES, hide_labels
from gpde_app.evaluation.report import Report
from gpde_app.maths.mvlls.estimator import MvLLS

SAMPLES, WIDTHS, CLASSES = 10_000, (30, 100), 7
_NEW_SAMPLES = 1000


def report_speed(report: Report) -> None:
    random, y = np.random.default_rng(0), np.arange(SAMPLES) % CLASSES
    views = [random.normal(random.normal(0, 0.3, (CLASSES, width))[y]) for width in WIDTHS]
    rows = []
    with threadpool_limits(1):
        for name, share in SHARES.items():
            tracemalloc.start()
            start = time.process_time()
            model = MvLLS().fit(views, [hide_labels(y, share, 0)] * 2, [range(SAMPLES)] * 2)
            fitted, peak = time.process_time(), tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
            for x in views[1][:_NEW_SAMPLES]:
                model.transform(x, view=1)
            each = (time.process_time() - fitted) / _NEW_SAMPLES
            figures = {
                "Fit (s)": fitted - start,
                "Peak (MB)": peak / 1e6,
                "New sample (ms)": f"{1e3 * each:.2f}",
            }
            rows.append({"Labels kept": name, **figures})
    report.table(
        "mvlls_speed", f"{SAMPLES:,} samples in views of {WIDTHS} features, one core", rows
    )
