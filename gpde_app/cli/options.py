"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

PROFILE = typer.Option(metavar="P", help="A profile's name, or a path that ends in .gpde.")
ProfileOption = Annotated[str | None, PROFILE]
BankOption = Annotated[
    Path | None, typer.Option(metavar="FILE", help="A bank from `gpde train`, not the shipped one.")
]
ResultsOption = Annotated[Path, typer.Option(help="The folder for the tables and plots.")]
