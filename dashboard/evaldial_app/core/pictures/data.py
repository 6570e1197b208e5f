"""The numbers that a chart draws, as a CSV file. Each trace names its own, through `style.data`."""

import base64
import html
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from evaldial_app.core import escape
from evaldial_app.core.pictures import Picture


def to_csv(picture: Picture) -> bytes:
    frames = [_frame_of(trace) for trace in picture.figure["data"] if "meta" in trace]
    return escape.csv_bytes(pd.concat(frames, ignore_index=True) if frames else pd.DataFrame())


def _frame_of(trace: Mapping[str, Any]) -> pd.DataFrame:
    columns = {}
    for name, source in trace["meta"]["columns"].items():
        is_place = isinstance(source, int)
        values = _values(trace.get("customdata" if is_place else source, []))
        values = [row[source] for row in values] if is_place else values
        are_counts = all(isinstance(value, float) and value.is_integer() and abs(value) < 2**53 for value in values)
        columns[name] = list(map(int if are_counts else _unescaped, values))
    constants = {name: _unescaped(value) for name, value in trace["meta"]["constants"].items()}
    return pd.DataFrame(constants | columns, dtype=object)


def _unescaped(cell: Any) -> Any:
    return html.unescape(cell) if isinstance(cell, str) else cell


def _values(array: Any) -> list[Any]:
    """An array of Plotly's JSON, which holds those of numpy in base64."""
    if isinstance(array, list):
        return array
    shape = [int(size) for size in array.get("shape", "-1").split(",")]
    return list(np.frombuffer(base64.b64decode(array["bdata"]), array["dtype"]).reshape(shape))
