"""What a dial without a server carries: compressed and in base64, so that no text in it can end its element."""

import base64
import functools
import gzip
import json
from pathlib import Path
from typing import Any

from evaldial_app.core.bundled import PLOTLY_FOLDER

SCRIPT = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")


def data(value: Any) -> str:
    return _packed(json.dumps(value, allow_nan=False).encode())


@functools.cache
def plotly() -> str:
    return _packed((PLOTLY_FOLDER / "plotly.min.js").read_bytes())


def _packed(content: bytes) -> str:
    return base64.b64encode(gzip.compress(content, 6, mtime=0)).decode()
