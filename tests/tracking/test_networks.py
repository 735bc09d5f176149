"""The converted networks, against the originals as MediaPipe itself runs them."""

import subprocess
import sys
from importlib.util import find_spec

import cv2
import numpy as np
import pytest

from gpde_app.tracking import networks
from gpde_app.training.tracker.conversion import convert_detector, convert_mesh
from tests.faces import demo_face

pytestmark = pytest.mark.skipif(not find_spec("mediapipe"), reason="needs the extra `peer`")

ORIGINALS = """
import mediapipe as mp, numpy as np
from google.protobuf.text_format import Parse
from mediapipe.framework.calculator_pb2 import CalculatorGraphConfig
from mediapipe.framework.formats.rect_pb2 import NormalizedRect
from mediapipe.python.solution_base import SolutionBase
crops = np.load("crops.npy")[..., ::-1].copy()
graph = '''input_stream: "image" input_stream: "roi" output_stream: "mesh"
input_side_packet: "attention"
node { calculator: "FaceLandmarkCpu" input_stream: "IMAGE:image" output_stream: "LANDMARKS:mesh"
       input_stream: "ROI:roi" input_side_packet: "WITH_ATTENTION:attention" }'''
detector = mp.solutions.face_detection.FaceDetection(0.6, model_selection=1)
mesh = SolutionBase(
    graph_config=Parse(graph, CalculatorGraphConfig()), side_inputs={"attention": True}
)
roi = NormalizedRect(x_center=0.5, y_center=0.5, width=1, height=1)
meshes = [mesh.process({"image": crop, "roi": roi}).mesh.landmark for crop in crops[1:]]
np.save("meshes", [[(p.x, p.y, p.z) for p in points] for points in meshes])
faces = []
for found in detector.process(crops[0]).detections:
    box, eyes = found.location_data.relative_bounding_box, found.location_data.relative_keypoints
    corners = [(box.xmin, box.ymin), (box.xmin + box.width, box.ymin + box.height)]
    faces.append([(eye.x, eye.y) for eye in eyes[:2]] + corners)
np.save("faces", faces)
"""


def test_faces_and_points_are_mediapipes(tmp_path, monkeypatch):
    monkeypatch.setattr(networks, "_LEAST_SCORE", np.log(0.6 / 0.4))  # theirs
    face = demo_face().crop
    small, pair = cv2.resize(face, (80, 80)), np.zeros_like(face)
    pair[10:90, 5:85], pair[100:180, 105:185] = small, small[:, ::-1]
    moves = cv2.getRotationMatrix2D((96, 96), 25, 1.1), np.float32([[1, 0, 10], [0, 1, 28]])
    crops = [face, *(cv2.warpAffine(face, move, (192, 192)) for move in moves)]
    np.save(tmp_path / "crops", [pair, *crops])
    subprocess.run([sys.executable, "-c", ORIGINALS], cwd=tmp_path, check=True)
    faces = np.array(networks.detect(pair))[:, [0, 1, 2, 5]]
    assert len(faces) == 2
    np.testing.assert_allclose(faces, 192 * np.load(tmp_path / "faces.npy"), atol=0.01)
    meshes = [networks.measure(crop)[0] for crop in crops]
    np.testing.assert_allclose(meshes, 192 * np.load(tmp_path / "meshes.npy"), atol=0.01)


@pytest.mark.parametrize(
    ("convert", "shipped"),
    [(convert_detector, networks.DETECTOR_FILE), (convert_mesh, networks.MESH_FILE)],
)
def test_the_shipped_files_are_what_the_conversion_makes(tmp_path, convert, shipped):
    convert(tmp_path / "made")
    both = (networks._Network(path.read_bytes) for path in (tmp_path / "made", shipped))
    made, own = (network(demo_face().crop) for network in both)
    for one, other in zip(made, own, strict=True):
        np.testing.assert_array_equal(one, other)
