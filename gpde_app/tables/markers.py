"""The moments that a user marked while recording, in a CSV file beside the result table."""

from pathlib import Path
from typing import NamedTuple

from gpde_app.tables.sheet import number, read_sheet

HEADER = "timestamp,frame,text\n"
_ESCAPED = tuple("=+-@'")  # a spreadsheet runs the first four as formulas


class Marker(NamedTuple):
    timestamp: float
    text: str


def markers_path(table: Path) -> Path:
    return table.parent / "markers" / table.name


def marker_line(timestamp: float, frame: int, text: str) -> str:
    text = " ".join("".join(letter if letter.isprintable() else " " for letter in text).split())
    quoted = ("'" * text.startswith(_ESCAPED) + text).replace('"', '""')
    return f'{timestamp:.6f},{frame},"{quoted}"\n'


def read_markers(table: Path) -> list[Marker]:
    path = markers_path(table)
    rows = read_sheet(path, key="timestamp") if path.exists() else ()
    return [
        Marker(
            row.parse("timestamp", number, "seconds"), row.cells.get("text", "").removeprefix("'")
        )
        for row in rows
    ]
