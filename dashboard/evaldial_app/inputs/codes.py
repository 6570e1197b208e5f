"""Code files: binary codes of documents and queries, and what says which are relevant."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from types import MappingProxyType
from typing import Any

from evaldial import InputError
from evaldial.readers import CodeRoles, CodeSet, Notice, Plan, files_of, open_code_files, read_codes, store_codes
from evaldial_app.core.bundle import Bundle
from evaldial_app.core.cache import bare, cached
from evaldial_app.core.files import Opened
from evaldial_app.core.hardware import USUAL, Hardware
from evaldial_app.core.input import Choices, Input, Offer, Panel, Preview, Request, warnings_among
from evaldial_app.core.term import Term
from evaldial_app.inputs.columns import JOINER

_TERMS = {
    "documents": Term("Documents", "The codes that are searched: a file, or file:name for an array or a column in it."),
    "queries": Term("Queries", "The codes that are searched for. With none, the documents search themselves."),
    "document_labels": Term(
        "Document labels", "A class, or a one-hot or multi-hot row, for each document. Empty for none."
    ),
    "query_labels": Term("Query labels", "The same for each query."),
    "qrels": Term("Qrels", "TREC or BEIR judgments, in place of labels."),
    "document_ids": Term("Document ids", "The ids that the qrels use for the documents, if not their row numbers."),
    "query_ids": Term("Query ids", "The same for the queries."),
    "bits": Term("Bits", "The length of the codes. Set it only where zeros pad them to whole bytes."),
    "encoding": Term(
        "Encoding",
        "For arrays: sign (a bit is 1 above 0), packed or quantised (int8). For text: hex, bits or integer.",
    ),
    "query_encoding": Term("Query encoding", "The queries' encoding, where it is not the documents'."),
    "bit_order": Term("Bit order", "Big as np.packbits fills a byte, or little as faiss does."),
    "short_codes": Term("Short codes", "Pad strings that have too few digits with leading zeros, or drop their rows."),
    "transposed": Term("Transposed", "The arrays that have an item in each column."),
    "method_column": Term("Method column", "Each of its values is a set of codes. Join several with ' + '."),
    "method_name": Term("Only the method", "The one value of the method column to read."),
    "split_column": Term("Split column", "The column that tells queries from documents."),
    "document_split": Term("Documents are", "The values of the split column that mark documents."),
    "query_split": Term("Queries are", "The values of the split column that mark queries."),
    "join": Term("Join labels by", "The column that labels in another table are joined by, or ours=theirs."),
    "qrels_columns": Term("Qrels columns", "Those of the query, the document and, if there is one, the grade."),
    "same_ids": Term("Same ids", "Drop a document whose id is the query's, as BEIR does, or keep it."),
    "modalities": Term("Modalities", "Search images and texts across, each for the other, or each within its own."),
}

_DIVIDERS = ("method_column", "split_column")
_OF_COLUMNS = (*_DIVIDERS, "join", "qrels_columns")
_EXTRAS = ("labels", "ids", "floats")
_FIELDS = ("encoding", "bits")
_RIVALS = {"qrels": ("document_labels", "query_labels"), "document_labels": ("qrels",), "query_labels": ("qrels",)}


@dataclass(frozen=True, eq=False)
class CodeCollection:
    """The sets that could be read, the error of each that could not, and the first values of each part."""

    digest: str
    sets: tuple[CodeSet, ...]
    notices: tuple[Notice, ...]
    parts: Mapping[str, tuple[str, ...]]
    plan: Plan
    errors: dict[str, InputError]
    hardware: Hardware = USUAL

    @property
    def is_labelled(self) -> bool:
        return any(code_set.relevance is not None for code_set in self.sets)

    @property
    def is_doubtful(self) -> bool:
        return bool(self.sets) and not self.is_labelled

    @property
    def usable(self) -> list[CodeSet]:
        """The sets that can stand side by side: those with labels, unless none has any."""
        return [code_set for code_set in self.sets if code_set.relevance is not None or not self.is_labelled]

    @property
    def is_empty(self) -> bool:
        return not self.sets


@cached
def load(request: Request) -> CodeCollection:
    errors: dict[str, InputError] = {}
    codes = read_codes(
        *request.items,
        plan=request.plan,
        chosen=request.usual,
        on_error=lambda file, error: errors.update({file: bare(error)}),
    )
    return CodeCollection(request.digest, codes.sets, codes.notices, codes.samples, codes.plan, errors)


class CodeFiles(Input[CodeCollection]):
    kind = "codes"
    paths_help = "Code files, and folders to search."
    samples = MappingProxyType({"hashes.csv": "hashed digits", "wordnet": "text embeddings"})
    choices = CodeRoles
    terms = _TERMS
    shared_choices = tuple(_TERMS)

    def open(self, paths: Sequence[Any], flags: Mapping[str, Any]) -> Request:
        items, roles = open_code_files(paths, **flags)
        return Request(tuple(items), roles)

    def baseline_of(self, items: Sequence[Opened], request: Request) -> Request:
        opened = super().baseline_of(items, request)
        return replace(opened, usual=self.choosing(request.usual, dict.fromkeys(CodeRoles.FILE_ROLES)))

    def with_labels_of(self, baseline: Request, request: Request) -> Request:
        def files_in(roles: Sequence[str]) -> set[str]:
            recipes = self.read(request).plan.recipes
            return {
                str(recipe.options[role]).partition(":")[0]
                for recipe in recipes
                for role in roles
                if role in recipe.options
            }

        truths = [role for role in CodeRoles.FILE_ROLES if role not in ("documents", "queries")]
        wanted = files_in(truths) - files_in(("documents", "queries"))
        files = [file for item in request.items for file in files_of(item) if file.name in wanted]
        stated = {role: name for role in truths if (name := getattr(request.usual, role)) in wanted}
        return replace(baseline, items=(*baseline.items, *files), usual=self.choosing(baseline.usual, stated))

    def read(self, request: Request) -> CodeCollection:
        return replace(load(replace(request, hardware=USUAL)), hardware=request.hardware)

    def files(self, request: Request, data: CodeCollection) -> list[str]:
        return list(dict.fromkeys(part.partition(":")[0] for part in data.parts))

    def panel(self, request: Request, data: CodeCollection, file: str) -> Panel:
        parts = [part for part in data.parts if part.partition(":")[0] == file]
        roles = _roles(data.plan, parts)

        def with_role(part: str, role: str | None) -> Choices:
            changes: dict[str, str | None] = {
                name: None for name in CodeRoles.FILE_ROLES if getattr(request.usual, name) == part
            }
            if (before := roles.get(part)) in _DIVIDERS or (before in ("queries", "document_labels") and role is None):
                changes[before] = ""
            if role:
                changes |= dict.fromkeys(_RIVALS.get(role, ()))
                changes[role] = part.partition(":")[2] if role in _DIVIDERS else part
            return self.choosing(request.usual, changes)

        columns = [
            Preview(part.partition(":")[2] or part, data.parts[part], roles.get(part), partial(with_role, part))
            for part in parts
        ]
        labels = {role: _TERMS[role].label for role in (*CodeRoles.FILE_ROLES, *_DIVIDERS)}
        more = [name for name in _TERMS if name not in _FIELDS]
        typed = [name for name in more if name not in CodeRoles.FILE_ROLES]
        return Panel(columns, labels, _FIELDS, more, partial(_candidates, data.parts), typed)

    def offer(self, request: Request, options: Mapping[str, Any]) -> Offer:
        collection = self.read(request)

        sides = [code_set.documents for code_set in collection.sets]
        held = [name for name in _EXTRAS if any(getattr(side, name) is not None for side in sides)]
        # Queries are paired with a baseline's by their ids, or checked by their labels.
        pairing = [name for name in held if name != "floats"] if request.baseline else []

        def pack(chosen: Collection[str]) -> Bundle:
            kept = {name: name in (*chosen, *pairing) for name in _EXTRAS}
            return Bundle((store_codes("shared", collection.sets, **kept),), warnings_among(collection.notices))

        needed = ["codes", *["relevant pairs"] * collection.is_labelled, *pairing]
        return Offer(needed, [name for name in held if name not in pairing], pack)


CODES = CodeFiles()


def _roles(plan: Plan, parts: Sequence[str]) -> dict[str, str]:
    """The first role that a recipe gives to each part. Dividers are named without their file."""
    roles: dict[str, str] = {}
    for options in (recipe.options for recipe in plan.recipes):
        for role in CodeRoles.FILE_ROLES:
            roles.setdefault(str(options.get(role)), role)
        for role in _DIVIDERS:
            columns = str(options.get(role) or "").split(JOINER)
            roles |= {part: role for part in parts if ":" in part and part.partition(":")[2] in columns}
    return roles


def _candidates(parts: Mapping[str, Sequence[str]], option: str) -> dict[str, Sequence[str]]:
    candidates: dict[str, Sequence[str]] = (
        {"": ()} if option in ("queries", "document_labels", "join", *_DIVIDERS) else {}
    )
    if option in (*CodeRoles.FILE_ROLES, "transposed"):
        candidates |= parts
    elif option in _OF_COLUMNS:
        candidates |= {part.partition(":")[2]: values for part, values in parts.items() if ":" in part}
    return candidates
