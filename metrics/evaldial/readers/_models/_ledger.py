"""The account of which rows are still in, and why the others are not."""

import numpy as np
import pandas as pd

from evaldial._core.data.arrays import Bools
from evaldial.errors import InputError
from evaldial.phrases import listed, quoted
from evaldial.readers._notices import Notice, left_out, rows_named


class Ledger:
    """Tracks which of a model's rows are `kept`. Rows leave only through `leave_out`, which adds a notice."""

    def __init__(self, where: str, frame: pd.DataFrame) -> None:
        self.where = where
        self.frame = frame
        self.kept = np.ones(len(frame), bool)
        self.notices: list[Notice] = []

    def leave_out(self, rows: Bools, why: str, option: str | None = None, *, quoting: str | None = None) -> None:
        """Drop `rows` and say `why`. With `quoting`, also say what that column holds in them, such as #DIV/0!."""
        rows = rows & self.kept
        if rows.any():
            if quoting and len(texts := self.frame[quoting][rows].head(100).dropna().unique()):
                why += f", but {listed(texts, 3)}"
            self.notices.append(left_out(self.where, self.frame.index[rows], why, option))
            self.kept &= ~rows

    def refuse(self, rows: Bools, column: str, rule: str) -> None:
        """Raise if any of `rows` is still kept, saying that `column` breaks the `rule` there."""
        rows = rows & self.kept
        if rows.any():
            raise InputError(f"{self.where}: {quoted(column)} {rule}, but holds {self.example(rows, column)}.")

    def say(self, text: str, *, warning: bool = False, option: str | None = None, is_grave: bool = False) -> None:
        """Add a notice that starts with the name of the file and the model."""
        self.notices.append(Notice(f"{self.where}: {text}", warning, option, is_grave=is_grave))

    def example(self, rows: Bools, column: str) -> str:
        """Quote what `column` holds in the first of `rows`, and name those rows."""
        value = self.frame[column].iloc[int(rows.argmax())]
        such = "" if np.count_nonzero(rows) == 1 else "values such as "
        return f"{such}{quoted(value)} in {rows_named(self.frame.index[rows])}"
