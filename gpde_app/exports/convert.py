"""Exports that are made from a finished table."""

import math
from collections.abc import Iterable, Mapping
from pathlib import Path

from gpde_app.archive import writing
from gpde_app.errors import GpdeError
from gpde_app.exports import Format, require_writers
from gpde_app.exports.openface import OpenFaceLines
from gpde_app.tables.markers import read_markers
from gpde_app.tables.results import ResultTable, read_results
from gpde_app.tables.sidecar import Sidecar, find_video, read_sidecar


def export(table: Path | str, formats: Iterable[str], overwrite: bool = False) -> list[Path]:
    """Write a recording's or an analysis's table in other formats, and return the new files."""
    table = Path(table)
    targets = {kind: kind.path(table) for kind in map(_table_format, formats)}
    require_writers(targets)
    for target in targets.values():
        if target.exists() and not overwrite:
            raise GpdeError(f"{target} exists already. Move it, or choose to overwrite it.")
    results = read_results(table)
    parts = {kind: target.with_name(f"{target.name}.part") for kind, target in targets.items()}
    with writing(table.parent):
        for target in targets.values():
            target.parent.mkdir(exist_ok=True)
        convert(results, table, read_sidecar(table), parts)
        return [part.replace(targets[kind]) for kind, part in parts.items()]


def convert(
    results: ResultTable, table: Path, sidecar: Sidecar, paths: Mapping[Format, Path]
) -> None:
    """Each library is imported only for its format, as some take half a second."""
    for kind, path in paths.items():
        if kind is Format.ELAN:
            from gpde_app.exports.elan import write_elan

            video = find_video(table, sidecar)
            write_elan(path, results, read_markers(table), video, kind.path(table).parent)
        elif kind is Format.PARQUET:
            from gpde_app.exports.parquet import write_parquet

            write_parquet(path, results, sidecar)
        elif kind is Format.PLOT:
            from gpde_app.exports.plot import write_plot

            write_plot(path, results, read_markers(table), table.stem)
        else:
            _write_openface(path, results, spaced=kind is Format.OPENFACE_SPACED)


def _write_openface(path: Path, results: ResultTable, spaced: bool) -> None:
    lines = OpenFaceLines(spaced, photo=False)
    with path.open("w", newline="") as file:
        file.write(lines.header)
        for values in zip(*results.columns.values(), strict=True):
            cells = zip(results.columns, values, strict=True)
            file.write(lines.line({name: v for name, v in cells if not math.isnan(v)}, None))


def _table_format(name: str) -> Format:
    choices = [kind for kind in Format if kind is not Format.VIDEO]
    if name not in choices:
        raise GpdeError(
            f"A table can be exported as {', '.join(choices)}, not as {name}. "
            "For an annotated video, run `gpde analyze VIDEO --export video`."
        )
    return Format(name)
