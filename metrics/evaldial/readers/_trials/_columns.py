"""What a user can say about trial files."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, TypeAlias, get_args

from evaldial.errors import InputError
from evaldial.phrases import listed
from evaldial.readers._keywords import spell_names

Layout: TypeAlias = Literal["long", "wide", "transposed"]
Group: TypeAlias = Literal["file", "folder", "apart"]

WHOLE_FILE = "(file)"
"""Given as the scenario's column, this makes all rows trials of one scenario, which the file's name names."""


@dataclass(frozen=True)
class TrialColumns:
    r"""Which column of a trials table plays which part, and which runs are one agent's.

    Whatever is left unset is detected. Columns that only name something together are joined: "task + id".

    Attributes:
        agent_column: the column of a table that names each row's agent, or "" if none does.
        scenario_column: the column that names each row's scenario, "" if each row is one, or "(file)" if the file is.
        trial_column: the column that names each row's trial, judge or batch, or "" if none does.
        layout: "long" has a row per trial and a column per metric; "wide" has a column per trial;
            "transposed" has a column per scenario and a row per trial.
        group: make an agent of each "file", or of each "folder" that was opened, whatever their names say.
            "apart" keeps the agents that the names give, but pools nothing with a file or folder opened beside it.
        ignore: the columns that play no part, whatever they are called.

    Raises:
        InputError: `layout` or `group` is unknown.

    Example:
        >>> from evaldial.readers import Source, TrialColumns, read_trials
        >>> file = Source.from_bytes("agent.csv", b"city,ann,bob\nOslo,1,0\nLima,1,1\n")
        >>> chosen = TrialColumns(scenario_column="city", layout="wide")
        >>> read_trials(file, by_file={"agent.csv": chosen}).agents[0].trials["trial"].tolist()
        ['ann', 'ann', 'bob', 'bob']
    """

    agent_column: str | None = None
    scenario_column: str | None = None
    trial_column: str | None = None
    layout: Layout | None = None
    group: Group | None = None
    ignore: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        spell_names(self)
        object.__setattr__(self, "ignore", (self.ignore,) if isinstance(self.ignore, str) else tuple(self.ignore))
        for name, allowed in (("layout", get_args(Layout)), ("group", get_args(Group))):
            if getattr(self, name) not in (None, *allowed):
                raise InputError(f"{name} must be one of {listed(allowed)}, but is {getattr(self, name)!r}.")


def columns_for(name: str, usual: TrialColumns, by_name: Mapping[str, TrialColumns]) -> TrialColumns:
    """Pick the choices for the file of that name; or else those for its folder; or else the `usual` ones."""
    return by_name.get(name) or by_name.get(name.partition("/")[0]) or usual
