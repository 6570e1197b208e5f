"""Write reference.md from the docstrings of the library's public names: `python -m docs.make_reference`."""

import dataclasses
import importlib
import inspect
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from types import ModuleType
from typing import Any

import evaldial

PAGE = Path(__file__).with_name("reference.md")
PACKAGES = (
    "selective",
    "calibration",
    "flagging",
    "consistency",
    "retrieval",
    "decisions",
    "readers",
    "hardware",
    "phrases",
)
_OPENING = """# Reference

Every public name, with the first lines of its docstring. `help()` on it adds the arguments, the errors and an
example, and [Library](library.md) shows the names at work. Those marked † can also be imported from `evaldial` itself.
`python -m docs.make_reference` writes this page."""


def reference() -> str:
    packages = [importlib.import_module(f"evaldial.{name}") for name in PACKAGES]
    elsewhere = {name for package in packages for name in package.__all__}
    parts = [_OPENING, *_section(evaldial, [name for name in evaldial.__all__ if name not in elsewhere])]
    parts += [part for package in packages for part in _section(package, package.__all__)]
    return "\n\n".join(parts) + "\n"


def _section(package: ModuleType, names: list[str]) -> Iterator[str]:
    values = {name: getattr(package, name) for name in names}
    marks = {name: " †" * (package is not evaldial and name in evaldial.__all__) for name in names}
    yield f"## {package.__name__}"
    yield _summary(package)
    yield "\n".join(
        f"- {_call(name, value)}{marks[name]}: {_summary(value)}"
        for name, value in values.items()
        if inspect.isfunction(inspect.unwrap(value))
    )
    lines = [
        f"- `{name}`{marks[name]}: {_summary(value)}{_members(value)}"
        for name, value in values.items()
        if inspect.isclass(value)
    ]
    # A constant or an alias has no docstring of its own, so its package describes it.
    described = re.findall(r"(?m)^    (\w+): (.*)", inspect.getdoc(package) or "")
    lines += [f"- `{name}`: {text}" for name, text in described]
    if lines:
        yield "Types and constants:"
        yield "\n".join(lines)


def _summary(value: object) -> str:
    return " ".join((inspect.getdoc(value) or "").partition("\n\n")[0].split())


def _call(name: str, function: Callable[..., Any]) -> str:
    parameters = [
        one.replace(
            annotation=one.empty, default=... if callable(one.default) and one.default is not one.empty else one.default
        )
        for one in inspect.signature(function).parameters.values()
    ]
    return f"`{name}{inspect.Signature(parameters)}`".replace("=Ellipsis", "=...")


def _members(kind: type) -> str:
    own = {name for base in kind.__mro__ if base.__module__.startswith("evaldial") for name in vars(base)}
    fields = dataclasses.fields(kind) if dataclasses.is_dataclass(kind) else ()
    names = (own | {field.name for field in fields}) - {field.name for field in fields if not field.repr}
    listed = [
        f"`{name}{'()' * (inspect.isfunction(member := getattr(kind, name, None)) or inspect.ismethod(member))}`"
        for name in sorted(names)
        if not name.startswith("_")
    ]
    return f" It has {', '.join(listed)}." if listed else ""


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
