"""What a reader tells its user."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from evaldial.errors import InputError
from evaldial.phrases import counted, listed, quoted

ErrorHandler: TypeAlias = Callable[[str, InputError], object]


def hand_over(errors: Mapping[str, InputError], on_error: ErrorHandler | None) -> None:
    """Pass each file's error to `on_error`. Without a handler, raise the first."""
    for file, error in errors.items():
        if on_error is None:
            raise error
        on_error(file, error)


@dataclass(frozen=True)
class Notice:
    r"""One sentence on how a file was read. `str(notice)` gives its text.

    Attributes:
        text: the sentence.
        warning: whether it is about rows that were left out or figures that may mislead.
        option: the option that would change the matter, if there is one.
        is_grave: whether it doubts the figures as a whole, as when a file may be read the wrong way round.
        n_affected: how many rows, trials or queries it is about, or 0 if it does not count them.

    Example:
        >>> from evaldial.readers import Source, read_predictions
        >>> file = Source.from_bytes("model.csv", b"confidence,correct\n0.9,1\n0.6,0\n0.7,\n")
        >>> [notice.text for notice in read_predictions(file).notices if notice.warning]
        ["model.csv: 1 row left out, because 'correct' has no value (row 3)."]
    """

    text: str
    warning: bool = False
    option: str | None = None
    is_grave: bool = field(default=False, kw_only=True, compare=False, repr=False)
    n_affected: int = field(default=0, kw_only=True, compare=False, repr=False)

    def __str__(self) -> str:
        return self.text


def warnings_in(notices: Iterable[Notice]) -> list[str]:
    return [notice.text for notice in notices if notice.warning]


def rows_named(numbers: Any) -> str:
    """Name the first few row numbers for a message, as in "rows 3 and 7"."""
    return f"{'row' if len(numbers) == 1 else 'rows'} {listed(numbers, 5, quote=False)}"


def gap_as_class(where: str, word: str, numbers: Any) -> Notice:
    """Warn that a `word` such as NA counts as a class in the rows with these `numbers`."""
    fact = f"{quoted(word)} counts as a class in {counted(len(numbers), 'row')} ({rows_named(numbers)})"
    return Notice(
        f"{where}: {fact}. If it means that there is no label, empty those cells.",
        warning=True,
        n_affected=len(numbers),
    )


def left_out(file: str, numbers: Any, why: str, option: str | None = None) -> Notice:
    """Warn that the rows with these `numbers` were left out, and say `why`."""
    text = f"{file}: {counted(len(numbers), 'row')} left out, because {why} ({rows_named(numbers)})."
    return Notice(text, warning=True, option=option, n_affected=len(numbers))


def near_namesakes(where: str, names: Iterable[str], plural: str) -> list[Notice]:
    """Warn if some of `names` differ only in case or spaces, and so may be one that was typed in two ways."""
    spellings = defaultdict(list)
    for name in names:
        spellings["".join(name.casefold().split())].append(name)
    alike = listed((listed(sorted(group)) for group in spellings.values() if len(group) > 1), 3, quote=False)
    text = f"{where}: {alike} differ only in case or spaces, and count as different {plural}."
    return [Notice(text, warning=True)] if alike else []
