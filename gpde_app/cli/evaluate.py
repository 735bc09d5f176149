"""`gpde evaluate`: the experiments."""

import typer

from gpde_app.cli.evaluate_calibration import gestures, prompts, quality
from gpde_app.cli.evaluate_mvlls import mvlls

evaluate = typer.Typer(
    help="Run an experiment on people that the model has not seen.", no_args_is_help=True
)
evaluate.command()(mvlls)
evaluate.command()(prompts)
evaluate.command()(gestures)
evaluate.command()(quality)
