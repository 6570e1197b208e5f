"""What code files are read into."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from evaldial._core.data.arrays import check_count
from evaldial._core.data.codes import Codes, runs
from evaldial._core.data.relevance import Lists, Relevance
from evaldial._core.display import Summarised
from evaldial.errors import InputError
from evaldial.readers._notices import Notice, warnings_in
from evaldial.readers._plan import Plan


@dataclass(frozen=True, eq=False)
class Side:
    """The documents or the queries, with their labels and ids as the files have them.

    `floats` are the real values that the codes are the signs of, if they are at hand. They may be on disk.
    """

    codes: Codes
    labels: NDArray[Any] | None = None
    ids: NDArray[Any] | None = None
    floats: Any = None

    def id_of(self, row: int) -> str:
        """Return the id of a row, or its number if there are no ids."""
        return str(row if self.ids is None else self.ids[row])

    def label_of(self, row: int) -> str | None:
        """Return the label of a row as text, or None if there are no labels. A multi-hot row lists its classes."""
        if self.labels is None:
            return None
        if self.labels.ndim == 2:
            return ", ".join(map(str, np.flatnonzero(self.labels[row] > 0)))
        label = self.labels[row]
        return label if isinstance(label, str) else str(int(label))


@dataclass(frozen=True, eq=False, repr=False)
class CodeSet(Summarised):
    r"""One method's codes at one length, with what says which documents are relevant to which query.

    Attributes:
        name: what tells the set from the others; for a lone one, its folder or its file.
        documents: what is searched. It has `codes`, and `labels`, `ids` and `floats` where the files have them.
        queries: what is searched for, in that form too; or None to search the documents against themselves.
        relevance: which pairs are relevant, from labels or from qrels; or None if nothing says so.
        excluded: the pairs of a query and a document that are not compared, if there are any.
        is_cut: whether the documents' codes are the signs of real values.

    Example:
        >>> from evaldial.readers import Source, read_codes
        >>> file = Source.from_bytes("photos.csv", b"hash,label\nff00,cat\nff01,cat\n00ff,dog\n")
        >>> code_set = read_codes(file).sets[0]
        >>> code_set.documents.labels.tolist(), code_set.queries
        (['cat', 'cat', 'dog'], None)
        >>> list(code_set.arguments)
        ['documents', 'queries', 'relevances']
    """

    name: str
    documents: Side
    queries: Side | None
    relevance: Relevance | None
    excluded: Lists | None = None
    is_cut: bool = False

    @property
    def arguments(self) -> dict[str, Any]:
        """The keywords with which `hamming_retrieval` searches this set, or `hamming_neighbours` one without labels."""
        codes = {"documents": self.documents.codes, "queries": self.queries and self.queries.codes}
        pairs = {"relevances": self.relevance, "excluded": self.excluded}
        return codes | {name: value for name, value in pairs.items() if value is not None}

    @property
    def float_arguments(self) -> dict[str, Any] | None:
        """The keywords with which `embedding_search` searches this set, or None unless both sides have floats."""
        if any(side and side.floats is None for side in (self.documents, self.queries)):
            return None
        return self.arguments | {"documents": self.documents.floats, "queries": self.queries and self.queries.floats}

    def truncated(self, bits: int) -> Self:
        """Keep only the first bits of each code.

        Args:
            bits: how many to keep.

        Returns:
            The shorter set, under the same name and without floats.
        """
        check_count(bits, "bits")
        if bits > self.documents.codes.bits:
            raise InputError(f"{self.name} has codes of {self.documents.codes.bits:,} bits, not {bits:,}.")

        def cut(side: Side) -> Side:
            return replace(side, codes=side.codes.first(bits), floats=None)

        return replace(self, documents=cut(self.documents), queries=self.queries and cut(self.queries))

    def equals(self, other: "CodeSet") -> bool:
        """Tell whether two sets have the same codes and the same relevant pairs, and so give the same figures.

        Args:
            other: any set. Names, ids and floats are not compared.

        Returns:
            Whether they do.
        """
        own, others = self._arrays(), other._arrays()
        return own.keys() == others.keys() and all(_are_equal(own[name], others[name]) for name in own)

    def _arrays(self) -> dict[str, Any]:
        arrays = {
            "bits": np.array([self.documents.codes.bits]),
            "documents": self.documents.codes.packed,
            "queries": self.queries and self.queries.codes.packed,
            "excluded": self.excluded and self.excluded.pairs,
        }
        for name in ("pairs", "grades", "documents", "queries"):
            arrays[f"relevant {name}"] = getattr(self.relevance, name, None)
        return {name: array for name, array in arrays.items() if array is not None}

    def _summary(self) -> dict[str, Any]:
        codes = self.documents.codes
        return {"name": self.name, "bits": codes.bits, "n_documents": len(codes)}


@dataclass(frozen=True, repr=False)
class CodeSets(Summarised):
    r"""The sets of codes that `read_codes` read, and how it read them.

    Attributes:
        sets: the sets, under distinct names.
        notices: what was chosen, left out or doubted.
        parts: the names of all the arrays and columns that a role can be given to.
        plan: a recipe for each set, and the questions that are open.
        samples: the first five values of each part, as short texts.

    Example:
        >>> from evaldial.readers import Source, read_codes
        >>> file = Source.from_bytes("photos.csv", b"hash,label\nff00,cat\nff01,cat\n00ff,dog\n")
        >>> read_codes(file).samples
        {'photos.csv:hash': ('ff00', 'ff01', '00ff'), 'photos.csv:label': ('cat', 'cat', 'dog')}
    """

    sets: tuple[CodeSet, ...]
    notices: tuple[Notice, ...]
    parts: tuple[str, ...]
    plan: Plan = field(default_factory=lambda: Plan("codes"))
    samples: Mapping[str, tuple[str, ...]] = field(default_factory=dict)

    def _summary(self) -> dict[str, Any]:
        return {"sets": [code_set.name for code_set in self.sets], "warnings": warnings_in(self.notices)}


def _are_equal(first: Any, second: Any) -> bool:
    """Compare two arrays, which may be on disk, by parts. Most that differ do so in their first rows."""
    parts = [slice(0, 16), *runs(first.shape[0], 2**16)]
    return first.shape == second.shape and all(np.array_equal(first[rows], second[rows]) for rows in parts)
