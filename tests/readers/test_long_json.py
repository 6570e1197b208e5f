"""Long JSON Lines and lists take a fast path, which gives the table that the plain one does."""

import json

import numpy as np
import pandas as pd
import pytest

from evaldial import InputError
from evaldial.readers import Source, kinds_of, open_table
from evaldial.readers._json import parse_json
from evaldial.readers._tables import read_records
from evaldial.readers._tables._long_json import HEAD_LINES, read_even_lines, read_even_list


def kind_of(item):
    return kinds_of([item])[0][0]


def lines(end="\n"):
    rng = np.random.default_rng(0)
    records = (
        {
            "id": 2**60 + row,
            "code": f"{row:03}",
            "day": "2024-01-02",
            "text": 'é\n"',
            "confidence": [rng.random(), 1, float("nan"), None][row % 4],
            "correct": row % 3 == 0,
            "out": {"probs": rng.random(2).tolist(), "tags": ["a"] * (row % 2)},
        }
        | ({"note": "odd"} if row % 7 == 1 else {})
        for row in range(HEAD_LINES + 50)
    )
    return "".join(json.dumps(record) + end for record in records).encode()


def plain(text):
    return read_records(parse_json(text, "run.jsonl"), Source.from_bytes("run.jsonl", text))


@pytest.mark.parametrize("text", [lines(), lines("\r\n"), lines().rstrip()], ids=["plain", "windows", "unended"])
def test_even_lines_are_read_as_the_plain_path_reads_them(text):
    pd.testing.assert_frame_equal(read_even_lines(text, Source.from_bytes("run.jsonl", text)).frame, plain(text).frame)


@pytest.mark.parametrize(
    "last",
    [
        b'{"late": 1}',
        b'{"id": 0.5}',
        b'{"id": 99999999999999999999}',
        b'{"confidence": "high"}',
        b'{"confidence": true}',
        b'{"text": "\\ud800"}',
        b'{"id": 1, "id": 2}',
        b'{"id": 1} {"id": 2}',
        b'{"id": ',
        b"null",
    ],
)
def test_an_uneven_last_line_is_not_lost_or_misread(last):
    found, wanted = open_table(Source.from_bytes("run.jsonl", lines() + last)), plain(lines() + last)
    pd.testing.assert_frame_equal(found.frame, wanted.frame)
    assert found.notices == wanted.notices


def test_a_field_that_is_null_at_first_may_hold_text_later():
    text = b'{"a": 1, "error": null}\n' * HEAD_LINES + b'{"a": 2, "error": "timed out"}'
    assert read_even_lines(text, Source.from_bytes("run.jsonl", text)).frame["error"].dropna().tolist() == ["timed out"]


@pytest.mark.parametrize("end", [b"\n", b"\r"])
def test_nulls_never_reach_arrow(end):
    text = b'{"a": 1}\n' * (HEAD_LINES + 1) + b'{"a": 1}' + (end + b"null") * 10
    assert read_even_lines(text, Source.from_bytes("run.jsonl", text)) is None


def test_lines_that_hold_runs_give_a_row_for_each_run():
    text = b'{"task": "t", "runs": [{"passed": 1}, {"passed": 0}]}\n' * (HEAD_LINES + 1)
    assert open_table(Source.from_bytes("run.jsonl", text)).frame["passed"].tolist() == [1, 0] * (HEAD_LINES + 1)


def test_the_first_lines_tell_the_kind():
    trials = "".join(json.dumps({"task_id": row // 4, "trial": row % 4, "passed": 1}) + "\n" for row in range(3000))
    kinds = [kind_of(Source.from_bytes("run.jsonl", text)) for text in (trials.encode(), lines())]
    assert kinds == ["trials", "predictions"]


@pytest.fixture
def small_pieces(monkeypatch):
    monkeypatch.setattr("evaldial.readers._tables._long_json._BLOCK_BYTES", 500)


@pytest.mark.parametrize("layout", [{}, {"indent": 2}, {"separators": (",", ":")}])
def test_an_even_list_is_read_as_the_plain_path_reads_it(layout, small_pieces):
    text = json.dumps(list(map(json.loads, lines().splitlines())), **layout).encode()
    found = read_even_list(text, Source.from_bytes("run.json", text))
    pd.testing.assert_frame_equal(found.frame, plain(text).frame)
    assert found.format == "JSON"


@pytest.mark.parametrize(
    "odd",
    [
        b'{"late": 1}',
        b'{"id": 0.5}',
        b"null",
        b'{"id": 1, "text": "' + b'}, {\\"id' * 99 + b'"}',
        b'{"id": 1, "out": [' + b'{"id": 1}, ' * 99 + b"{}]}",
    ],
)
def test_an_odd_record_in_a_list_is_not_lost_or_misread(odd, small_pieces):
    text = b"[" + b",".join([*lines().splitlines(), odd, b'{"id": 3}']) + b"]"
    pd.testing.assert_frame_equal(open_table(Source.from_bytes("run.json", text)).frame, plain(text).frame)


@pytest.mark.parametrize("end", [b",]", b"", b'] [{"id": 1}]', b']} {"rows": [{"id": 1}]', b'], "rows": [{"id": 1}]'])
def test_a_broken_list_is_still_refused(end):
    with pytest.raises(InputError, match="not valid JSON"):
        open_table(Source.from_bytes("run.json", b"[" + b",".join(lines().splitlines()) + end))
