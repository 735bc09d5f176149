"""A descriptor of whose face it is. It lives in memory only, and is never stored or sent.

The face's texture is warped to a mean shape, which takes out most of the pose and expression,
and is then projected on the directions in which people differ more than their pictures do
(linear discriminant analysis). It tells a few people apart, and could not pick one of many.
"""

import math
from functools import cache
from typing import NamedTuple, Self

import cv2
import numpy as np

from gpde_app.arrays import Floats, Integers
from gpde_app.core.face import Face
from gpde_app.system.locations import DEFAULT_BANK
from gpde_app.tracking.hog import hog
from gpde_app.tracking.verifier import realness

IDENTITY_FILE = DEFAULT_BANK.with_name("identity.npz")
WIDTH, HEIGHT = 64, 80  # of the warped face
_CLEAR_TURN, _CLEAR_REALNESS = 42, 5  # degrees, and the verifier's log odds
_NEWEST = 0.3  # the weight of a new descriptor in a running mean


class Likeness(NamedTuple):
    descriptor: Floats
    clear: bool  # False if the face was turned far or covered, so that the descriptor says little

    def blended(self, newer: Self) -> Self:
        """The running mean, of clear views alone once there has been one."""
        if self.clear != newer.clear:
            return self if self.clear else newer
        mean = (1 - _NEWEST) * self.descriptor + _NEWEST * newer.descriptor
        return self._replace(descriptor=unit(mean))


class Warp(NamedTuple):
    """Each pixel of the warped face, as a blend of three of the mesh's points."""

    corners: Integers  # (pixels, 3)
    weights: Floats  # (pixels, 3); all 0 outside the face


class Discriminant(NamedTuple):
    mean: Floats  # (size,)
    projection: Floats  # (size, dimensions)

    def describe(self, appearance: Floats) -> Floats:
        return unit((appearance - self.mean) @ self.projection)


def likeness_of(face: Face) -> Likeness:
    """Of a freshly measured face."""
    return Likeness(describe(face), is_clear(face))


def is_clear(face: Face) -> bool:
    return math.hypot(*face.pose[:2]) < _CLEAR_TURN and realness(face) > _CLEAR_REALNESS


def describe(face: Face) -> Floats:
    """A unit vector. Its dot product with another, their similarity, is high for one person."""
    warp, discriminant = _shipped()
    return discriminant.describe(np.concatenate(appearance(face, warp)))


def appearance(face: Face, warp: Warp) -> list[Floats]:
    """The shading and the gradient histograms of the half face, and the shape of the whole."""
    x, y = (
        np.einsum("ij,ij->i", axis.take(warp.corners), warp.weights).reshape(HEIGHT, WIDTH)
        for axis in face.points.T[:2].astype(np.float32, order="C")
    )
    grey = cv2.blur(cv2.cvtColor(face.crop, cv2.COLOR_BGR2GRAY), (2, 2))
    inside = (warp.weights[:, 0] != 0).reshape(HEIGHT, WIDTH).astype(np.float32)
    level = np.log(cv2.remap(grey, x, y, cv2.INTER_LINEAR) + np.float32(8)) * inside
    light = cv2.blur(level, (19, 19)) / (cv2.blur(inside, (19, 19)) + 1e-6)
    detail = (level - light) * inside
    shading = np.tanh(detail / (2 * np.abs(detail).mean() + 1e-3))
    # Folding the halves together makes a mirrored camera no matter. The nearer half counts more.
    right = min(max(0.5 + face.pose.yaw / 50, 0), 1)
    folded = (1 - right) * shading + right * shading[:, ::-1]
    picture = (shading * 127 + 128).astype(np.uint8)
    plain, mirrored = hog(picture), hog(cv2.flip(picture, 1))
    histograms = (1 - right) * plain + right * mirrored
    return [folded[:, : WIDTH // 2].ravel(), histograms, face.frontal.ravel().astype(np.float32)]


def unit(vectors: Floats) -> Floats:
    return vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-9)


def similarity(descriptor: Floats, gallery: Floats) -> float:
    """To the mean of the nearest third of one person's descriptors (n, dimensions).

    So a gallery may hold several looks, such as with glasses and without.
    """
    nearest = np.argsort(gallery @ descriptor)[-max(3, len(gallery) // 3) :]
    return float(unit(gallery[nearest].sum(axis=0)) @ descriptor)


@cache
def _shipped() -> tuple[Warp, Discriminant]:
    with np.load(IDENTITY_FILE) as arrays:
        warp = Warp(arrays["corners"].astype(np.intp), arrays["weights"])
        return warp, Discriminant(arrays["mean"], arrays["projection"].astype(np.float32, "F"))
