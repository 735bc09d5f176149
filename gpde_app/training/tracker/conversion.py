"""MediaPipe's detector and Face Mesh as models that LiteRT runs alone. No weight changes.

Face Mesh's attention (Grishchenko et al., 2020) cuts the lips and each eye out of a feature map,
and refines their points on those patches. MediaPipe does that with operators of its own, which
are rebuilt here from standard ones. Tensors are named by their numbers in the original.
"""

from importlib import metadata
from pathlib import Path
from typing import NamedTuple

import numpy as np

from gpde_app.core.face import CROP_SIZE
from gpde_app.training.tracker.flatbuffer import Graph, Operand, Tensor

_FEATURE_MAP, _COARSE_MESH, _PRESENCE = 35, 186, 710
_TRANSFORMS, _PATCHES = (196, 197, 198), (199, 200, 201)  # of the lips, and of each eye
_REFINED = {684: 0, 687: 1, 693: 2, 690: 1, 696: 2}  # lips, eyes and irises, with their patches
_ACTIVATIONS = 463, 465, 469, 169  # inside the branch of each patch, and at the end of the trunk
_MAP, _PATCH, _CHANNELS = 48, 16, 32
_MARGIN = 1.5  # of a patch around its points
_POINTS, _LID_POINTS, _IRIS_POINTS = 468, 16, 5


class _Placement(NamedTuple):
    """Where the patches lie in the crop."""

    axes: Tensor  # (patches, 2, 2), as rows
    centre: Tensor  # (patches, 1, 2), along those axes
    step: Tensor  # (patches, 1, 2): a patch's pixel in those of the crop


def convert_detector(path: Path) -> None:
    graph = _original("face_detection/face_detection_full_range_sparse.tflite")
    graph.save(path, _take_bgr(graph, first_layer=7, black=-1), [574, 560])


def convert_mesh(path: Path) -> None:
    graph = _original("face_landmark/face_landmark_with_attention.tflite")
    parts = [graph.custom_options(transform) for transform in _TRANSFORMS]
    coarse = graph.reshape(_COARSE_MESH, 3 * _POINTS)
    placement = _place(graph, coarse, parts)
    patches = _cut_patches(graph, placement)
    for index, patch in enumerate(_PATCHES):
        graph.replace(patch, graph.gather(patches, np.array([index])))
    points = _refine(graph, coarse, placement, [part["subset_idxs"] for part in parts])
    image = _take_bgr(graph, first_layer=3, black=0)
    graph.save(path, image, [points, _PRESENCE, *_ACTIVATIONS])


def _original(name: str) -> Graph:
    return Graph(
        Path(str(metadata.distribution("mediapipe").locate_file("mediapipe/modules")), name)
    )


def _take_bgr(graph: Graph, first_layer: Tensor, black: float) -> Tensor:
    """An input of 8-bit BGR, in place of RGB from `black` to 1."""
    weights = graph.halves(graph.operands(first_layer)[1])
    weights[:] = weights[..., ::-1].copy()
    image = graph.tensor(graph.shape(0), "uint8")
    levels = graph.apply("MUL", graph.apply("CAST", image), np.array([(1 - black) / 255]))
    graph.replace(0, graph.apply("ADD", levels, np.array([black], float)) if black else levels)
    return image


def _place(graph: Graph, coarse: Tensor, parts: list[dict]) -> _Placement:
    """Each patch is level with two of its points, and bounds them all."""

    def points(indices: list) -> Tensor:
        return graph.gather(coarse, 3 * np.array(indices)[..., None] + [0, 1])

    left, right = (
        points([[part[f"{s}_rotation_idx"]] for part in parts]) for s in ("left", "right")
    )
    across = graph.apply("L2_NORMALIZATION", graph.apply("SUB", right, left))
    axes, inverse = (
        graph.reshape(graph.matmul(across, np.array([[1.0, 0, 0, 1], [0, s, -s, 0]])), 3, 2, 2)
        for s in (1, -1)
    )
    most = max(len(part["subset_idxs"]) for part in parts)
    level = graph.matmul(points([np.resize(part["subset_idxs"], most) for part in parts]), inverse)
    low, high = (graph.reduce(name, level, 1) for name in ("REDUCE_MIN", "REDUCE_MAX"))
    return _Placement(
        axes,
        graph.apply("MUL", graph.apply("ADD", low, high), np.array([0.5])),
        graph.apply("MUL", graph.apply("SUB", high, low), np.array([_MARGIN / _PATCH])),
    )


def _into_crop(graph: Graph, placement: _Placement, points: Operand) -> Tensor:
    """Points (patches, n, 2) of the patches, in the crop's pixels."""
    centred = graph.apply("SUB", points, np.array([_PATCH / 2]))
    level = graph.apply("ADD", graph.apply("MUL", centred, placement.step), placement.centre)
    return graph.matmul(level, placement.axes)


def _cut_patches(graph: Graph, placement: _Placement) -> Tensor:
    """(patches, 16, 16, channels) by bilinear interpolation, and 0 outside the feature map."""
    grid = np.indices((_PATCH, _PATCH))[::-1].reshape(2, -1).T + 0.5
    at = _into_crop(graph, placement, np.tile(grid, (3, 1, 1)))
    count = 3 * len(grid)
    at = graph.apply("MUL", graph.reshape(at, count, 2), np.array([_MAP / CROP_SIZE]))
    at = graph.apply("SUB", at, np.array([0.5]))
    within = graph.apply("MINIMUM", graph.apply("RELU", at), np.array([_MAP - 1.00001]))
    beyond = graph.matmul(graph.apply("SQUARED_DIFFERENCE", at, within), np.full((2, 1), -1e9))
    inside = graph.apply("RELU", graph.apply("ADD", beyond, np.ones(1)))  # 1, or 0 if it was moved
    cell = graph.apply("FLOOR", within)
    share = graph.apply("SUB", within, cell)
    corners = np.array([[0.0, 1, 0, 1], [0, 0, 1, 1]])  # their x and y in a cell
    # The weight of a corner along an axis is the share, or 1 less the share.
    across, down = (
        graph.apply("ADD", graph.matmul(share, np.outer(axis, 2 * ends - 1)), 1 - ends)
        for axis, ends in zip(np.eye(2), corners, strict=True)
    )
    weights = graph.apply("MUL", graph.apply("MUL", across, down), inside)
    strides = np.array([[1.0], [_MAP]])
    rows = graph.apply("ADD", graph.matmul(cell, strides), strides.T @ corners)
    cells = graph.reshape(_FEATURE_MAP, _MAP * _MAP, _CHANNELS)
    values = graph.gather(cells, graph.apply("CAST", rows, dtype="int32"))  # (count, 4, channels)
    mixed = graph.matmul(graph.reshape(weights, count, 1, 4), values)
    return graph.reshape(mixed, 3, _PATCH, _PATCH, _CHANNELS)


def _refine(
    graph: Graph, coarse: Tensor, placement: _Placement, subsets: list[list[int]]
) -> Tensor:
    """The mesh (478, 3): the coarse one with the patches' x and y. An iris has its lids' depth."""
    sizes = [graph.shape(refined)[-1] for refined in _REFINED]
    flat = graph.concatenate(*map(graph.reshape, _REFINED, sizes))
    pairs = np.arange(sum(sizes)).reshape(-1, 2)
    patch_of = np.repeat([*_REFINED.values()], np.array(sizes) // 2)
    most = np.bincount(patch_of).max()
    by_patch = np.array([np.resize(pairs[patch_of == patch], (most, 2)) for patch in range(3)])
    in_patch = graph.apply("MUL", graph.gather(flat, by_patch), np.array([_MAP / CROP_SIZE]))
    placed = _into_crop(graph, placement, in_patch)
    lids = 3 * np.array([subset[:_LID_POINTS] for subset in subsets[1:]]) + 2
    depths = graph.reshape(graph.reduce("MEAN", graph.gather(coarse, lids), 1), 2)
    numbers = graph.concatenate(coarse, graph.reshape(placed, by_patch.size), depths)

    index = np.arange(3 * (_POINTS + 2 * _IRIS_POINTS)).reshape(-1, 3)
    targets = np.concatenate([*subsets, range(_POINTS, len(index))])
    first_places = np.unique(by_patch, return_index=True)[1]
    index[targets, :2] = 3 * _POINTS + first_places.reshape(-1, 2)
    index[_POINTS:, 2] = 3 * _POINTS + by_patch.size + np.repeat([0, 1], _IRIS_POINTS)
    return graph.gather(numbers, index)
