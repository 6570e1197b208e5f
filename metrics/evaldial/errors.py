"""The errors that evaldial raises. Each message names the cause and, where there is one, the remedy."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from evaldial.phrases import listed


class EvaldialError(Exception):
    """The base of every error that evaldial raises on purpose.

    Example:
        >>> from evaldial import EvaldialError, risk_coverage
        >>> try:
        ...     risk_coverage([], [])
        ... except EvaldialError as error:
        ...     print(error)
        There are no rows: confidence and correct are empty.
    """


class InputError(EvaldialError, ValueError):
    """An array, a file or an option cannot be used as given. It is also a `ValueError`.

    Example:
        >>> from evaldial import risk_coverage
        >>> risk_coverage([0.9, 0.8], [1])
        Traceback (most recent call last):
        evaldial.errors.InputError: confidence has 2 rows, but correct has 1.
    """


@dataclass(frozen=True)
class Reading:
    """One answer to a question on how to read a file.

    Attributes:
        options: the keywords to pass.
        text: what they would do, in words.

    Example:
        >>> from evaldial.errors import Reading
        >>> Reading({"confidence": "score"}, "Take 'score' as the confidence").options
        {'confidence': 'score'}
    """

    options: dict[str, Any]
    text: str = ""


class ChoiceError(InputError):
    """A file can be read in several ways, and the caller has to choose.

    Attributes:
        choices: each option that would settle the matter, with its plausible values, so that a command line can name
            flags and a page can open a picker.
        readings: whole answers, the likeliest first.

    Example:
        >>> from evaldial import ChoiceError
        >>> ChoiceError("Which column is the confidence?", {"confidence": ["p", "score"]}).choices
        {'confidence': ('p', 'score')}
    """

    def __init__(
        self, message: str, choices: Mapping[str, Sequence[str]] | None = None, readings: Sequence[Reading] = ()
    ) -> None:
        super().__init__(message)
        self.choices = {option: tuple(values) for option, values in (choices or {}).items()}
        self.readings = tuple(readings)
        if lines := self._ways_on():  # A traceback shows these, and `str` does not.
            self.add_note("\n".join(lines))

    def _ways_on(self) -> list[str]:
        if not self.readings:
            choices = {option: values for option, values in self.choices.items() if values}
            return [f"Pass {option}= as one of: {listed(values, 20)}." for option, values in choices.items()]
        calls = (", ".join(f"{name}={value!r}" for name, value in own.options.items()) for own in self.readings)
        lines = (f"  {call}  # {own.text}".removesuffix("  # ") for call, own in zip(calls, self.readings, strict=True))
        return ["Call again with one of these, the likeliest first:", *lines]


class InputTypeError(InputError, TypeError):
    """An argument is of the wrong type."""


class UnknownNameError(InputError, KeyError):
    """A name is looked up that is not there."""

    __str__ = Exception.__str__  # That of a KeyError would put the message in quotes.


class CollectionSizeError(InputError, RuntimeError):
    """A collection is said to hold fewer items than an engine has returned from it."""


class UnavailableError(EvaldialError, RuntimeError):
    """A device, a cluster or an optional package is not there. It is also a `RuntimeError`.

    Example:
        >>> from evaldial import risk_coverage
        >>> risk_coverage([0.9], [1], device="tpu")  # doctest: +ELLIPSIS
        Traceback (most recent call last):
        evaldial.errors.UnavailableError: There is no device 'tpu'. ...
    """
