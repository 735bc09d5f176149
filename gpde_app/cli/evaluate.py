"""`gpde evaluate`: the experiments."""

import typer

evaluate = typer.Typer(
    help="Run an experiment on people that the model has not seen.", no_args_is_help=True
)
