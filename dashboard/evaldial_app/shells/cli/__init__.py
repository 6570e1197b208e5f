"""The `evaldial` command."""

import atexit
import gc
import os
import sys
import traceback
from enum import IntEnum
from pathlib import Path

from evaldial_app.shells.cli.streams import print_any_character

_OBJECTS_BETWEEN_COLLECTIONS = 200_000


class Status(IntEnum):
    """How the command ends. A CI job takes 1 for a verdict on the model, so nothing else may give it."""

    DONE = 0
    REQUIREMENT_FAILED = 1
    BAD_INPUT = 2
    OWN_FAULT = 3
    PIPE_CLOSED = 141  # As a shell reports a program that SIGPIPE ended.


class RequirementFailed(Exception):
    """A `--require` does not hold, which has been said already."""


def main(arguments: list[str] | None = None) -> None:
    print_any_character()
    is_whole_process = arguments is None
    if is_whole_process:  # The collector would search the imports again and again, and once more at the end.
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
        atexit.register(gc.freeze)
    try:
        status = _run(
            (sys.argv[1:] if arguments is None else arguments) or ["serve"], is_whole_process=is_whole_process
        )
    except Exception as error:
        if os.environ.get("EVALDIAL_DEBUG"):
            traceback.print_exc()
        print(
            f"Error: evaldial itself failed, with {error!r}. This says nothing of the results. "
            "EVALDIAL_DEBUG=1 shows where.",
            file=sys.stderr,
        )
        status = Status.OWN_FAULT
    sys.exit(status)


def _looks_like_a_path(word: str) -> bool:
    """Whether `word` is to be opened as a file. A mistyped command is not, so that it is still answered as one."""
    return not word.startswith("-") and (Path(word).exists() or bool(Path(word).suffix) or os.sep in word)


def _run(arguments: list[str], *, is_whole_process: bool) -> int:
    from evaldial import EvaldialError
    from evaldial.hardware import compile_aside
    from evaldial_app.shells.cli.commands import application, command_names

    if is_whole_process:
        compile_aside()
    names = command_names()
    if arguments[0] not in names and (arguments[0] == "-" or _looks_like_a_path(arguments[0])):
        arguments = ["serve", *arguments]
    try:
        application(arguments[:1] if arguments[0] in names else names)(arguments, prog_name="evaldial")
    except RequirementFailed:
        return Status.REQUIREMENT_FAILED
    except (EvaldialError, MemoryError) as error:
        from evaldial_app.shells.cli.output import print_error

        print_error(
            error if isinstance(error, EvaldialError) else EvaldialError("There is not enough memory for these files.")
        )
        return Status.BAD_INPUT
    except SystemExit as stop:  # Typer, Rich and Streamlit each end with 1 for reasons of their own.
        if isinstance(stop.__context__, BrokenPipeError):
            return Status.PIPE_CLOSED
        if isinstance(stop.code, str) or stop.code == Status.REQUIREMENT_FAILED:
            return Status.OWN_FAULT
        return stop.code or Status.DONE
    return Status.DONE
