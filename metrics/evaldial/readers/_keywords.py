"""The keywords of a reader, as people type them in Python."""

from collections.abc import Mapping
from dataclasses import fields
from typing import Any, TypeVar

from evaldial.errors import InputTypeError
from evaldial.phrases import listed, quoted

_Choices = TypeVar("_Choices")

_WAY = "Pass true labels beside a matrix as `(matrix, labels)`, and other arrays in a frame or a dict."


def chosen_by(choices: type[_Choices], keywords: Mapping[str, Any]) -> _Choices:
    """Make the dataclass `choices` of a reader's `keywords`."""
    known = [field.name for field in fields(choices)]  # type: ignore[arg-type]
    for name in (name for name in keywords if name not in known):
        way = _WAY if hasattr(keywords[name], "shape") else f"The choices are {listed(known, len(known))}."
        raise InputTypeError(f"There is no choice {quoted(name)}. {way}")
    return choices(**keywords)


def spell_names(chosen: Any) -> None:
    """Turn a number that names a column or a class into text, in a frozen dataclass of choices. Refuse an array."""
    for field in fields(chosen):
        value = getattr(chosen, field.name)
        if getattr(value, "shape", ()):
            raise InputTypeError(f"{field.name} takes a name, and not an array. {_WAY}")
        if value is not None and field.type == str | None:
            object.__setattr__(chosen, field.name, str(value))
