"""Every format and dialect of one table reads as the same rows."""

import gzip
import io
import json
import os
import pickle

import numpy as np
import pandas as pd
import pytest
import torch

from evaldial import InputError
from evaldial.readers import Source, open_table, read_predictions
from evaldial.readers._source import named_apart

FRAME = pd.DataFrame({"id": ["007", "é", "NA"], "confidence": [0.875, 0.25, 0.5], "correct": [1, 0, 1]})
CSV = FRAME.to_csv(index=False)
ARRAYS = {"confidence": FRAME.confidence.to_numpy(), "correct": FRAME.correct.to_numpy()}


def saved(save):
    buffer = io.BytesIO()
    save(buffer)
    return buffer.getvalue()


def second_sheet(buffer):
    with pd.ExcelWriter(buffer, engine="openpyxl") as book:
        pd.DataFrame({"About": ["a run"]}).to_excel(book, sheet_name="Cover", index=False)
        FRAME.to_excel(book, sheet_name="Data", startrow=2, startcol=1, index=False)


NESTED = [
    {"id": row.id, "out": {"confidence": row.confidence}, "correct": bool(row.correct)} for row in FRAME.itertuples()
]
FILES = {
    "plain.csv": CSV,
    "tabs.tsv": CSV.replace(",", "\t"),
    "german.csv": CSV.replace(",", ";").replace(".", ",").replace(";1\n", ";WAHR\n").replace(";0\n", ";FALSCH\n"),
    "declared.csv": "sep=|\n" + CSV.replace(",", "|"),
    "quoted.csv": '"id", "confidence", "correct"\n"007", "0,875", "yes"\n"é", "0,25", "no"\n"NA", "0,5", "Y"\n',
    "percent.csv": "id,Confidence ,Is Correct\n007,87.5%,1.0\né, 25 %,0.0\nNA,50%,correct\n",
    "bom.csv": CSV.replace("\n", "\r\n").encode("utf-8-sig"),
    "mac.csv": CSV.replace("\n", "\r"),
    "utf16.csv": CSV.encode("utf-16"),
    "windows.csv": CSV.encode("cp1252"),
    "titled.csv": "Results, final\n# made, by, hand\n\n" + CSV + ",,\n\n",
    "padded.csv": "Results,,,\n" + CSV.replace("\n", ",\n"),
    "indexed.csv": FRAME.to_csv(),
    "from-r.csv": "id,confidence,correct\n" + FRAME.to_csv(header=False),
    "totals.csv": CSV + "Total,1.625,2\n",
    "zipped.csv.gz": gzip.compress(CSV.encode()),
    "records.json": FRAME.to_json(orient="records"),
    "columns.json": FRAME.to_json(),
    "split.json": FRAME.to_json(orient="split"),
    "lists.json": json.dumps(FRAME.to_dict("list")),
    "keyed.json": FRAME.set_index("id").to_json(orient="index"),
    "wrapped.json": json.dumps({"run": 1, "data": {"rows": NESTED}}).encode("utf-8-sig"),
    "nested.jsonl": "\n\n".join(map(json.dumps, NESTED)),
    "pasted.jsonl": "```json\n// run 1\n" + ",\n".join(map(json.dumps, NESTED)) + "\n```\n",
    "typed.csv": CSV.replace("0.25", "\uff10.25"),
    "misnamed.csv": FRAME.to_json(orient="records", lines=True),
    "flat.parquet": saved(FRAME.to_parquet),
    "nested.parquet": saved(pd.DataFrame(NESTED).to_parquet),
    "book.xlsx": saved(second_sheet),
    "arrays.npz": saved(lambda buffer: np.savez(buffer, id=FRAME.id.to_numpy(str), **ARRAYS)),
    "tensors.pt": saved(
        lambda b: torch.save({"id": list(FRAME.id)} | {k: torch.tensor(v) for k, v in ARRAYS.items()}, b)
    ),
}


@pytest.mark.parametrize("name", FILES)
def test_every_form_gives_the_same_rows(name):
    source = Source.from_bytes(name, FILES[name].encode() if isinstance(FILES[name], str) else FILES[name])
    (model,) = read_predictions(source).models
    assert (model.confidence.tolist(), model.correct.tolist()) == ([0.875, 0.25, 0.5], [True, False, True])
    assert open_table(source).frame["id"].tolist() == ["007", "é", "NA"]


def test_a_header_in_a_comment_as_savetxt_writes_it(write):
    table = saved(lambda buffer: np.savetxt(buffer, FRAME.iloc[:, 1:], delimiter=",", header="confidence,correct"))
    assert read_predictions(write("run.txt", table)).models[0].confidence.tolist() == [0.875, 0.25, 0.5]


@pytest.mark.parametrize(
    ("content", "notice"),
    [
        (CSV + "x,0.5,1,surplus\n", "1 row left out, because there are more cells than the header's 3 (row 4)"),
        (CSV + "x,0.5", "1 row left out, because 'correct' has no value (row 4)"),
        (CSV + "Mean,0.5,1\n", "1 row left out, because it starts with 'Mean' (row 4)"),
        (FILES["misnamed.csv"] + '{"id": "x", "conf', "1 row left out, because the JSON is cut off or broken (line 4)"),
        (FILES["misnamed.csv"] + '{"confidence": NaN, "correct": 1}', "'confidence' is not a number (row 4)"),
    ],
)
def test_a_broken_row_is_named_and_the_rest_load(write, content, notice):
    read = read_predictions(write("run", content))
    assert len(read.models[0].correct) == 3
    assert any(notice in found.text and found.warning for found in read.notices)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "", "is empty"),
        ("a.csv", "confidence,correct\n", "has no rows"),
        ("a.csv", "# only a comment\n", "has no rows"),
        ("a.json", "[]", "has no rows"),
        ("a.csv", bytes(range(256)), "neither text"),
        ("a.csv", "confidence,correct\n0.5,1\n0.6,\0", "Line 3 holds the control byte 0x00"),
        ("a.csv", 'confidence,correct\n0.5,1\n"0.6,1\n0.7,0\n', "row 2 opens a quote"),
        ("a.csv", "confidence,correct\n0,5,1\n0,6,1\n0,7,0\n", "decimal comma"),
        ("a.csv", 'score,correct\n"1,234",1\n"2,500",0\n', "thousands separator"),
        ("a.json", '[{"confidence": 0.5,\n "correct": }]', "line 2, column 13"),
        ("a.json", "[" * 100_000, "nested too deeply"),
        ("a.gz", FILES["zipped.csv.gz"][:-9], "cut-off"),
        ("a.parquet", FILES["flat.parquet"][:-9], "cut-off Parquet"),
        ("a.xlsx", FILES["book.xlsx"][:-40], "cut-off ZIP"),
        ("a.npy", saved(lambda buffer: np.save(buffer, np.ones(99)))[:-9], "cut-off array"),
        ("a.npy", saved(lambda buffer: np.save(buffer, np.array([{}]))), "pickled"),
        ("a.npy", saved(lambda buffer: np.save(buffer, np.ones((2, 2, 2)))), r"a \(2, 2, 2\)"),
        ("a.pkl", pickle.dumps(ARRAYS), "is a pickle"),
        ("a.pt", saved(lambda buffer: torch.save({"rows": FRAME}, buffer)), "pickled"),
    ],
    ids=lambda value: value[:12] if isinstance(value, str) else "",
)
def test_a_bad_file_gets_a_message(write, name, content, message):
    with pytest.raises(InputError, match=message):
        read_predictions(write(name, content))


def test_a_missing_file_and_a_folder(tmp_path):
    with pytest.raises(InputError, match="There is no file"):
        open_table(tmp_path / "absent.csv")
    with pytest.raises(InputError, match="is a folder"):
        open_table(tmp_path)


def test_a_changed_file_is_another_source_even_at_the_same_size_and_date(write):
    path = write("a.csv", "one")
    before, status = Source.from_path(path), path.stat()
    os.utime(write("b.csv", "two").replace(path), ns=(status.st_atime_ns, status.st_mtime_ns))
    assert Source.from_path(path) != before
    with pytest.raises(InputError, match="changed"):
        before.read()


def test_files_of_one_name_are_named_apart(write):
    paths = [write("old/run.csv", "1"), write("new/run.csv", "2")]
    assert [source.name for source in named_apart(list(map(Source.from_path, paths)))] == ["old/run.csv", "new/run.csv"]
    uploads = [Source.from_bytes("gpt-4.5.csv.gz", content) for content in (b"1", b"2")]
    assert [source.stem for source in named_apart(uploads)] == ["gpt-4.5", "gpt-4.5 (2)"]
