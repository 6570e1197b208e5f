"""Which runs are one agent's, and what that agent is called."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from evaldial.readers._names import words
from evaldial.readers._plan import Recipe
from evaldial.readers._source import Source
from evaldial.readers._trials._columns import Group
from evaldial.readers._trials._formats import TABLE
from evaldial.readers._trials._runs import Runs

_MARKER = re.compile(
    r"(?i)[-_. ]*((?<![a-z])(run|trial|seed|repeat|rep|attempt)[-_ =]?\d+(?![a-z\d])"
    r"|\d{4}-\d\d-\d\d[T_ ]+\d\d[-:]\d\d[-:]\d\d(\.\d+)?|(?<!\d)\d{8}[-_T]\d{6}(?!\d)|_\d{10}$)"
)
"""What differs between runs of one agent. A date alone is not, since it may be a model's version."""

_GENERIC = {"result", "results", "evaluation", "evaluations", "eval", "evals", "output", "outputs", "out", "log"} | {
    *("logs", "run", "runs", "trial", "trials", "samples", "scores", "data", "raw", "jsonl", "json")
}
_LONGEST_SETTING = 30


class Part(NamedTuple):
    """One agent's runs in one file, with the file's format and the folder that it was found in, if any."""

    runs: Runs
    format: str
    source: Source
    folder: str | None


def agents_of(parts: Sequence[Part], group: Group | None, apart: Collection[str]) -> dict[str, list[Part]]:
    """Group the parts into agents, by name. Formats are never mixed, since one may be a copy of the other.

    The files that are named in `apart` are pooled only with others of the folder that they were opened in.
    """
    group = None if group == "apart" else group
    paths = [_path(part, "folder" if group is None and _is_one_judges(part) else group) for part in parts]
    paths = [
        _kept_apart(part, path) if part.source.name in apart else path for part, path in zip(parts, paths, strict=True)
    ]
    short_paths = _shortest_ends(set(paths))
    namesakes, in_file = defaultdict(list), Counter(part.source for part in parts)
    for part, path in zip(parts, paths, strict=True):
        name_in_file = None if group and in_file[part.source] == 1 else part.runs.agent
        namesakes[name_in_file or short_paths[path], path].append(part)

    agents: dict[str, list[Part]] = {}
    uses = Counter(name for name, _ in namesakes)
    for (name, path), same_name in sorted(namesakes.items(), key=lambda item: (item[0][0].casefold(), item[0])):
        variants = {"": same_name} if group else _variants(same_name)
        for variant, members in variants.items():
            notes = [short_paths[path] if uses[name] > 1 and short_paths[path] != name else "", variant]
            full_name = unnumbered = f"{name} ({', '.join(filter(None, notes))})" if any(notes) else name
            copy = 1
            while full_name in agents:
                copy += 1
                full_name = f"{unnumbered} ({copy})"
            agents[full_name] = members
    return agents


def agents_by_plan(parts: Sequence[Part], recipes: Mapping[str, Recipe]) -> dict[str, list[Part]] | None:
    """Group the parts into agents as their files' recipes name them, or return None unless those name every one."""
    in_file, agents = defaultdict(list), defaultdict(list)
    for part in parts:
        in_file[part.source.name].append(part)
    for file, file_parts in in_file.items():
        if file not in recipes or len(recipes[file].names) != len(file_parts):
            return None
        for name, part in zip(recipes[file].names, file_parts, strict=True):
            agents[name].append(part)
    return dict(sorted(agents.items(), key=lambda item: (item[0].casefold(), item[0])))


def _is_one_judges(part: Part) -> bool:
    """Whether a file has one label for each item and names no agent, so that the files beside it are other judges'."""
    return bool(part.runs.labels) and not part.runs.agent and part.runs.trials["scenario"].is_unique


def _path(part: Part, group: Group | None) -> tuple[str, ...]:
    """Pick the pieces of the file's path that tell which agent it is of. None do if the file itself says."""
    location = part.source.location.parts
    if group == "file":
        return location
    if group == "folder":
        return (part.folder,) if part.folder else location[:-1] or ("uploads",)
    if part.runs.location is not None:
        location = part.runs.location.parts
    elif part.runs.agent:
        return ()
    names = [
        _MARKER.sub("", name).strip("-_. ")
        for above, name in pairwise(("", *location))
        if name not in part.runs.not_names and not (above and re.fullmatch(rf"{re.escape(above)}[-_]\d+", name))
    ]
    telling = [name for name in names if any(word not in _GENERIC and not word.isdigit() for word in words(name))]
    if location and re.search(r" \(\d+\)$", location[-1]) and names[-1:] != telling[-1:]:  # Two uploads of one name.
        telling.append(location[-1])
    return tuple(telling) or (next(filter(None, reversed(names)), "agent"),)


def _kept_apart(part: Part, path: tuple[str, ...]) -> tuple[str, ...]:
    """Start `path` with the whole name of what was opened, which nothing else that is open has."""
    return (part.folder, *(piece for piece in path if piece != part.folder)) if part.folder else (part.source.stem,)


def _shortest_ends(paths: set[tuple[str, ...]]) -> dict[tuple[str, ...], str]:
    """Name each path by its shortest end that no other path has."""
    longest = max(map(len, paths))
    ends = Counter((length, path[-length:]) for path in paths for length in range(1, longest + 1))
    unique = {path: (length for length in range(1, longest + 1) if ends[length, path[-length:]] == 1) for path in paths}
    return {path: "/".join(path[-next(lengths, 0) :]) for path, lengths in unique.items()}


def _variants(parts: list[Part]) -> dict[str, list[Part]]:
    """Split runs of one name by the settings that differ within a task. Each task has settings of its own."""
    settings = [{"format": part.format} | _spelled(part.runs.settings) for part in parts]
    if len({part.format for part in parts}) > 1:
        by_format = defaultdict(list)
        for part in parts:
            by_format[part.format].append(part)
        return {
            ", ".join(filter(None, [name, variant])): members
            for name, part_settings in by_format.items()
            for variant, members in _variants(part_settings).items()
        }
    values = defaultdict(set)
    for key in {key for part_settings in settings for key in part_settings}:
        for part, format_parts in zip(parts, settings, strict=True):
            values[key, part.runs.task].add(format_parts.get(key))
    differing = sorted({key for (key, _), seen in values.items() if len(seen) > 1})
    if parts[0].format == TABLE:  # A prompt that differs from scenario to scenario is no setting.
        differing = [
            key
            for key in differing
            if _differs_on_a_scenario(parts, [part_settings.get(key) for part_settings in settings])
        ]
    split = defaultdict(list)
    for part, format_parts in zip(parts, settings, strict=True):
        split[tuple(f"{key}={format_parts[key]}" for key in differing if key in format_parts)].append(part)
    labels = {key: ", ".join(map(_clipped, key)) for key in split}
    if len(set(labels.values())) < len(labels):
        labels = {key: f"{label} #{place}" for place, (key, label) in enumerate(sorted(labels.items()), start=1)}
    return {labels[key]: split[key] for key in sorted(split)}


def _differs_on_a_scenario(parts: list[Part], values: list[str | None]) -> bool:
    """Whether any scenario was run with two values of a setting. `values` has that of each part."""
    first: dict[tuple[str, str], str | None] = {}
    pairs = (
        (part.runs.task, scenario, value)
        for part, value in zip(parts, values, strict=True)
        for scenario in part.runs.trials["scenario"].unique()
    )
    return any(first.setdefault((task, scenario), value) != value for task, scenario, value in pairs)


def _spelled(settings: Mapping[str, Any]) -> dict[str, str]:
    """Spell each setting as text, less the unset ones and the seed, which differs between runs of one agent."""
    return {
        key: value if isinstance(value, str) else json.dumps(value, sort_keys=True)
        for key, value in settings.items()
        if value is not None and key != "seed"
    }


def _clipped(setting: str) -> str:
    text = " ".join(setting.split())
    return text if len(text) <= _LONGEST_SETTING else f"{text[: _LONGEST_SETTING - 1]}…"
