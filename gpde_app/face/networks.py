"""MediaPipe's face detector and Face Mesh as two stateless functions of a small picture.

MediaPipe's ready-made solutions choose the face themselves and open their models by path,
which fails on Windows under non-ASCII letters. These graphs take the model's bytes instead.
"""

import threading
from importlib.resources import files
from itertools import product

import cv2
import mediapipe as mp
import numpy as np
from mediapipe.python import packet_creator, packet_getter
from mediapipe.python._framework_bindings._packet_getter import _get_serialized_proto

from gpde_app.arrays import Floats, Pixels
from gpde_app.face.face import CROP_SIZE

_INFERENCE = """
input_stream: "image"
executor { type: "ApplicationThreadExecutor" }
node { calculator: "TfLiteModelCalculator"
       input_side_packet: "MODEL_BLOB:blob" output_side_packet: "MODEL:model" }
node { calculator: "TfLiteCustomOpResolverCalculator" output_side_packet: "OP_RESOLVER:resolver" }
node { calculator: "ImageToTensorCalculator"
       input_stream: "IMAGE:image" output_stream: "TENSORS:input"
       options { [mediapipe.ImageToTensorCalculatorOptions.ext] {
           output_tensor_width: 192 output_tensor_height: 192
           output_tensor_float_range { min: BLACK max: 1 } } } }
node { calculator: "InferenceCalculator"
       input_stream: "TENSORS:input" output_stream: "TENSORS:output"
       input_side_packet: "MODEL:model" input_side_packet: "OP_RESOLVER:resolver"
       options { [mediapipe.InferenceCalculatorOptions.ext] {
           delegate { xnnpack { num_threads: 1 } } } } }
"""

_DETECTOR = _INFERENCE.replace("BLACK", "-1") + """
node { calculator: "SsdAnchorsCalculator" output_side_packet: "anchors"
       options { [mediapipe.SsdAnchorsCalculatorOptions.ext] {
           input_size_width: 192 input_size_height: 192 min_scale: 0.1484375 max_scale: 0.75
           num_layers: 1 strides: 4 aspect_ratios: 1
           interpolated_scale_aspect_ratio: 0 fixed_anchor_size: true } } }
node { calculator: "TensorsToDetectionsCalculator" input_side_packet: "ANCHORS:anchors"
       input_stream: "TENSORS:output" output_stream: "DETECTIONS:candidates"
       options { [mediapipe.TensorsToDetectionsCalculatorOptions.ext] {
           num_classes: 1 num_boxes: 2304 num_coords: 16 num_keypoints: 6 keypoint_coord_offset: 4
           x_scale: 192 y_scale: 192 w_scale: 192 h_scale: 192 reverse_output_order: true
           sigmoid_score: true score_clipping_thresh: 100 min_score_thresh: 0.4 } } }
node { calculator: "NonMaxSuppressionCalculator" input_stream: "candidates" output_stream: "faces"
       options { [mediapipe.NonMaxSuppressionCalculatorOptions.ext] {
           min_suppression_threshold: 0.3 overlap_type: INTERSECTION_OVER_UNION
           algorithm: WEIGHTED return_empty_detections: true } } }
"""

_MESH = _INFERENCE.replace("BLACK", "0") + """
node { calculator: "SplitTensorVectorCalculator"
       input_stream: "output" output_stream: "parts" output_stream: "flag"
       options { [mediapipe.SplitVectorCalculatorOptions.ext] {
           ranges { begin: 0 end: 6 } ranges { begin: 6 end: 7 } } } }
node { calculator: "TensorsToFloatsCalculator"
       input_stream: "TENSORS:flag" output_stream: "FLOAT:presence" }
node { calculator: "TensorsToFaceLandmarksWithAttention"
       input_stream: "TENSORS:parts" output_stream: "LANDMARKS:mesh" }
"""

# One landmark as protobuf writes it: a header, then three tagged floats. Reading the bytes
# in place is a hundred times faster than visiting 478 Python objects.
_LANDMARK = np.dtype({"names": ["x", "y", "z"], "formats": ["<f4"] * 3, "offsets": [3, 8, 13]})


class _Network(threading.local):
    """A graph of which each thread gets its own copy, loaded at first use."""

    def __init__(self, config: str, model: str, outputs: tuple[str, ...]) -> None:
        self._config, self._model, self._outputs = config, model, outputs
        self._packets: dict[str, mp.Packet] = {}
        self._graph: mp.CalculatorGraph | None = None
        self._tick = 0

    def __call__(self, picture: Pixels) -> dict[str, mp.Packet]:
        graph = self._graph = self._graph or self._start()
        self._tick += 1
        self._packets.clear()
        rgb = cv2.cvtColor(picture, cv2.COLOR_BGR2RGB)
        packet = packet_creator.create_image_frame(rgb, image_format=mp.ImageFormat.SRGB)
        graph.add_packet_to_input_stream("image", packet.at(self._tick))
        graph.wait_until_idle()
        return self._packets

    def _start(self) -> mp.CalculatorGraph:
        graph = mp.CalculatorGraph(graph_config=self._config)
        for output in self._outputs:
            graph.observe_output_stream(output, self._packets.__setitem__)
        blob = files("mediapipe").joinpath("modules", self._model).read_bytes()
        graph.start_run({"blob": packet_creator.create_string(blob)})
        return graph


_detector = _Network(
    _DETECTOR, "face_detection/face_detection_full_range_sparse.tflite", ("faces",)
)
_mesh = _Network(_MESH, "face_landmark/face_landmark_with_attention.tflite", ("presence", "mesh"))


def detect(crop: Pixels) -> list[Floats]:
    """Per face (6, 2), in the crop's pixels: its two eyes, then the corners of its box."""
    packet = _detector(crop).get("faces")
    faces = []
    for detection in packet_getter.get_proto_list(packet) if packet else ():
        box = detection.location_data.relative_bounding_box
        eyes = [(eye.x, eye.y) for eye in detection.location_data.relative_keypoints[:2]]
        corners = product((box.xmin, box.xmin + box.width), (box.ymin, box.ymin + box.height))
        faces.append(np.array([*eyes, *corners]) * CROP_SIZE)
    return faces


def measure(crop: Pixels) -> tuple[Floats, Floats, float]:
    """The points (478, 3) in the crop's pixels, the activations, and the log odds of a face."""
    packets = _mesh(crop)
    landmarks = np.frombuffer(_get_serialized_proto(packets["mesh"]), _LANDMARK)
    points = np.stack([landmarks["x"], landmarks["y"], landmarks["z"]], axis=1)
    return points * CROP_SIZE, np.zeros(0), packet_getter.get_float(packets["presence"])
