import math
import re
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from gpde_app.study.batch.plan import Span
from gpde_app.study.courses import Courses
from gpde_app.study.design import Design, Trial
from gpde_app.study.measures import Output, measure, stretches
from gpde_app.tables import results
from tests.study.made_up import made_up_table

SMILE = Output("AU12", "AU12_r")


def valid(rows):
    return (rows.confidence >= 0.5) & (rows.hidden == "") & (rows.stranger == 0)


@pytest.fixture(autouse=True)
def small_chunks(monkeypatch):
    monkeypatch.setattr(results, "_CHUNK", 40)


@pytest.mark.parametrize("seed", range(3))
def test_overlapping_trials_in_any_order_have_the_figures_of_their_rows(tmp_path, seed):
    rows, random = (
        made_up_table(table := tmp_path / "t.csv", 400, seed),
        np.random.default_rng(seed),
    )
    spans = [Span(table, None, a, a + b) for a, b in random.uniform([0, 1], [11, 5], (12, 2))]
    found = {stretch.span: measure(stretch) for stretch in stretches(table, spans)}
    for span in spans:
        own = rows[rows.timestamp.between(span.start, span.end, "left")]
        good, measures = own[valid(own)], found[span]
        # At 25 frames a second, 0.1 s is between two frames and three.
        shown = "".join("#" if on else "." for on in valid(own) & (own.AU12_c == 1))
        closed = re.sub(r"(?<=#)\.{1,2}(?=#)", lambda gap: "#" * len(gap[0]), shown)
        starts = [own.timestamp.iloc[run.start()] for run in re.finditer("#{3,}", closed)]
        last = re.search("(?<!#)###$", closed)  # the trial's end may cut it short
        starts = starts[: -1 if last and span.end - starts[-1] < 0.1 else None]
        onset = starts[0] - span.start if starts else math.nan
        expected = good.AU12_r.mean(), good.AU12_r.max(), good.AU12_c.mean(), onset, len(starts)
        np.testing.assert_allclose(measures.statistics[measures.outputs.index(SMILE)], expected)
        assert measures.tally.valid_share == len(good) / len(own)
        assert measures.tally.no_face == (own.success == 0).sum()


def test_time_beyond_the_file_is_not_valid_and_no_frames_give_no_figures(tmp_path):
    rows = made_up_table(table := tmp_path / "t.csv", 100)
    spans = [Span(table, None, *times) for times in [(0, math.inf), (2, 6), (9, 10)]]
    whole, half, none = map(measure, stretches(table, spans))
    assert (sum(whole.tally), whole.end) == (100, pytest.approx(4))
    assert (half.tally.missing, half.tally.valid_share) == (50, valid(rows[50:]).sum() / 100)
    assert none.tally.missing == 25 and np.isnan(none.statistics).all() and math.isnan(none.blinks)


def test_ten_times_the_trials_read_each_cell_once_in_the_same_memory(tmp_path, monkeypatch):
    def cost(trials):
        made_up_table(table := tmp_path / f"{trials}.csv", 50 * trials)
        spans = [Span(table, None, 2 * n, 2 * n + 2) for n in range(trials)]
        reads[0] = 0
        tracemalloc.start()
        assert sum(sum(measure(one).tally) for one in stretches(table, spans)) == 50 * trials
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return reads[0], peak

    def counted(row, columns):
        reads[0] += len(columns)
        return cells(row, columns)

    reads, cells = [0], results._cells
    monkeypatch.setattr(results, "_cells", counted)
    (few, little), (many, much) = cost(3), cost(30)
    assert many == 10 * few and much < 1.5 * little


def test_a_time_course_weighs_participants_equally_and_has_students_interval(tmp_path):
    rows = made_up_table(table := tmp_path / "t.csv", 500)
    starts = {0: "a", 2: "a", 4: "a", 6: "b", 8: "c", 10: "c", 12: "d"}
    spans = {Span(table, None, start, start + 2): who for start, who in starts.items()}
    trials = {span: Trial(0, who, "", "", span, None, None, ()) for span, who in spans.items()}
    courses = Courses(Design(list(trials.values()), (), ()), None)
    for stretch in stretches(table, spans):
        courses.add(trials[stretch.span], stretch)
    good = rows[valid(rows) & (rows.timestamp < 14)]
    by = [good.index // 50 * 2, good.index % 50 * 2 // 5]  # the trial's start, and the tenth
    per_trial = good.groupby(by).AU12_r.mean().unstack()
    people = per_trial.groupby(pd.Series(starts)).mean()
    _, mean, margin = courses.course(*courses.conditions, SMILE)
    np.testing.assert_allclose(mean[:20], people.mean(), rtol=1e-5)
    np.testing.assert_allclose(
        margin[:20], stats.t.ppf(0.975, people.count() - 1) * people.sem(), rtol=1e-4
    )
    assert np.isnan(mean[20:]).all()
