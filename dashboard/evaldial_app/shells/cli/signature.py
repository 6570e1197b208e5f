"""Typer reads a command's flags from its function's signature, so they are made as parameters.

This imports no reader, so that the server listens, and the browser starts loading, before pandas is there.
"""

from collections.abc import Callable, Iterable
from inspect import Parameter, Signature
from typing import Annotated, Any, get_args, get_origin

import typer

from evaldial_app.core.checked import plain_type


def flag(
    name: str,
    annotation: Any,
    help: str | None,
    *,
    written: str | None = None,
    negatable: bool = False,
    **settings: Any,
) -> Parameter:
    """An optional flag for the argument `name`. A tuple's flag repeats. One that is not given is None."""
    annotation = plain_type(annotation)
    if get_origin(annotation) is tuple:
        item = get_args(annotation)[0]
        annotation = list[get_args(item)[0] if get_origin(item) is Annotated else item]  # type: ignore[misc]
    spelled = (written or name).replace("_", "-")
    declaration = typer.Option(f"--{spelled}" + f"/--no-{spelled}" * negatable, help=help, **settings)
    return Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=Annotated[annotation | None, declaration])


def declare(command: Callable[..., Any], parameters: Iterable[Parameter]) -> None:
    named = [parameter.replace(kind=Parameter.KEYWORD_ONLY) for parameter in parameters]
    command.__signature__ = Signature(named)  # type: ignore[attr-defined]
    command.__annotations__ = {parameter.name: parameter.annotation for parameter in named}
