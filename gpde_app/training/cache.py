"""Keeps slow results on disk, under a key that changes with their inputs and their code."""

import hashlib
import shutil
import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path

import numpy as np

from gpde_app import locations
from gpde_app.archive import writing


def cache_path(name: str, inputs: object, *code: str) -> Path:
    """`code` are patterns of this package's files that shape the result."""
    digest = hashlib.sha256(repr(inputs).encode())
    package = Path(locations.__file__).parent
    for source in sorted(file for pattern in code for file in package.glob(pattern)):
        digest.update(source.read_bytes())
    folder = locations.cache()
    with writing(folder):
        folder.mkdir(0o700, parents=True, exist_ok=True)  # it holds faces
    return folder / f"{name}-{digest.hexdigest()[:16]}"


def cached_arrays(
    path: Path, compute: Callable[[], Mapping[str, np.ndarray]]
) -> dict[str, np.ndarray]:
    """The arrays, mapped from disk so that only the rows in use take memory."""
    if not path.is_dir():
        arrays = compute()
        with writing(path):
            part = Path(tempfile.mkdtemp(".part", dir=path.parent))
            try:
                for name, array in arrays.items():
                    np.save(part / name, array)
                if not path.is_dir():  # another process may have been quicker
                    part.rename(path)
            finally:
                shutil.rmtree(part, ignore_errors=True)
    return {file.stem: np.asarray(np.load(file, mmap_mode="r")) for file in path.iterdir()}
