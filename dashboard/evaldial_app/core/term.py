"""A term: its name, its one-line help and how its values are written."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import pandas as pd

from evaldial import Undefined


class Written(float):
    """A number with a format of its own, for a column whose rows hold different figures."""

    format: Callable[[float], str]

    @classmethod
    def of(cls, value: float, format: Callable[[float], str]) -> float:
        if isinstance(value, Undefined):
            return value
        number = cls(value)
        number.format = format
        return number


class Term(NamedTuple):
    label: str
    help: str
    format: Callable[[Any], str] = str
    is_subject: bool = False
    """Whether its values name the models, so that a long table can be parted by them."""

    @property
    def is_number(self) -> bool:
        return self.format is not str

    @property
    def heading(self) -> str:
        """The label, for where it does not stand inside a sentence."""
        return self.label if self.label[1:2].isupper() else self.label[:1].upper() + self.label[1:]  # As in mAP.

    def write(self, value: Any) -> str:
        """The value, or in its place the reason why there is none."""
        if isinstance(value, Undefined):
            return value.reason
        if value is None or value is pd.NA or (isinstance(value, float) and math.isnan(value)):
            return "—"
        return value.format(value) if isinstance(value, Written) else self.format(value)
