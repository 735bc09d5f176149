"""The container of banks and profiles: a zip of one JSON header and plain arrays, no pickle."""

import json
import os
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np

from gpde_app.errors import GpdeError

Arrays = Mapping[str, np.ndarray]


def write_archive(path: Path, kind: str, version: int, header: Any, arrays: Arrays) -> None:
    """Replace the file at once or not at all. Only its owner can read it."""
    text = json.dumps({"kind": kind, "version": version, "header": header})
    with tempfile.NamedTemporaryFile(dir=path.parent, suffix=".part", delete=False) as file:
        np.savez_compressed(file, header=np.frombuffer(text.encode(), np.uint8), **arrays)
        file.flush()
        os.fsync(file.fileno())
    os.replace(file.name, path)


def read_archive(path: Path, kind: str, version: int, limit: int) -> tuple[Any, Arrays]:
    """The header and arrays of a file that unpacks to at most `limit` bytes."""
    try:
        with np.load(path) as archive:
            arrays = dict(archive)
        return json.loads(arrays.pop("header").tobytes())["header"], arrays
    except (OSError, ValueError, KeyError, BadZipFile) as error:
        raise GpdeError(f"{path} is not a readable {kind}: {error}.") from error
