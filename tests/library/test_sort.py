import numpy as np
import pytest

from evaldial._core.compute.sort import SHARED_FROM, sort_in_place

SIZE = 2 * SHARED_FROM + 77

KEYS = {
    "even": lambda rng, top: rng.integers(0, top, SIZE, np.uint64, endpoint=True),
    "equal": lambda rng, top: np.full(SIZE, top, np.uint64),
    "both ends": lambda rng, top: rng.choice(np.array([0, 1, top - 1, top], np.uint64), SIZE),
    "every magnitude": lambda rng, top: KEYS["even"](rng, top) >> rng.integers(0, 64, SIZE, np.uint64),
    "one outlier": lambda rng, top: np.append(np.uint64(top), rng.integers(1000, 900_000, SIZE, np.uint64)),
    "descending": lambda rng, top: np.arange(SIZE, dtype=np.uint64)[::-1],
    "clusters": lambda rng, top: rng.choice(KEYS["even"](rng, top // 2)[:50], SIZE) + KEYS["even"](rng, 5000),
}


@pytest.mark.parametrize("dtype", [np.uint32, np.uint64])
@pytest.mark.parametrize("kind", KEYS)
@pytest.mark.slow
def test_it_sorts_as_numpy_does(kind, dtype, monkeypatch):
    monkeypatch.setattr("evaldial._core.compute.sort.cores", lambda: 3)
    keys = KEYS[kind](np.random.default_rng(0), np.iinfo(dtype).max).astype(dtype)
    sort_in_place(out := keys.copy())
    np.testing.assert_array_equal(out, np.sort(keys))
