"""`gpde bench`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from gpde_app.cli.options import BankOption, ResultsOption


class Part(StrEnum):
    FRAMES = "frames"
    FILES = "files"
    WINDOW = "window"


def bench(
    parts: Annotated[list[Part] | None, typer.Argument(help="By default, frames.")] = None,
    peer: Annotated[
        Path | None, typer.Option(help="MediaPipe's face_landmarker.task, to race against.")
    ] = None,
    video: Annotated[
        Path | None, typer.Option(help="A video of a face. Default: the demo.")
    ] = None,
    bank: BankOption = None,
    out: ResultsOption = Path("results"),
) -> None:
    """Time a frame's analysis stage by stage, whole files, or the window."""
    from gpde_app.evaluation.report import Report
    from gpde_app.evaluation.speed import report_speed
    from gpde_app.model.bank import load_bank

    report = Report(out)
    if Part.FRAMES in (parts or [Part.FRAMES]):
        report_speed(report, load_bank(bank), video, peer)
