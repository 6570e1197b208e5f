"""A table of unrounded values, and how it is written as text, as HTML and as CSV."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, Self

import pandas as pd

from evaldial import Undefined
from evaldial_app.core import escape
from evaldial_app.core.term import Term


class Link(NamedTuple):
    """A cell that leads to `address` in HTML, and is its `text` elsewhere."""

    text: str
    address: str

    def __str__(self) -> str:
        return self.text


class _Cell(NamedTuple):
    term: Term
    value: Any
    width: int = 1

    def to_html(self) -> str:
        kind = ("number" if self.term.is_number else "text") + " reason" * isinstance(self.value, Undefined)
        span = f' colspan="{self.width}"' * (self.width > 1)
        text = escape.html(self.term.write(self.value))
        if isinstance(self.value, Link):
            text = f'<a href="{escape.html(self.value.address)}">{text}</a>'
        return f'<td class="{kind}"{span}>{text}</td>'


@dataclass(frozen=True, eq=False)
class Table:
    """Unrounded values, under columns that are keys of `terms`.

    Attributes:
        note: says how to read them.
        facts: what the figures depend on and no column says, such as a threshold. A download has them as columns.
        whose: the model that it is about, where no column says.
        private: the columns that hold the data itself, which a report leaves out.
    """

    STYLE: ClassVar[str] = Path(__file__).with_name("table.css").read_text(encoding="utf-8")

    title: str
    frame: pd.DataFrame
    terms: Mapping[str, Term] = field(default_factory=dict)
    note: str = ""
    facts: Mapping[str, Any] = field(default_factory=dict)
    whose: str = ""
    private: Sequence[str] = ()

    @classmethod
    def of(cls, title: str, rows: Iterable[Mapping[str, Any]], terms: Mapping[str, Term], note: str = "") -> Self:
        # As objects, since a column of floats would turn an Undefined into a NaN without a reason.
        return cls(title, pd.DataFrame(list(rows), dtype=object), terms, note)

    def term(self, column: str) -> Term:
        return self.terms[column]

    def given(self, **facts: Any) -> Self:
        """This table with more `facts`. One that is None is left out."""
        return replace(self, facts={**self.facts, **{name: fact for name, fact in facts.items() if fact is not None}})

    def about(self, name: str) -> Self:
        return replace(self, whose=name)

    def without(self, *columns: str) -> Self:
        return replace(self, frame=self.frame.drop(columns=list(columns)))

    def by_subject(self) -> list[Self]:
        """Split the table by model, where its first column repeats models' names. Each part's title has the name."""
        first = self.frame.columns[0]
        if self.whose:
            return [self.brief()]
        if not self.term(first).is_subject or self.frame[first].is_unique:
            return [self]
        groups = self.frame.groupby(first, sort=False)
        return [replace(self, title=f"{self.title}: {name}", frame=rows).without(first) for name, rows in groups]

    def brief(self) -> Self:
        """This table with its model's name in the title, and without a first column that only repeats that."""
        if self.whose:
            return replace(self, title=f"{self.title}: {self.whose}", whose="")
        names = self.frame.iloc[:, 0].tolist()
        if len(names) > 1 and len(set(names)) == 1 and self.term(self.frame.columns[0]).is_subject:
            return replace(self, title=f"{self.title}: {names[0]}", frame=self.frame.iloc[:, 1:])
        return self

    def written(self) -> pd.DataFrame:
        rows = (
            [text for cell in row for text in (cell.term.write(cell.value), *["—"] * (cell.width - 1))]
            for row in self._rows()
        )
        return pd.DataFrame(rows, columns=self.frame.columns)

    def records(self) -> list[dict[Any, Any]]:
        """The rows as plain values, with None for what is missing."""
        return self.frame.astype(object).where(self.frame.notna(), None).to_dict("records")

    def to_html(self) -> str:
        head = "".join(
            f'<th class="{"number" if term.is_number else "text"}" title="{escape.html(term.help)}">'
            f"{escape.html(term.label)}</th>"
            for term in map(self.term, self.frame.columns)
        )
        rows = "".join(f"<tr>{''.join(map(_Cell.to_html, row))}</tr>" for row in self._rows())
        frame = f'class="evaldial-table" role="region" tabindex="0" aria-label="{escape.html(self.title)}"'
        return f"<div {frame}><table><thead><tr>{head}</tr></thead><tbody>{rows}</tbody></table></div>"

    def to_csv(self) -> bytes:
        return escape.csv_bytes(
            self.frame.assign(**{name: fact for name, fact in self.facts.items() if name not in self.frame})
        )

    def _rows(self) -> Iterator[list[_Cell]]:
        """Yield each row's cells. Neighbours that are undefined for the same reason are merged into one."""
        terms = list(map(self.term, self.frame.columns))
        for row in self.frame.to_numpy(object):
            cells: list[_Cell] = []
            for term, value in zip(terms, row, strict=True):
                if cells and isinstance(value, Undefined) and getattr(cells[-1].value, "reason", None) == value.reason:
                    cells[-1] = cells[-1]._replace(width=cells[-1].width + 1)
                else:
                    cells.append(_Cell(term, value))
            yield cells
