"""How a link names the files that a server was started with, and finds them again after a restart.

A key is `served:` and the end of a path, perhaps with a run inside it. Release 0.1.0 wrote `given:` and a place on the
command line, or no key at all for every file of a page. Both kinds of link also carry a mark of what the files held.
"""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain, combinations, islice, permutations
from pathlib import PurePath

from evaldial import InputError
from evaldial.readers import may_hold_results, open_path
from evaldial_app.core.cache import digest_of

_MOST_TRIES = 20_000


def served_keys(paths: Sequence[str]) -> dict[str, str]:
    """Each path by its key: its name, under as many folders as it takes to tell it from the others."""
    parts = {path: _parts(path) for path in paths}

    def shortest_end(whole: tuple[str, ...]) -> tuple[str, ...]:
        for length in range(1, len(whole)):
            if {other for other in parts.values() if other[-length:] == whole[-length:]} == {whole}:
                return whole[-length:]
        return whole

    return {f"served:{'/'.join(shortest_end(parts[path]))}": path for path in parts}


def served_path(key: str, paths: Sequence[str]) -> str | None:
    """The path of a served file or folder, or of a run directly inside one."""
    served, (folder, _, name) = served_keys(paths), key.rpartition("/")
    if key in served or folder not in served:
        return served.get(key)
    return next((run.path for run in runs_in(served[folder]) if run.name == name), None)


def runs_in(folder: str) -> list[os.DirEntry[str]]:
    """The folders and result files directly inside `folder`, of those that opening it whole would read."""
    with suppress(OSError), os.scandir(folder) as entries:
        return [
            entry
            for entry in entries
            if may_hold_results(entry.name, is_folder=entry.is_dir())
            and (entry.is_file() or entry.is_dir(follow_symlinks=False))
        ]
    return []


def mark_of(kind: str, digests: Iterable[str]) -> str:
    return f"{kind}.{digest_of(*digests)[:8]}"


def is_of_the_server(key: str) -> bool:
    return key.startswith(("served:", "given:"))


def by_name(key: str, paths: Sequence[str]) -> str | None:
    """Today's key of the one path that has the name in `key`, or the place in a key of 0.1.0."""
    served = served_keys(paths)
    if place := re.fullmatch(r"given:([1-9]\d{0,8})", key):
        wanted = [_parts(path) for path in paths[int(place[1]) - 1 : int(place[1])]]
        fitting = [served_key for served_key, path in served.items() if _parts(path) in wanted]
    else:
        end = tuple(key.removeprefix("served:").split("/"))
        fitting = [served_key for served_key, path in served.items() if _parts(path)[-len(end) :] == end]
    return fitting[0] if len(fitting) == 1 else None


def by_content(keys: Sequence[str], likeliest: Sequence[str], mark: str, paths: Sequence[str]) -> list[str] | None:
    """`keys`, with today's keys for the served files that hold what `mark` says. No keys stand for any number."""
    typed = {key: key.removeprefix("path:") for key in keys if key.startswith("path:")}
    digests = _digests(served_keys(paths) | typed)
    served = [key for key in digests if key not in typed]
    for candidate in chain([likeliest], _candidates(keys, served)):
        if mark_of(mark.partition(".")[0], (digests[key] for key in candidate if key in digests)) == mark:
            return list(candidate)
    return None


def _candidates(keys: Sequence[str], served: Sequence[str]) -> Iterator[Sequence[str]]:
    """Yield the ways to fill `keys` with served files: first in the server's order, which a restart seldom changes."""
    sizes = [sum(map(is_of_the_server, keys))] if keys else range(len(served), 0, -1)
    for choose in (combinations, permutations):
        for chosen in islice((chosen for size in sizes for chosen in choose(served, size)), _MOST_TRIES):
            remaining = iter(chosen)
            yield [next(remaining) if is_of_the_server(key) else key for key in keys] or chosen


def _digests(paths: Mapping[str, str]) -> dict[str, str]:
    digests = {}
    for key, path in paths.items():
        with suppress(InputError):  # The page says why it cannot be opened.
            digests[key] = open_path(path).digest
    return digests


def _parts(path: str) -> tuple[str, ...]:
    return PurePath(os.path.abspath(path)).parts[1:]  # noqa: PTH100 (`resolve` would rename a link)
