"""Exports that are made from a finished table."""

import math
from collections.abc import Iterable
from pathlib import Path

from gpde_app.errors import GpdeError
from gpde_app.output.exports import Format, require_writers
from gpde_app.output.exports.openface import OpenFaceLines
from gpde_app.sources.kinds import is_photo
from gpde_app.system.digests import file_digest
from gpde_app.system.files import replacing, writing
from gpde_app.tables.markers import read_markers
from gpde_app.tables.results import ResultTable, by_face, read_results
from gpde_app.tables.sidecar import (
    Sidecar,
    checksums,
    find_media,
    is_as_written,
    media_path,
    read_sidecar,
    sidecar_path,
    without_whole_paths,
    write_sidecar,
)


def export(table: Path | str, formats: str | Iterable[str], overwrite: bool = False) -> list[Path]:
    """Write a recording's or an analysis's table in other formats, and return the new files."""
    table, names = Path(table), [formats] if isinstance(formats, str) else formats
    targets = {kind: kind.path(table) for kind in map(_table_format, names)}
    require_writers(targets)
    results, sidecar = read_results(table), read_sidecar(table)
    for kind, target in targets.items():
        with writing(target):
            _require_replaceable(target, kind, sidecar, overwrite)
    for kind, target in targets.items():
        with replacing(target) as part:
            target.parent.mkdir(exist_ok=True)
            convert(results, table, sidecar, kind, part)
        _note_checksum(table, kind, target)
    return list(targets.values())


def convert(results: ResultTable, table: Path, sidecar: Sidecar, kind: Format, path: Path) -> None:
    """Each library is imported only for its format, as some take half a second."""
    if kind is Format.ELAN:
        from gpde_app.output.exports.elan import write_elan

        media = find_media(table, sidecar)
        video = media if media and media.is_file() else None
        faces = by_face(results, sidecar)
        write_elan(path, faces, read_markers(table), video, kind.path(table).parent)
    elif kind is Format.PARQUET:
        from gpde_app.output.exports.parquet import write_parquet

        shared = without_whole_paths(table, sidecar)
        write_parquet(path, results, {key: shared[key] for key in shared if key != "checksums"})
    elif kind is Format.PLOT:
        from gpde_app.output.exports.plot import write_plot

        write_plot(path, by_face(results, sidecar), read_markers(table), table.stem)
    else:
        photo = is_photo(media_path(sidecar) or table)
        lines = OpenFaceLines(kind is Format.OPENFACE_SPACED, photo)
        _write_openface(path, results, lines, sidecar.get("size"))


def _require_replaceable(target: Path, kind: Format, sidecar: Sidecar, overwrite: bool) -> None:
    if not target.exists():
        return
    if not is_as_written(sidecar, kind, target):
        cause = "was changed since it was written" if kind in checksums(sidecar) else "may be yours"
        raise GpdeError(f"{target} {cause}, so it is never replaced. Move it, and export again.")
    if not overwrite:
        raise GpdeError(f"{target} exists already. Move it, or choose to overwrite it.")


def _note_checksum(table: Path, kind: Format, target: Path) -> None:
    sidecar, path = read_sidecar(table), sidecar_path(table)
    if "bank" in sidecar or checksums(sidecar) or not path.exists():  # no other program's JSON
        recorded = checksums(sidecar) | {kind.value: file_digest(target)}
        write_sidecar(path, {**sidecar, "checksums": recorded})


def _write_openface(
    path: Path, results: ResultTable, lines: OpenFaceLines, size: list[int] | None
) -> None:
    with path.open("w", newline="") as file:
        file.write(lines.header)
        columns = results.columns | {"confidence": results.confidence}
        for values in zip(*(column.data for column in columns.values()), strict=True):
            cells = zip(columns, values, strict=True)
            file.write(lines.line({name: v for name, v in cells if not math.isnan(v)}, size))


def _table_format(name: str) -> Format:
    choices = [kind for kind in Format if not kind.needs_pictures]
    if name not in choices:
        raise GpdeError(
            f"A table can be exported as {', '.join(choices)}, not as {name}. "
            "For a video or a contact sheet, run `gpde analyze VIDEO --export FORMAT`."
        )
    return Format(name)
