"""`gpde evaluate mvlls`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from gpde_app.cli.options import ResultsOption


class Part(StrEnum):
    VIEWS = "views"
    MAP = "map"
    PROPOSALS = "proposals"
    EXPERTS = "experts"
    SPEED = "speed"


def mvlls(
    parts: Annotated[list[Part] | None, typer.Argument(help="By default, all of them.")] = None,
    out: ResultsOption = Path("results"),
) -> None:
    """MvLLS across views against CCA and PLS, each of its uses in the app, and its speed."""
    from gpde_app.evaluation.mvlls.speed import report_speed
    from gpde_app.evaluation.mvlls.uses import report_experts, report_map, report_proposals
    from gpde_app.evaluation.mvlls.views import report_views
    from gpde_app.evaluation.report import Report

    experiments = {
        Part.VIEWS: report_views,
        Part.MAP: report_map,
        Part.PROPOSALS: report_proposals,
        Part.EXPERTS: report_experts,
        Part.SPEED: report_speed,
    }
    report = Report(out)
    for part in parts or Part:
        experiments[part](report)
