"""Which view a file or a folder is for."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import PurePosixPath

from evaldial.errors import EvaldialError
from evaldial.phrases import listed
from evaldial.readers._arrays import ARRAY_SUFFIXES
from evaldial.readers._codes import holds_codes, is_companion
from evaldial.readers._codes._qrels import is_qrels
from evaldial.readers._folder import Folder, Opened, files_of
from evaldial.readers._notices import Notice
from evaldial.readers._plan import Kind
from evaldial.readers._predictions import holds_predictions
from evaldial.readers._scores import holds_scores
from evaldial.readers._source import Source
from evaldial.readers._tables import ParquetSet, Table, open_table, tables_in
from evaldial.readers._trials import holds_trials

_Opener = Callable[[Source], Table]

_MOST_FILES_TRIED, _LONG_BYTES = 50, 10**6
_NO_HARNESS = (".csv", ".tsv", ".parquet", ".xlsx")
"""In these, a `case_id` with a `score` may well be for flagging."""


def _kind_of(item: Opened, open_table: _Opener) -> Kind | None:
    """Tell the kind that a file or folder plainly is, or None. A cached `open_table` opens no table twice."""
    sources = [source for source in files_of(item)[:_MOST_FILES_TRIED] if not ParquetSet.of(source)]  # Too large.
    for source in sources:
        with suppress(EvaldialError):
            if holds_trials(source, open_table) and not is_qrels(source):  # Those have a query and a score too.
                return "scores" if source.suffix in _NO_HARNESS and _holds_scores(source, open_table) else "trials"
            if holds_codes(source, open_table):
                return "codes"
    for source in sources:
        if _holds_scores(source, open_table):
            return "scores"
        with suppress(EvaldialError):
            if holds_predictions(source, open_table):
                return "predictions"
    return None


def _holds_scores(source: Source, open_table: _Opener) -> bool:
    with suppress(EvaldialError):
        return source.suffix not in ARRAY_SUFFIXES and holds_scores(open_table(source))
    return False


def _kinds_in(item: Opened, open_table: _Opener) -> list[Kind]:
    """List every kind that a folder plainly holds, or the one kind of a file."""
    files = files_of(item) if isinstance(item, Folder) and not ParquetSet.of(item) else []
    spread = {_likeness(file): file for file in files[:: max(len(files) // _MOST_FILES_TRIED, 1)]}.values()
    return list(dict.fromkeys(filter(None, (_kind_of(part, open_table) for part in (item, *spread)))))


def _likeness(file: Source) -> object:
    """Long JSON files that start with the same fields are taken to be of one kind, since each is slow to parse."""
    with suppress(EvaldialError):
        if file.suffix == ".json" and len(content := file.read()) > _LONG_BYTES:
            return frozenset(re.findall(rb'"([A-Za-z_]+)"\s*:', content[:2000])) or file
    return file


def prediction_tables(item: Opened, open_table: _Opener = open_table) -> tuple[list[Source | ParquetSet], list[Notice]]:
    r"""Pick the files to read as predictions or as scores, leaving out a folder's trials and codes.

    Nothing is left out of a folder in which no file plainly holds either.

    Args:
        item: a `Source` or a `Folder`.
        open_table: opens a file to look at its columns. Pass a cached one to open no table twice.

    Returns:
        The tables, each a `Source` or a `ParquetSet`; and a list with a warning that names what was left out, if
        anything was.

    Example:
        >>> from evaldial.readers import Folder, Source, prediction_tables
        >>> model = Source.from_bytes("run/model.csv", b"confidence,correct\n0.9,1\n0.6,0\n")
        >>> agent = Source.from_bytes("run/agent.csv", b"task,trial,reward\na,1,1\na,2,0\n")
        >>> tables, notices = prediction_tables(Folder.from_sources("run", [model, agent]))
        >>> [table.name for table in tables], notices[0].text
        (['run/model.csv'], "run: passed over 'run/agent.csv', as belonging to its trials.")
    """
    if isinstance(item, Source) or not (other_kinds := sorted({"trials", "codes"} & {*_kinds_in(item, open_table)})):
        return tables_in(item), []
    prediction_files = {file for file in item.files if _holds_scores(file, open_table)}
    for file in item.files:
        with suppress(EvaldialError):
            prediction_files |= {file} if holds_predictions(file, open_table) else set()
    if not prediction_files:
        return tables_in(item), []
    their_folders = {PurePosixPath(file.name).parent for file in prediction_files}
    neighbours = (file for file in item.files if PurePosixPath(file.name).parent in their_folders)
    kept = prediction_files | {file for file in neighbours if _kind_of(file, open_table) is None}
    passed_over = [file.name for file in item.files if file not in kept]
    text = f"{item.name}: passed over {listed(passed_over, 3)}, as belonging to its {listed(other_kinds, quote=False)}."
    tables = tables_in(replace(item, files=tuple(file for file in item.files if file in kept)))
    return tables, [Notice(text, warning=True)] * bool(passed_over)


def kinds_of(items: Sequence[Opened], open_table: _Opener = open_table) -> list[list[Kind]]:
    r"""Tell which kinds of data each file or folder plainly holds.

    A file that is named as labels or ids takes the kind of the predictions, scores or codes among `items`.

    Args:
        items: each a `Source` or a `Folder`.
        open_table: opens a file to look at its columns. Pass a cached one to open no table twice.

    Returns:
        For each item, a list of "predictions", "scores", "trials" and "codes". It is empty where no kind is plain, and
        only a folder can have several.

    Example:
        >>> from evaldial.readers import Source, kinds_of
        >>> model = Source.from_bytes("model.csv", b"confidence,correct\n0.9,1\n0.6,0\n")
        >>> kinds_of([model, Source.from_bytes("cities.csv", b"city\nOslo\n")])
        [['predictions'], []]
    """
    kinds = [_kinds_in(item, open_table) for item in items]
    wanted: tuple[Kind, ...] = ("predictions", "scores", "codes")
    kind_of_labels = [kind for kind in wanted if [kind] in (item_kinds[:1] for item_kinds in kinds)][:1]
    return [
        item_kinds or (kind_of_labels if isinstance(item, Source) and is_companion(item) else [])
        for item, item_kinds in zip(items, kinds, strict=True)
    ]
