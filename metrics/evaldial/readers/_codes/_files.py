"""Code files and folders, read together."""

import os
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from evaldial.errors import InputError
from evaldial.readers._codes._catalog import Catalog
from evaldial.readers._codes._dataset import CodeSets
from evaldial.readers._codes._questions import complete_questions
from evaldial.readers._codes._reading import Reader
from evaldial.readers._codes._roles import ROLE_OPTIONS, CodeRoles
from evaldial.readers._codes._stored import SUFFIX, read_stored
from evaldial.readers._folder import Folder, Opened, files_of, named_apart, open_all
from evaldial.readers._keywords import chosen_by
from evaldial.readers._notices import ErrorHandler, hand_over
from evaldial.readers._plan import Plan, Recipe
from evaldial.readers._shards import Shards
from evaldial.readers._source import Source, SourceLike, expanded, is_path


def read_codes(
    *paths: SourceLike | Folder,
    plan: Plan | None = None,
    chosen: CodeRoles | None = None,
    on_error: ErrorHandler | None = None,
    **roles: Any,
) -> CodeSets:
    r"""Read every set of binary codes from files and folders, with its labels or qrels.

    Args:
        paths: each a path, a `Source` or a `Folder`. There may be none if `roles` give the files.
        plan: a plan to follow. The files that it covers are read as it says, with nothing inferred.
        chosen: roles in place of the keywords. They name only what is among `paths`, and open nothing else.
        on_error: takes the name and the error of each file or set that cannot be read, in place of raising. The name is
            "" where no set is known. A path that cannot be opened at all still raises.
        roles: the fields of `CodeRoles`, such as `documents="db.npy"`. A role may be an array, or name a file by its
            path, which is then opened. Whatever is left unset is detected.

    Returns:
        The sets, with notices and the plan that they were read by.

    Raises:
        ChoiceError: the files can be read in more than one way. Its `readings` have the keywords to call again with.
        InputError: a file or a set cannot be read, or both `chosen` and `roles` are given.

    Example:
        >>> from evaldial.readers import Source, read_codes
        >>> file = Source.from_bytes("photos.csv", b"hash,label\nff00,cat\nff01,cat\n00ff,dog\n")
        >>> code_set = read_codes(file).sets[0]
        >>> code_set.name, len(code_set.documents.codes), code_set.documents.codes.bits
        ('photos', 3, 16)
    """
    if chosen and roles:
        raise InputError("Give the roles either as keywords or as `chosen`, not both.")
    items, chosen = (open_all(paths), chosen) if chosen else open_code_files(paths, **roles)
    code_sets, errors = read_each_code_set(items, chosen, plan)
    hand_over(errors, on_error)
    return code_sets


def open_code_files(paths: Sequence[SourceLike | Folder], **roles: Any) -> tuple[list[Opened], CodeRoles]:
    r"""Open files of codes, and the files that roles give by their paths, without reading any set.

    Args:
        paths: each a path, a `Source` or a `Folder`.
        roles: the fields of `CodeRoles`. One of its `FILE_ROLES` may be the path of a file, `path:name` for an array or
            a column in it, the path of a folder of .npy shards, or the array itself.

    Returns:
        The files and folders under distinct names, and roles that use those names, to pass to `read_codes` as `chosen`.

    Raises:
        InputError: there is nothing to open, a path cannot be opened, or the roles are not valid.

    Example:
        >>> import tempfile
        >>> from pathlib import Path
        >>> from evaldial.readers import open_code_files
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     _ = Path(folder, "photos.csv").write_text("hash,label\nff00,cat\n")
        ...     files, roles = open_code_files([], documents=f"{folder}/photos.csv:hash")
        >>> files[0].name, roles.documents
        ('photos.csv', 'photos.csv:hash')
    """
    items, role_files = open_all(paths), {}
    for option in (option for option in ROLE_OPTIONS if roles.get(option) is not None):
        if not is_path(roles[option]):
            items.append(source := Source.of(roles[option], option))
            role_files[option] = source, ""
            continue
        if not roles[option]:
            continue
        text = os.fspath(roles[option])
        file, colon, inner = (text, "", "") if expanded(text).exists() or ":" not in text else text.rpartition(":")
        if expanded(file).is_dir():
            shards = [
                replace(Source.from_path(path), name=f"{option}/shard{number}.npy")
                for number, path in enumerate(Shards.of(file).paths)
            ]
            items.append(Folder(option, tuple(shards)))
            roles[option] = f"{option}.npy"
        elif not items or expanded(file).exists():
            role_files[option] = (source := Source.from_path(file)), colon + inner
            if not _copies(source, items):
                items.append(source)
    if not items:
        raise InputError("Name a folder or files of codes, or the documents and the queries.")
    items = named_apart(items)
    opened_names = {option: _copies(source, items)[0].name + inner for option, (source, inner) in role_files.items()}
    roles.update(opened_names)
    return items, chosen_by(CodeRoles, roles)


def read_each_code_set(
    items: Sequence[Opened], roles: CodeRoles, plan: Plan | None = None
) -> tuple[CodeSets, dict[str, InputError]]:
    """Read the sets that can be read, and return by name the error of each file or set that cannot."""
    plan = plan or Plan("codes")
    stored = [item for item in items if isinstance(item, Source) and item.suffix == SUFFIX]
    reader = Reader(Catalog())
    try:
        if plan.kind != "codes":
            raise InputError(f"The plan is for {plan.kind}, and not for codes.")
        if others := [item for item in items if item not in stored]:
            reader = Reader(Catalog.of(others))
            reader.follow(plan)
            reader.propose(roles, plan)
    except InputError as error:
        reader.errors[""] = error
    catalog, questions = reader.catalog, complete_questions(reader, roles)
    # The files of a set that failed would seem to be of no use.
    passed_over = catalog.passed_over(reader.used) if reader.sets and not reader.errors else []
    for source in stored:
        _add_stored(reader, source)
    notices = tuple(dict.fromkeys([*catalog.notices, *reader.notices, *passed_over]))
    samples = {part.name: part.samples for part in catalog.offered}
    plan = Plan("codes", tuple(reader.recipes), tuple(questions))
    code_sets = CodeSets(tuple(reader.sets), notices, tuple(samples), plan, samples)
    return code_sets, catalog.errors | reader.errors


def _add_stored(reader: Reader, source: Source) -> None:
    """Add the sets of a file that `store_codes` wrote. They are stored as read, so their recipes have no options."""
    try:
        for code_set in read_stored(source):
            is_taken = any(other.name == code_set.name for other in reader.sets)
            name = f"{code_set.name} ({source.stem})" if is_taken else code_set.name
            reader.sets.append(replace(code_set, name=name))
            reader.recipes.append(Recipe(source.name, "evaldial", text="as it was stored", names=(name,)))
    except InputError as error:
        reader.errors[source.name] = error


def _copies(source: Source, items: Sequence[Opened]) -> list[Source]:
    """List the open files that are `source`, by name and content or by their place on disk."""
    files = (file for item in items for file in files_of(item))
    return [file for file in files if file == source or (file.path and source.path and file.path.samefile(source.path))]
