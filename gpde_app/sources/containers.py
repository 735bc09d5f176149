"""Whether a video file is as long as its own structure says.

A count of frames cannot tell: MKV and WebM announce only a duration, which may be the sound's.
"""

from pathlib import Path
from typing import BinaryIO, Literal

_MATROSKA = b"\x1a\x45\xdf\xa3"
_SEGMENT = b"\x18\x53\x80\x67"
_MOST_BLOCKS = 100_000


def is_cut_short(path: Path) -> bool | None:
    """None if the file does not say: it is not MP4, MOV, MKV, WebM or AVI, or was a live stream."""
    size = path.stat().st_size
    with path.open("rb") as file:
        head = file.read(256)
        file.seek(max(size - 4096, 0))
        if not any(file.read()):  # a copy that claimed its space and then broke off
            return True
        if head.startswith(_MATROSKA) and _SEGMENT in head:
            end = _segment_end(head)
        elif head.startswith(b"RIFF"):
            end = _blocks_end(file, size, "little")
        elif head[4:8] == b"ftyp":
            end = _blocks_end(file, size, "big")
        else:
            end = None
    return None if end is None else end > size


def _segment_end(head: bytes) -> int | None:
    """Matroska's one segment states its length in 1 to 8 bytes; all ones is unknown."""
    start = head.index(_SEGMENT) + len(_SEGMENT)
    width = 9 - int.from_bytes(head[start : start + 1]).bit_length()
    ones = (1 << 7 * width) - 1
    length = int.from_bytes(head[start : start + width]) & ones
    return None if length == ones else start + width + length


def _blocks_end(file: BinaryIO, size: int, order: Literal["little", "big"]) -> int | None:
    """AVI is a row of chunks (name, length), and MP4 a row of boxes (length, name)."""
    end = 0
    for _ in range(_MOST_BLOCKS):
        file.seek(end)
        head = file.read(16)
        if order == "little":
            name, length = head[:4], int.from_bytes(head[4:8], order) + 8
        else:
            name, length = head[4:8], int.from_bytes(head[:4])
            length = int.from_bytes(head[8:]) if length == 1 else length
        if end + 8 > size or not name.isalnum():  # phones append data of their own
            return end
        if length < 8:
            break
        end += length
    return None
