"""Names for the kinds of array that cross module borders."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]
Pixels = NDArray[Any]  # 8 bits a channel; colour is (height, width, 3) in OpenCV's BGR order
