"""Videos and photos as frames, upright, unsquashed, in 8-bit colour and at their true times."""

from pathlib import Path

from gpde_app.errors import GpdeError
from gpde_app.sources.base import FileSource
from gpde_app.sources.kinds import is_photo


def open_file(path: Path | str, cores: int = 0) -> FileSource:
    """`cores` are shared by a video's decoding and its tracking; 0 gives the decoding all."""
    path = Path(path)
    try:
        path.open("rb").close()
    except OSError as error:
        raise GpdeError(f"Cannot open {path}: {error.strerror}. Check the path.") from error
    if is_photo(path):  # each kind loads only its own libraries
        from gpde_app.sources.photo import Photo

        return Photo(path)
    from gpde_app.sources.video import Video

    return Video(path, cores)
