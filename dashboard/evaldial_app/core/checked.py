"""Frozen values that are checked as they are made."""

from types import NoneType
from typing import Any, Self, get_args

from pydantic import BaseModel, ConfigDict, ValidationError

from evaldial import InputError


class Checked(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    @classmethod
    def of(cls, **values: Any) -> Self:
        """Make one from `values`, in which None stands for the default. A bad value raises `InputError`."""
        try:
            return cls(**{name: value for name, value in values.items() if value is not None})
        except ValidationError as error:
            fault = error.errors()[0]
            name = str(fault["loc"][0]).replace("_", " ")
            rule = fault["msg"].removeprefix("Input ").removeprefix("String ")
            raise InputError(f"The {name} {rule}, but is {fault['input']!r}.") from error

    def but(self, **changes: Any) -> Self:
        """A copy with `changes`, which still knows which of its fields were set."""
        return self.of(**({name: getattr(self, name) for name in self.model_fields_set} | changes))


def plain_type(annotation: Any) -> Any:
    """`annotation` without its `| None`."""
    parts = get_args(annotation)
    return next(part for part in parts if part is not NoneType) if NoneType in parts else annotation
