"""Turns a video's packets into pictures, leaving out those that damage has spoilt."""

from collections.abc import Iterator

import av
from av.video.frame import PictureType

from gpde_app.sources.demuxer import Demuxer, stamp_of

_FULL_HD = 1920 * 1088  # pixels


def decode(demuxer: Demuxer, cores: int) -> Iterator[av.VideoFrame | None]:
    """From the next keyframe on, with None wherever pictures are lost."""
    spoilt = False  # a picture builds on those before it, back to one that is coded whole
    for picture in _decode_all(demuxer, cores):
        if picture is None or picture.is_corrupt:
            spoilt = True
        elif picture.key_frame or picture.pict_type == PictureType.I:
            spoilt = False
        yield None if spoilt else picture


def _decode_all(demuxer: Demuxer, cores: int) -> Iterator[av.VideoFrame | None]:
    codec = demuxer.stream.codec_context
    if not codec.is_open:
        # Threads cost extra work. Up to full HD, the analysis makes better use of the last core.
        spared = cores > 1 and codec.width * codec.height <= _FULL_HD
        codec.thread_count, codec.thread_type = cores - spared, "AUTO"
        # Silent, as a thread that logs waits for Python, which may be waiting for that thread.
        codec.options = {"log_level_offset": str(av.logging.TRACE)}
    running = damaged = False
    for packet in demuxer.packets():
        if packet is None:
            if running:
                held = _decode_packet(codec, None)
                yield from (p for p in held if p is not None and stamp_of(p) is not None)
                codec.flush_buffers()
            running, damaged = False, True
            yield None
        elif damaged and not demuxer.knows_time_of(packet):
            return
        elif running := running or packet.is_keyframe:
            for picture in _decode_packet(codec, packet):
                damaged = damaged or picture is None or picture.is_corrupt
                yield picture
    if running:
        yield from _decode_packet(codec, None)


def _decode_packet(
    codec: av.VideoCodecContext, packet: av.Packet | None
) -> Iterator[av.VideoFrame | None]:
    """No packet asks for the pictures that the codec has held back."""
    try:
        yield from codec.decode(packet)
    except av.FFmpegError:
        yield None
