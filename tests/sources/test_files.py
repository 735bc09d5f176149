import os
import struct
import sys

import cv2
import numpy as np
import pytest
from PIL import Image

from gpde_app.errors import GpdeError
from gpde_app.sources.files import open_file, read_ahead
from tests.faces import demo_pixels
from tests.lab import analyzer, ffmpeg, write_photo, write_video

COUNT = 90


def numbered(number):
    """A picture that shows its number in binary, above noise that gives each frame some weight."""
    picture = np.random.default_rng(number).integers(0, 256, (64, 128, 3), np.uint8)
    picture[:32] = np.repeat(255 * np.unpackbits(np.uint8(number)), 16)[:, None]
    return picture


def number_on(pixels):
    return int(np.packbits(pixels[16, 8::16, 1] > 128)[0])


def read_all(path):
    with open_file(path) as source:
        return list(source), source.shortfall


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    pictures = [numbered(number) for number in range(1, COUNT + 1)]
    return write_video(tmp_path_factory.mktemp("clip") / "clip.avi", pictures)


def encode(clip, path, *options):
    codec = ["libvpx", "-deadline", "realtime"] if path.suffix == ".webm" else ["libx264"]
    front = ["-movflags", "+faststart"] if path.suffix in (".mp4", ".mov") else []
    return ffmpeg("-i", clip, *options, "-c:v", *codec, "-g", 12, *front, path)


@pytest.mark.parametrize("suffix", [".mp4", ".mov", ".mkv", ".webm", ".avi"])
def test_each_container_gives_every_frame_and_reports_truncation(clip, tmp_path, suffix):
    path = encode(clip, tmp_path / f"séance à 2 %d{suffix}")
    frames, shortfall = read_all(path)
    assert [number_on(frame.pixels) for frame in frames] == list(range(1, COUNT + 1))
    assert [frame.timestamp for frame in frames] == pytest.approx(np.arange(COUNT) / 30, abs=1e-3)
    assert shortfall is None

    os.truncate(path, path.stat().st_size * 85 // 100)  # under a second is lost
    frames, shortfall = read_all(path)
    assert 60 < len(frames) < COUNT
    assert [number_on(frame.pixels) for frame in frames[:60]] == list(range(1, 61))
    assert f"ends after {len(frames)} frames" in shortfall


@pytest.mark.parametrize("suffix", [".mp4", ".mkv"])
def test_a_variable_rate_gives_true_times_and_exact_seeks(clip, tmp_path, suffix):
    thinning = "-vf", "select='lt(n,40)+not(mod(n,4))'", "-fps_mode", "vfr"
    path = encode(clip, tmp_path / f"variable{suffix}", *thinning)
    kept = [n for n in range(COUNT) if n < 40 or n % 4 == 0]
    frames, shortfall = read_all(path)
    assert [frame.timestamp for frame in frames] == pytest.approx(np.array(kept) / 30, abs=1e-3)
    assert shortfall is None
    with open_file(path) as source:
        for number in (50, 35, 1, len(kept), 44, 45, 2):
            source.seek(number)
            frame = source.read()
            assert (frame.number, number_on(frame.pixels)) == (number, kept[number - 1] + 1)
            assert frame.timestamp == pytest.approx(frames[number - 1].timestamp)


def test_longer_sound_and_a_lossless_cut_are_no_damage(clip, tmp_path):
    assert read_all(encode(clip, tmp_path / "a.mkv", "-f", "lavfi", "-i", "sine=d=6"))[1] is None
    whole = encode(clip, tmp_path / "whole.mp4")
    cut = ffmpeg("-ss", 0.3, "-i", whole, "-c", "copy", tmp_path / "cut.mp4")
    assert read_all(cut)[1] is None
    with open_file(cut) as source:
        source.seek(60)
        assert number_on(source.read().pixels) == 69


@pytest.mark.parametrize(("share", "last"), [(0.1, COUNT), (0.5, 50)])
def test_zeroed_bytes_are_reported_and_the_rest_is_kept(clip, tmp_path, share, last):
    path = encode(clip, tmp_path / "hole.mp4")
    content = bytearray(path.read_bytes())
    start, length = len(content) // 2, int(len(content) * share) + 1
    content[start : start + length] = bytes(length)
    path.write_bytes(content)
    frames, shortfall = read_all(path)
    assert number_on(frames[-1].pixels) == pytest.approx(last, abs=10)
    assert "Copy it again" in shortfall


def turn_track(path, degrees):
    cos, sin = (round(65536 * f(np.radians(degrees))) for f in (np.cos, np.sin))
    content = bytearray(path.read_bytes())  # the track's matrix: turn it clockwise
    struct.pack_into(">5i", content, content.rindex(b"tkhd") + 44, cos, sin, 0, -sin, cos)
    path.write_bytes(content)


@pytest.mark.parametrize("degrees", [90, 180, 270])
def test_a_phones_rotation_is_applied(tmp_path, degrees):
    stored = np.rot90(numbered(77), degrees // 90).copy()
    path = write_video(tmp_path / "phone.mp4", [stored] * 2, "mp4v")
    turn_track(path, degrees)
    pixels = read_all(path)[0][0].pixels
    assert (pixels.shape, number_on(pixels)) == ((64, 128, 3), 77)


@pytest.mark.parametrize("degrees", [0, 90])
def test_a_camcorders_pixels_are_made_square(clip, tmp_path, degrees):
    path = encode(clip, tmp_path / "narrow.mp4", "-vf", "scale=96:64,setsar=4/3")
    turn_track(path, degrees)
    pixels = np.rot90(read_all(path)[0][76].pixels, degrees // 90)
    assert (pixels.shape, number_on(pixels)) == ((64, 128, 3), 77)


def test_4k_reads_like_a_small_picture(tmp_path):
    small = demo_pixels("happiness")
    large = cv2.copyMakeBorder(
        cv2.resize(small, (2880, 2160)), 0, 0, 480, 480, cv2.BORDER_REPLICATE
    )
    result = next(analyzer().analyze_file(write_video(tmp_path / "4k.mp4", [large], "mp4v")))
    expected = analyzer().analyze_frame(small)
    assert result.prediction.expression == expected.prediction.expression
    assert (result.face.landmarks - (480, 0)) / 4.5 == pytest.approx(expected.face.landmarks, abs=4)


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".webp", ".tif"])
def test_exif_rotation_is_applied(tmp_path, suffix):
    exif = Image.Exif()
    exif[0x0112] = 6  # to be turned clockwise
    Image.fromarray(np.rot90(numbered(77))).save(tmp_path / f"é 1{suffix}", exif=exif)
    pixels = open_file(tmp_path / f"é 1{suffix}").read().pixels
    assert (pixels.shape, number_on(pixels)) == ((64, 128, 3), 77)


@pytest.mark.parametrize("kind", ["RGBA", "L", "LA", "P", "16 grey", "16 colour"])
def test_every_photo_becomes_8_bit_colour(tmp_path, kind):
    path, colour = tmp_path / "photo.PNG", np.full((8, 8, 3), (51, 102, 204), np.uint8)
    if kind.startswith("16"):
        write_photo(path, (colour[..., 1] if "grey" in kind else colour).astype(np.uint16) * 257)
    else:
        Image.fromarray(colour[..., ::-1]).convert(kind).save(path)
    expected = {"L": [127] * 3, "LA": [127] * 3, "16 grey": [102] * 3}.get(kind, [51, 102, 204])
    (frame,), _ = read_all(path)
    assert (frame.pixels.dtype, frame.pixels[0, 0].tolist()) == (np.uint8, expected)


@pytest.mark.parametrize("name", ["a.mp4", "a.jpg", "a.txt"])
@pytest.mark.parametrize("content", [None, b"", b"not a picture"])
def test_what_is_no_picture_is_refused_by_name(tmp_path, name, content):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(GpdeError, match=name):
        open_file(tmp_path / name)


def test_a_huge_photo_is_refused_unread(tmp_path):
    (tmp_path / "huge.pgm").write_bytes(b"P5 20000 20000 255 ")
    with pytest.raises(GpdeError, match="megapixels"):
        open_file(tmp_path / "huge.pgm")


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_a_name_that_would_crash_opencv_is_refused(clip, tmp_path):
    (tmp_path / "caf\udce9.avi").symlink_to(clip)
    with pytest.raises(GpdeError, match="Rename"):
        open_file(tmp_path / "caf\udce9.avi")


def test_reading_ahead_keeps_the_order(clip):
    with open_file(clip) as source:
        assert [number_on(f.pixels) for f in read_ahead(source)] == list(range(1, COUNT + 1))
