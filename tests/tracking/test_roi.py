import math
from dataclasses import astuple

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gpde_app.core.face import CROP_SIZE
from gpde_app.tracking.roi import Roi
from gpde_app.tracking.search import detect_in, whole
from tests.faces import demo_pixels

ROWS, COLUMNS = np.mgrid[:720, :1280].astype(np.float32)
COORDINATES = np.dstack([COLUMNS, ROWS, np.ones_like(ROWS)])


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.floats(-500, 1800), st.floats(-500, 1200), st.floats(50, 768), st.floats(-4, 4))
def test_each_pixel_of_a_crop_is_from_where_its_transform_says(x, y, side, angle):
    roi = Roi(x, y, side, angle)
    grid = np.dstack([*np.mgrid[:CROP_SIZE, :CROP_SIZE][::-1], np.ones((CROP_SIZE, CROP_SIZE))])
    wanted = grid @ roi.to_frame.T
    inside = ((wanted > 3) & (wanted < (1276, 716))).all(axis=2)
    outside = ((wanted < -3) | (wanted > (1283, 723))).any(axis=2)

    crop = roi.cut(COORDINATES)

    np.testing.assert_allclose(crop[inside][:, :2], wanted[inside], atol=0.1)
    assert not crop[outside].any()


@pytest.mark.parametrize("angle", [0, 1, -3])
def test_a_square_in_a_crop_is_that_about_the_same_points_in_the_frame(angle):
    points = np.random.default_rng(0).uniform(20, 170, (30, 2))
    to_frame = Roi(500, 300, 450, angle).to_frame
    in_frame = points @ to_frame[:, :2].T + to_frame[:, 2]

    moved = Roi.around(points, points[:2]).transformed(to_frame)

    assert astuple(moved) == pytest.approx(astuple(Roi.around(in_frame, in_frame[:2])))


@pytest.mark.parametrize("shape", [(480, 1280), (1280, 640), (900, 1000)])
def test_the_detector_sees_to_the_corners_of_a_picture_of_any_shape(shape):
    picture, head = np.zeros((*shape, 3), np.uint8), demo_pixels()[120:440, 180:460]
    picture[-320:, -280:] = head

    found, *_ = detect_in(picture, whole(picture))

    assert math.dist((found.x, found.y), (shape[1] - 140, shape[0] - 160)) < 40
