"""How much a file may hold. Past a limit it is refused, before the memory is spent."""

import os
import re
from dataclasses import dataclass, fields, replace
from typing import Self

from evaldial.errors import InputError, InputTypeError


@dataclass(frozen=True)
class Limits:
    """How much a file may hold before it is refused. `set_limits` puts these in force.

    The defaults suit one's own machine. Data that is reduced piece by piece is held to them a piece at a time.

    Attributes:
        file_mb: the size of a file that is read whole.
        unpacked_mb: the size of what a compressed file holds.
        expansion: how many times the file's own size that may be, once it is over 200 MB.
        rows: the rows of a table.
        columns: its columns.
        cells: the values of a table, of an array, or of a search's histograms.
        nesting: the depth of a table's JSON.
        models: the models, agents or sets of codes of one view.
        bins: the bins of a reliability table, in the dashboard and on the command line.
        pairs: the queries times the documents of one search, in the dashboard and on the command line.

    Example:
        >>> from evaldial import Limits
        >>> Limits.serving_others().adjusted("rows=2e8,models=500").models
        500.0
    """

    file_mb: float = 8000
    unpacked_mb: float = 4000
    expansion: float = 250
    rows: float = 1e8
    columns: float = 1e5
    cells: float = 1e9
    nesting: float = 100
    models: float = 200
    bins: float = 1000
    pairs: float = 1e14

    @classmethod
    def serving_others(cls) -> Self:
        """Tighter limits, for a server that opens other people's files."""
        return cls(
            file_mb=1000,
            unpacked_mb=500,
            rows=2e7,
            columns=25_000,
            cells=1e8,
            nesting=30,
            models=50,
            bins=200,
            pairs=1e11,
        )

    def adjusted(self, text: str) -> Self:
        """Change some limits, as the variable EVALDIAL_LIMITS does.

        Args:
            text: the changes, such as "rows=2e8,models=500".

        Returns:
            A copy with those changes.

        Raises:
            InputError: if a part of the text is not the name of a limit, "=" and a number.
        """
        changes, names = {}, [field.name for field in fields(self)]
        for part in text.replace(",", " ").split():
            match = re.fullmatch(r"(\w+)=(\d+\.?\d*(?:e\d{1,2})?)", part)
            if not match or match[1] not in names:
                raise InputError(f"A limit is set as rows=2e8, not as {part!r}. The limits are {', '.join(names)}.")
            changes[match[1]] = float(match[2])
        return replace(self, **changes)


_chosen: list[Limits] = []


def set_limits(new: Limits | None) -> None:
    """Put limits in force for the whole process.

    Args:
        new: the limits. With None, they are the defaults as the variable EVALDIAL_LIMITS adjusts them.

    Raises:
        InputError: if `new` is neither, such as a dict.

    Example:
        >>> from evaldial import Limits, limits, set_limits
        >>> set_limits(Limits(rows=1000))
        >>> limits().rows
        1000
        >>> set_limits(None)
    """
    if not isinstance(new, Limits | None):
        raise InputTypeError(f"Give the limits as Limits(rows=2e8), and not as a {type(new).__name__}.")
    _chosen[:] = [new] if new else []


def limits() -> Limits:
    """Get the limits that are in force.

    Returns:
        Those given to `set_limits`, or else the defaults as the variable EVALDIAL_LIMITS adjusts them.

    Example:
        >>> from evaldial import limits
        >>> limits().models
        200
    """
    return _chosen[0] if _chosen else Limits().adjusted(os.environ.get("EVALDIAL_LIMITS", ""))


def check_limit(name: str, amount: float, sentence: str) -> None:
    """Refuse an amount that is over one of the limits in force.

    Args:
        name: which limit, as an attribute of `Limits`.
        amount: the figure to hold against it.
        sentence: the start of the error's message, with {} where the figure goes.

    Raises:
        InputError: if the amount is over the limit.

    Example:
        >>> from evaldial import check_limit
        >>> check_limit("models", 300, "run.csv has {} models")
        Traceback (most recent call last):
        evaldial.errors.InputError: run.csv has 300 models, and the limit is 200. EVALDIAL_LIMITS=models=N raises it.
    """
    if amount > (limit := getattr(limits(), name)):
        before, _, after = sentence.rpartition("{}")
        raise InputError(
            f"{before}{amount:,.0f}{after}, and the limit is {limit:,.0f}. EVALDIAL_LIMITS={name}=N raises it."
        )


def check_shape(file: str, rows: float, columns: float) -> None:
    """Refuse a table that has too many rows, columns or cells."""
    check_limit("rows", rows, f"{file} has {{}} rows")
    check_limit("columns", columns, f"{file} has {{}} columns")
    check_limit("cells", rows * columns, f"{file} has {{}} cells")
