"""The one cache: shared by all users, keyed by content, and bounded in bytes."""

import functools
import hashlib
import math
import sys
import threading
from collections import Counter
from collections.abc import Callable, Hashable, Mapping
from itertools import islice
from typing import Any, ParamSpec, TypeVar

import cachetools
import numpy as np
import pandas as pd
import pyarrow as pa

from evaldial import ChoiceError, InputError

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")

_SAMPLE = 256
_KEY_BYTES = 1000


class _Results(cachetools.LRUCache[Hashable, Any]):
    """An LRU cache that is bounded in bytes, in which a buffer that several results hold counts once.

    A result over the bound pushes out all others and stays: else every move would compute it again.
    """

    def __init__(self, max_bytes: int) -> None:
        super().__init__(math.inf)
        self.max_bytes, self.bytes_held = max_bytes, 0
        self._blocks: dict[Hashable, dict[Hashable, int]] = {}
        self._holders = Counter[tuple[Hashable, int]]()

    def __setitem__(self, key: Hashable, value: Any) -> None:
        self.pop(key, None)
        super().__setitem__(key, value)
        self._blocks[key] = blocks_of(value) | {key: _KEY_BYTES}
        for block in self._blocks[key].items():
            self.bytes_held += block[1] * (block not in self._holders)
            self._holders[block] += 1
        while self.bytes_held > self.max_bytes and len(self) > 1:
            self.popitem()

    def __delitem__(self, key: Hashable) -> None:
        super().__delitem__(key)
        for block in self._blocks.pop(key).items():
            self._holders[block] -= 1
            if not self._holders[block]:
                self.bytes_held -= block[1]
                del self._holders[block]


class Cache:
    """A decorator that caches functions' results. They are shared, not copied, so they must never be changed."""

    def __init__(self, max_bytes: int) -> None:
        self._results = _Results(max_bytes)
        self._condition = threading.Condition()

    @property
    def bytes_held(self) -> int:
        return self._results.bytes_held

    def resize(self, max_bytes: int) -> None:
        self._results.max_bytes = max_bytes

    def __call__(self, function: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
        """Cache `function`. Users who ask for one result at the same time share one computation.

        A keyword `progress` is no part of the key.
        """

        def key(*arguments: Any, **keywords: Any) -> Hashable:
            return function, _key(arguments), _key(tuple(item for item in keywords.items() if item[0] != "progress"))

        memoised = cachetools.cached(self._results, key=key, condition=self._condition)(function)
        return functools.wraps(function)(memoised)


def _key(value: Any) -> tuple[Any, ...]:
    """A cache key for `value`. Data stands in it by its digest, so that a key keeps no rows alive."""
    if isinstance(value, tuple):
        return tuple(map(_key, value))
    if hasattr(value, "digest"):
        return type(value), value.digest, getattr(value, "name", None), getattr(value, "path", None)
    return type(value), value


def blocks_of(result: object) -> dict[Hashable, int]:
    """About how many bytes `result` holds on to: each array's by its address, and all the rest together."""
    blocks: dict[Hashable, int] = {}
    seen: dict[int, object] = {}  # The values are kept alive, so that Python cannot reuse their ids.

    def bytes_outside_arrays(value: Any) -> int:
        if id(value) in seen or callable(value):
            return 0
        seen[id(value)] = value
        if isinstance(value, str | float | int):
            return sys.getsizeof(value)
        if isinstance(value, np.ndarray):
            if isinstance(value.base, np.ndarray):
                return bytes_outside_arrays(value.base)
            blocks[value.ctypes.data] = value.nbytes * (8 if value.dtype == object else 1)
            return 0
        if isinstance(value, pd.arrays.ArrowExtensionArray):
            chunks = pa.chunked_array(pa.array(value)).chunks
            blocks.update({part.address: part.size for chunk in chunks for part in chunk.buffers() if part})
            return 0
        parts = _parts_of(value)
        if isinstance(value, list | tuple | set | frozenset) and len(value) > _SAMPLE:  # These are much alike in size.
            return sys.getsizeof(value) + sum(map(bytes_outside_arrays, islice(parts, _SAMPLE))) * len(value) // _SAMPLE
        overhead = 200 if isinstance(value, pd.DataFrame | pd.Series) else sys.getsizeof(value)
        return overhead + sum(map(bytes_outside_arrays, parts))

    return {("rest", id(result)): bytes_outside_arrays(result)} | blocks


def _parts_of(value: Any) -> Any:
    if isinstance(value, pd.DataFrame):
        return [column for _, column in value.items()]
    if isinstance(value, pd.Series):
        return [value.values]
    if isinstance(value, pd.Categorical):
        return [value.codes, value.categories.values]
    if isinstance(value, Mapping):
        return [*value, *value.values()]
    return value if isinstance(value, list | tuple | set | frozenset) else getattr(value, "__dict__", {}).values()


def bare(error: InputError) -> InputError:
    """A copy of `error` without its traceback, whose frames would keep the whole file in the cache uncounted."""
    if isinstance(error, ChoiceError):
        return ChoiceError(str(error), error.choices, error.readings)
    return InputError(str(error))


def digest_of(*parts: object) -> str:
    """The digest of a dataset that is made of `parts`."""
    return hashlib.sha256(repr(_key(parts)).encode()).hexdigest()


cached = Cache(2 * 10**9)
