"""`evaldial report`: an analysis command that writes its view as one file."""

from pathlib import Path
from typing import Annotated

import typer

from evaldial import ChoiceError, InputError
from evaldial.phrases import listed, quoted
from evaldial_app.core.files import kinds_at
from evaldial_app.shells.checks import suited_view
from evaldial_app.shells.cli.commands import application
from evaldial_app.views import REGISTRY, all_views

CONTEXT = {"ignore_unknown_options": True}


def report(
    arguments: Annotated[list[str], typer.Argument(metavar="PATH... [OPTIONS]", help="As for the view's own command.")],
    output: Annotated[
        Path,
        typer.Option(
            "--output", "-o", help="The file to write: .html or .md for the view, .png, .svg or .pdf for a chart."
        ),
    ] = Path("report.html"),
    view: Annotated[
        str | None, typer.Option(help=f"{listed(REGISTRY)}. By default, what suits the files and flags.")
    ] = None,
) -> None:
    """Write a view as HTML with its dial live, as Markdown, or as a chart for print. It holds no rows of the data."""
    if view not in (None, *REGISTRY):
        raise ChoiceError(f"There is no view {quoted(view)}.", {"view": list(REGISTRY)})
    view = view or _view_of(arguments)
    application([view])([view, f"--report={output}", "--quiet", *arguments], prog_name="evaldial")


def _view_of(arguments: list[str]) -> str:
    flags = {argument.partition("=")[0] for argument in arguments if argument.startswith("--")}
    commands = typer.main.get_group(application(REGISTRY)).commands
    taken = {name: {flag for param in command.params for flag in param.opts} for name, command in commands.items()}
    if not (views := [view for view in all_views() if flags <= taken[view.name]]):
        raise InputError(f"No view takes all of {', '.join(sorted(flags))}. See `evaldial VIEW --help`.")
    paths = [
        word
        for before, word in zip(["", *arguments], arguments, strict=False)
        if before not in ("--policy", "--plan", "--baseline", "--figure") and Path(word).exists()
    ]
    return suited_view(views, lambda: {kind for kinds in kinds_at(paths) for kind in kinds}).name
