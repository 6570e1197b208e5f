"""JSON and JSON Lines, told apart by their content."""

import gc
import json
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple, TypeAlias

from evaldial.errors import InputError
from evaldial.phrases import counted, listed
from evaldial.readers._notices import Notice

ObjectHook: TypeAlias = Callable[[dict[str, Any]], Any] | None

_PREAMBLE = re.compile(rb"\A(\s*(#|//|```)[^\r\n]*)+")
"""Comment lines, or the fence of JSON that was pasted from Markdown."""


class Parsed(NamedTuple):
    """A parsed JSON value. For JSON Lines, it is the list of the lines' values."""

    value: Any
    notices: tuple[Notice, ...] = ()
    format: str = "JSON"


@contextmanager
def collector_paused() -> Iterator[None]:
    """Pause the garbage collector, which takes longer to search parsed JSON for cycles than the parsing takes."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def looks_like_json(text: bytes) -> bool:
    head = _PREAMBLE.sub(b"", text[:4096]).lstrip()
    return head[:1] == b"{" or (head[:1] == b"[" and head[1:].lstrip()[:1] in b'{["]-0123456789')


def parse_json(text: bytes, file: str, object_hook: ObjectHook = None) -> Parsed:
    """Parse `text` as JSON, or failing that as JSON Lines. Comments and a Markdown fence above it are skipped."""
    if preamble := _PREAMBLE.match(text):  # Its line ends stay, so that messages count lines rightly.
        text = b"\n" * preamble[0].count(b"\n") + text[preamble.end() :].rstrip().removesuffix(b"```")
    try:
        try:
            return Parsed(json.loads(text, object_hook=object_hook))
        except json.JSONDecodeError as error:
            if parsed := _parse_lines(text, file, object_hook):
                return parsed
            place = f"line {error.lineno}, column {error.colno}"
            raise InputError(f"{file} is not valid JSON at {place}: {error.msg}.") from error
    except RecursionError as error:
        raise InputError(f"{file} is nested too deeply to read.") from error
    except InputError:
        raise
    except ValueError as error:
        raise InputError(f"{file} holds a number or a character that cannot be read.") from error


def _parse_lines(text: bytes, file: str, object_hook: ObjectHook) -> Parsed | None:
    """Parse JSON Lines, leaving out broken lines. Return None if the first line or most lines are broken."""
    values, broken, decoder = [], [], json.JSONDecoder(object_hook=object_hook)
    for number, line in enumerate(text.splitlines(), start=1):
        if line.strip():
            try:
                values.append(decoder.decode(line.rstrip(b", \t").decode()))
            except json.JSONDecodeError:
                if not values:
                    return None
                broken.append(number)
    if len(broken) > len(values):
        return None
    if not broken:
        return Parsed(values, format="JSON Lines")
    where = f"{'line' if len(broken) == 1 else 'lines'} {listed(broken, 5, quote=False)}"
    message = f"{file}: {counted(len(broken), 'row')} left out, because the JSON is cut off or broken ({where})."
    return Parsed(values, (Notice(message, warning=True, n_affected=len(broken)),), "JSON Lines")
