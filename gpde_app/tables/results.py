"""Reads a result table."""

import math
from array import array
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, pairwise
from pathlib import Path

import numpy as np

from gpde_app.arrays import Flags, Floats, Integers
from gpde_app.core.outputs import AUS, is_au
from gpde_app.errors import GpdeError
from gpde_app.tables.columns import EXPRESSION_COLUMNS, LEADING, WORDS, measured
from gpde_app.tables.sheet import BLANKS, Row, number, read_header, read_sheet
from gpde_app.tables.sidecar import Sidecar

SEEN_FROM = 0.5  # the `confidence` below which a face is in doubt
# Why a row is in doubt, the gravest last.
DOUBTS = ("", "unsure", "poorly seen", *(f"{parts} hidden" for parts in WORDS["hidden"][1:]))
_UNSURE_CONFIDENCE = 0.25
_CHUNK = 500  # rows


@dataclass(frozen=True, eq=False)
class ResultTable:
    """A table's numbers by column, NaN for an empty cell. A word is an index: see `WORDS`."""

    columns: dict[str, Floats]

    def __len__(self) -> int:
        return len(self["frame"])

    def __getitem__(self, column: str) -> Floats:
        return self.columns[column]

    @property
    def frames(self) -> Integers:
        return self["frame"].astype(int)

    @property
    def timestamps(self) -> Floats:
        return self["timestamp"]

    @property
    def edges(self) -> Floats:
        """When each frame starts, and when the last ends (rows + 1,). For one face's table."""
        return np.append(self.timestamps, self.timestamps[-1] + self.step)

    @property
    def step(self) -> float:
        """The usual seconds from frame to frame. A photo lasts one."""
        steps = np.diff(np.unique(self.timestamps))
        return float(np.median(steps)) if len(steps) else 1.0

    @property
    def face_ids(self) -> list[int]:
        return np.unique(self._or_zeros("face_id")[self.success]).astype(int).tolist()

    def of_face(self, face_id: int) -> "ResultTable":
        """A row for every frame, with `success` 0 where this face is not in it."""
        starts = np.diff(self["frame"], prepend=-1) != 0
        places = np.cumsum(starts) - 1
        own = self.success & (self._or_zeros("face_id") == face_id)
        columns = {name: np.full(starts.sum(), np.nan) for name in self.columns}
        for name, values in columns.items():
            values[places[own]] = self[name][own]
        columns |= {name: self[name][starts] for name in ("frame", "timestamp")}
        return ResultTable(columns | {"success": np.nan_to_num(columns["success"])})

    def rows(self, which: slice | Flags) -> "ResultTable":
        return ResultTable({name: values[which] for name, values in self.columns.items()})

    @property
    def success(self) -> Flags:
        return self["success"] == 1

    @property
    def confidence(self) -> Floats:
        """0 without a face. A table that lacks the column has 1, or 0.25 where it is `unsure`."""
        assumed = np.where(self._or_zeros("unsure") == 1, _UNSURE_CONFIDENCE, 1.0)
        return np.where(self.success, np.nan_to_num(self.columns.get("confidence", assumed)), 0)

    @property
    def doubts(self) -> Integers:
        """An index into `DOUBTS` for each row: 0 where there is no doubt, or no face."""
        hidden = self._or_zeros("hidden").astype(int)
        poorly_seen = self.columns.get("confidence", np.ones(len(self))) < SEEN_FROM
        causes = [hidden > 0, poorly_seen, self._or_zeros("unsure") == 1]
        return np.select(causes, [2 + hidden, 2, 1]) * self.success

    @property
    def valid(self) -> Flags:
        """Rows with a face that is well seen, has no part hidden, and is no `stranger`."""
        doubted = self._or_zeros("hidden") + self._or_zeros("stranger") > 0
        return (self.confidence >= SEEN_FROM) & ~doubted

    @property
    def au_names(self) -> tuple[str, ...]:
        """Those of the bank that made the table."""
        return _aus_among(self.columns)

    @property
    def aus(self) -> Floats:
        """Probabilities (rows, AUs)."""
        return np.stack([self[f"{au}_p"] for au in self.au_names], axis=1)

    @property
    def expressions(self) -> Floats:
        """Probabilities (rows, 7)."""
        return np.stack([self[name] for name in EXPRESSION_COLUMNS], axis=1)

    @property
    def gestures(self) -> list[str]:
        flags = [name for name in self.columns if name.startswith("gesture_") and name[-2:] == "_c"]
        return [name.removeprefix("gesture_").removesuffix("_c") for name in flags]

    def _or_zeros(self, column: str) -> Floats:
        return np.nan_to_num(self.columns.get(column, np.zeros(len(self))))


def read_results(path: Path | str, face: int | None = None) -> ResultTable:
    """CSV or Parquet. Also after a crash cut its last line, or a spreadsheet saved it again.

    With `face`, the table is that of this `face_id` alone.
    """
    table = join(list(read_in_chunks(Path(path))))
    if face is not None and face not in table.face_ids:
        seen = ", ".join(map(str, table.face_ids)) or "none"
        raise GpdeError(f"{path} has no face {face}. Choose among its faces: {seen}.")
    return table if face is None else table.of_face(face)


def read_in_chunks(path: Path) -> Iterator[ResultTable]:
    """The table in parts of whole frames, so that memory stays flat."""
    names: dict[str, str] = {}
    cells = array("d")  # row after row
    rows = _parquet_rows(path) if path.suffix.lower() == ".parquet" else _csv_rows(path)
    latest = -math.inf
    for row, following in pairwise(chain(rows, [None])):
        if row and (following or not row.short or row.cells.get("success") == "0"):
            names = names or _column_names(row)
            if (time := _cell(row, "timestamp")) < latest:
                raise GpdeError(f"{path} is not in order of time. Sort it by its column timestamp.")
            if time > latest and len(cells) >= _CHUNK * len(names):
                yield _table_of(cells, names.values())
                cells = array("d")
            cells.extend(_cells(row, names))
            latest = time
    if not cells:
        raise GpdeError(f"{path} holds no frames. Choose another table.")
    yield _table_of(cells, names.values())


def join(tables: Sequence[ResultTable]) -> ResultTable:
    """Parts of one table, end to end."""
    return ResultTable({n: np.concatenate([t[n] for t in tables]) for n in tables[0].columns})


def by_face(table: ResultTable, sidecar: Sidecar) -> dict[int | None, ResultTable]:
    """Tables with one row per frame: by `face_id` if several were followed, else under None."""
    ids = table.face_ids
    followed_all = sidecar.get("settings", {}).get("faces") == "all"
    if ids and (followed_all or (np.diff(table["frame"]) == 0).any()):
        return (
            {face: table.of_face(face) for face in ids} if ids[1:] else {None: table.of_face(*ids)}
        )
    return {None: table}


def _csv_rows(path: Path) -> Iterator[Row]:
    _require_columns(path, read_header(path, "timestamp", "success", "confidence"))
    return read_sheet(path, key="timestamp")


def _parquet_rows(path: Path) -> Iterator[Row]:
    try:
        from pyarrow import ArrowException, parquet
    except ImportError as error:
        raise GpdeError("The standalone app cannot read Parquet. Use the CSV table.") from error
    try:
        with parquet.ParquetFile(path) as file:
            headings = {name.lower(): name for name in file.schema_arrow.names}
            _require_columns(path, list(headings))
            records = chain.from_iterable(batch.to_pylist() for batch in file.iter_batches(1024))
            for line, record in enumerate(records, 1):
                cells = {n.lower(): "" if cell is None else str(cell) for n, cell in record.items()}
                yield Row(path, line, cells, headings, short=False)
    except (OSError, ArrowException) as error:
        raise GpdeError(
            f"{path} cannot be read as Parquet: {error}. Check the path, or export it again."
        ) from error


def _require_columns(path: Path, header: Sequence[str]) -> None:
    required = *LEADING, *EXPRESSION_COLUMNS, f"{(_aus_among(header) or AUS)[0]}_p"
    if missing := [name for name in required if name.lower() not in header]:
        in_openface = "confidence" in header and "expression" not in header
        cause = "it is in OpenFace's format" if in_openface else f"it has no column {missing[0]}"
        raise GpdeError(
            f"{path} is not a result table: {cause}. "
            "Choose a table from a recording or from `gpde analyze`."
        )


def _column_names(row: Row) -> dict[str, str]:
    """Our spelling of each column that we know."""
    aus = _aus_among(row.cells)
    known = {name.lower(): name for name in (*LEADING, *measured(aus)) if name.lower() in row.cells}
    start = len("gesture_")
    return known | {
        name: f"gesture_{row.headings[name][start:-2]}{name[-2:]}"  # its name keeps its case
        for name in row.cells
        if name.startswith("gesture_")
    }


def _aus_among(columns: Iterable[str]) -> tuple[str, ...]:
    return tuple(
        name[:4].upper() for name in columns if name[4:] == "_p" and is_au(name[:4].upper())
    )


def _table_of(cells: Sequence[float], names: Collection[str]) -> ResultTable:
    columns = np.reshape(cells, (-1, len(names))).T.copy()
    return ResultTable(dict(zip(names, columns, strict=True)))


def _cells(row: Row, columns: Collection[str]) -> list[float]:
    """Nearly all are plain numbers, which need none of the checks in `_cell`."""
    with suppress(ValueError):
        return [
            number(text) if (text := row.cells[name]) and name not in WORDS else _cell(row, name)
            for name in columns
        ]
    return [_cell(row, name) for name in columns]


def _cell(row: Row, column: str) -> float:
    if column == "hidden" and row.cells[column].lower() in BLANKS:
        return 0 if row.parse("success", number, "1 or 0") else math.nan
    if row.cells[column].lower() in BLANKS and column not in ("frame", "timestamp", "success"):
        return math.nan
    if words := WORDS.get(column):
        expected = f"one of {', '.join(filter(None, words))}"
        return row.parse(column, lambda text: words.index(text.lower()), expected)
    return row.parse(column, number, "a number")
