"""Which files are photos and which are videos."""

from pathlib import Path

# HEIC cannot be read. It is listed so that a phone's photos are reported, not passed over.
PHOTO_SUFFIXES = (
    ".bmp", ".heic", ".heif", ".jfif", ".jpeg", ".jpg",
    ".pgm", ".png", ".ppm", ".tif", ".tiff", ".webp",
)  # fmt: skip
VIDEO_SUFFIXES = (
    ".3gp", ".asf", ".avi", ".dv", ".flv", ".gif", ".m2ts", ".m4v", ".mkv", ".mov",
    ".mp4", ".mpeg", ".mpg", ".mts", ".mxf", ".ogv", ".ts", ".vob", ".webm", ".wmv",
)  # fmt: skip


def is_photo(path: Path) -> bool:
    return path.suffix.lower() in PHOTO_SUFFIXES


def is_media(path: Path) -> bool:
    return path.suffix.lower() in PHOTO_SUFFIXES + VIDEO_SUFFIXES
