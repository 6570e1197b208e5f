"""`evaldial serve`, which has a flag for each of the server's settings."""

import inspect
from pathlib import Path
from typing import Annotated, Any

import typer

from evaldial import InputError, set_limits
from evaldial.hardware import resolve_device
from evaldial_app.core.checked import plain_type
from evaldial_app.settings import Settings
from evaldial_app.shells.cli.signature import declare, flag

_STDIN = Path("-")


def serve(
    paths: Annotated[list[Path] | None, typer.Argument(help="Files and folders to open.")] = None,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Do not open a browser.")] = False,
    **flags: Any,
) -> None:
    """Open the dashboard, on the files given or on a sample. Each setting is also a variable, as EVALDIAL_HOST."""
    settings = Settings.load(**flags)
    resolve_device(settings.device)
    set_limits(settings.file_limits)
    for path in paths or []:
        if not (path.exists() or path == _STDIN):
            raise InputError(f"There is no file {path}.")

    from evaldial_app.shells.page import server

    if _STDIN in (paths or []):
        from evaldial.readers import Source

        Source.from_path(_STDIN)  # It is read now, and kept for the pages.
    server.serve(
        [str(path if path == _STDIN else path.absolute()) for path in paths or []],
        settings,
        browser=not no_browser,
        announce=lambda address: typer.echo(f"evaldial is at {address} (Ctrl+C stops it)"),
    )


_SETTINGS = [
    flag(
        name,
        bool if plain_type(field.annotation) is bool else str,
        field.description,
        negatable=plain_type(field.annotation) is bool,
        metavar=name.rpartition("_")[2].upper(),
    )
    for name, field in Settings.model_fields.items()
]
declare(serve, [*list(inspect.signature(serve).parameters.values())[:-1], *_SETTINGS])
