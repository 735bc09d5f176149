"""`gpde evaluate prompts`, `gestures` and `quality`."""

from pathlib import Path

from gpde_app.cli.options import ResultsOption


def prompts(out: ResultsOption = Path("results")) -> None:
    """What 30 frames gain when they carry only the labels that a prompt implies."""
    from gpde_app.evaluation.calibration.prompts import report_prompts
    from gpde_app.evaluation.report import Report

    report_prompts(Report(out))


def gestures(out: ResultsOption = Path("results")) -> None:
    """Hits and false events of real AUs, taught as gestures."""
    from gpde_app.evaluation.calibration.gestures import report_gestures
    from gpde_app.evaluation.report import Report

    report_gestures(Report(out))


def quality(out: ResultsOption = Path("results")) -> None:
    """When the guide warns of a dark, small or blurred face, or of a faint pose."""
    from gpde_app.evaluation.calibration.quality import report_quality
    from gpde_app.evaluation.report import Report

    report_quality(Report(out))
