"""What a user can say about code files. Filled in for one set, the same fields are its recipe's options."""

from dataclasses import dataclass
from typing import ClassVar, Literal, TypeAlias, get_args

from evaldial._core.data.codes import BitOrder
from evaldial.errors import InputError
from evaldial.phrases import listed
from evaldial.readers._keywords import spell_names

Encoding: TypeAlias = Literal["sign", "packed", "hex", "bits", "integer", "quantised"]
ShortCodes: TypeAlias = Literal["pad", "drop"]
SameIds: TypeAlias = Literal["drop", "keep"]
Modalities: TypeAlias = Literal["across", "within"]
Content: TypeAlias = Literal["codes", "labels", "ids", "qrels"]
Whose: TypeAlias = Literal["documents", "queries"] | None

ROLE_OPTIONS: dict[str, tuple[Whose, Content]] = {
    "documents": ("documents", "codes"),
    "queries": ("queries", "codes"),
    "document_labels": ("documents", "labels"),
    "query_labels": ("queries", "labels"),
    "qrels": (None, "qrels"),
    "document_ids": ("documents", "ids"),
    "query_ids": ("queries", "ids"),
}

CHOICES = {
    "encoding": Encoding,
    "query_encoding": Encoding,
    "bit_order": BitOrder,
    "short_codes": ShortCodes,
    "same_ids": SameIds,
    "modalities": Modalities,
}
SEVERAL = ("document_split", "query_split", "qrels_columns", "transposed")


@dataclass(frozen=True)
class CodeRoles:
    r"""Which file, array or column plays which role in a set of codes, and how it is stored.

    Whatever is left unset is detected. A role names a file, or `file:name` for one of its arrays or columns.

    Attributes:
        documents: the codes that are searched.
        queries: the codes that are searched for, or "" to search the documents against themselves.
        document_labels: a class, or a one-hot or multi-hot row, for each document; or "" if there are none.
        query_labels: a class, or such a row, for each query.
        qrels: TREC or BEIR judgments, in place of labels.
        document_ids: the ids that the qrels use for the documents, where those are not row numbers.
        query_ids: the ids that the qrels use for the queries, where those are not row numbers.
        encoding: for arrays, "sign" (a bit is set above 0), "packed" or "quantised" (a byte for each dimension);
            for a column, "hex", "bits" or "integer".
        bits: the length of the codes, where zeros pad them.
        method_column: the column that has a set for each of its values, several as `a + b`, or "" to pool all rows.
        method_name: the only value of that column to read.
        split_column: the column that tells queries from documents, or "" for none.
        document_split: the values of that column that mark documents.
        query_split: the values of that column that mark queries.
        join: the column by which labels in another table are joined, `ours=theirs` where its names differ, or ""
            to pair the rows in their order.
        qrels_columns: the qrels' columns of the query, the document and, if there is one, the grade.
        same_ids: whether to "drop" or "keep" a document whose id is the query's.
        modalities: whether images and texts are searched "across", each for the other, or each "within" its own.
        query_encoding: the queries' encoding, where it is not the documents'.
        bit_order: "big" for bytes as `np.packbits` fills them, or "little" as faiss does.
        short_codes: whether to "pad" strings that have too few digits with leading zeros, or to "drop" their rows.
        transposed: the arrays that have an item in each column.

    Raises:
        InputError: a field has a value that is not among its choices, or both labels and qrels are given.

    Example:
        >>> from evaldial.readers import CodeRoles, Source, read_codes
        >>> file = Source.from_bytes("photos.csv", b"a,b\n1100,cat\n1101,cat\n0011,dog\n")
        >>> chosen = CodeRoles(documents="photos.csv:a", document_labels="photos.csv:b", encoding="bits")
        >>> read_codes(file, chosen=chosen).sets[0].documents.codes.bits
        4
    """

    FILE_ROLES: ClassVar[tuple[str, ...]] = tuple(ROLE_OPTIONS)
    """The fields that name a file, an array or a column."""

    documents: str | None = None
    queries: str | None = None
    document_labels: str | None = None
    query_labels: str | None = None
    qrels: str | None = None
    document_ids: str | None = None
    query_ids: str | None = None
    encoding: Encoding | None = None
    bits: int | None = None
    method_column: str | None = None
    method_name: str | None = None
    split_column: str | None = None
    document_split: tuple[str, ...] | None = None
    query_split: tuple[str, ...] | None = None
    join: str | None = None
    qrels_columns: tuple[str, ...] | None = None
    same_ids: SameIds | None = None
    modalities: Modalities | None = None
    query_encoding: Encoding | None = None
    bit_order: BitOrder | None = None
    short_codes: ShortCodes | None = None
    transposed: tuple[str, ...] | None = None

    def __post_init__(self) -> None:
        spell_names(self)
        for option, choices in CHOICES.items():
            if (value := getattr(self, option)) not in (None, *get_args(choices)):
                raise InputError(f"{option} must be one of {listed(get_args(choices))}, but is {value!r}.")
        for option in SEVERAL:
            if (value := getattr(self, option)) is not None:
                object.__setattr__(self, option, (value,) if isinstance(value, str) else tuple(value))
        if self.qrels and (self.document_labels or self.query_labels):
            raise InputError("Give either labels or qrels, not both.")
