"""The faults of other tools in docs/pitfalls.md that no other test covers."""

import re
from pathlib import Path

import cv2
import numpy as np
import pytest

from gpde_app import as_row
from tests.faces import demo_pixels
from tests.lab import analyzer, story_pictures, story_results

TESTS = Path(__file__).parent


def follow(pictures, step=1 / 30):
    analyzer().reset()
    return [analyzer().analyze_frame(pixels, n * step) for n, pixels in enumerate(pictures)]


def scene(*faces):
    """A wide picture with the demo at each (left edge, scale)."""
    picture = np.full((720, 1280, 3), 128, np.uint8)
    for left, scale in faces:
        face = cv2.resize(demo_pixels(), None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        picture[120 : 120 + face.shape[0], left : left + face.shape[1]] = face
    return picture


def test_every_test_that_the_table_names_exists():
    named = set(re.findall(r"`(test_\w+)`", (TESTS.parent / "docs/pitfalls.md").read_text("utf-8")))
    code = "".join(path.read_text("utf-8") for path in TESTS.rglob("test_*.py"))
    assert named and named <= set(re.findall(r"def (test_\w+)", code))


def test_a_held_expression_never_becomes_neutral():
    first, *_, last = follow([demo_pixels("happiness")] * 60, step=10)
    assert last.prediction.aus["AU12"] == pytest.approx(first.prediction.aus["AU12"], abs=0.15)


def test_a_bystander_does_not_take_the_users_place():
    user, bystander = (0, 1.0), (700, 0.8)
    both, alone = scene(user, bystander), scene(bystander)
    results = follow([both] * 3 + [alone] * 8 + [both] * 3)
    assert [result.face is not None for result in results[2:12]] == [True, *[False] * 8, True]
    assert all(result.face.landmarks[:, 0].max() < 640 for result in results if result.face)
    assert results[-1].face.track == results[0].face.track + 1


def test_a_far_face_is_found():
    assert analyzer().analyze_frame(scene((900, 0.25))).face.height < 75


def test_no_row_depends_on_later_frames():
    stopped_early = follow(story_pictures()[:7])
    assert list(map(as_row, stopped_early)) == list(map(as_row, story_results()[:7]))
