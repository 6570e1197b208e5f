"""What a reader tells its user."""

from dataclasses import dataclass
from typing import Any

from evaldial._phrases import counted, listed, quoted


@dataclass(frozen=True)
class Notice:
    """One sentence on how a file was read.

    A `warning` is about rows that were left out or figures that may mislead. `option` names the option
    that would change the matter, if there is one.
    """

    text: str
    warning: bool = False
    option: str | None = None

    def __str__(self) -> str:
        return self.text


def rows_named(numbers: Any) -> str:
    return f"{'row' if len(numbers) == 1 else 'rows'} {listed(numbers, 5, quote=False)}"


def gap_as_class(where: str, word: str, numbers: Any) -> Notice:
    found = f"{quoted(word)} counts as a class in {counted(len(numbers), 'row')} ({rows_named(numbers)})"
    return Notice(f"{where}: {found}. If it means that there is no label, empty those cells.", warning=True)


def left_out(file: str, numbers: Any, why: str, option: str | None = None) -> Notice:
    text = f"{file}: {counted(len(numbers), 'row')} left out, because {why} ({rows_named(numbers)})."
    return Notice(text, warning=True, option=option)
