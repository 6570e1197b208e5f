"""Trial files and folders, read together."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from evaldial.errors import ChoiceError, InputError
from evaldial.phrases import listed
from evaldial.readers._folder import Folder, Opened, files_of, open_all
from evaldial.readers._keywords import chosen_by
from evaldial.readers._notices import ErrorHandler, Notice, hand_over, near_namesakes
from evaldial.readers._plan import Plan, Question, Recipe
from evaldial.readers._source import Source, SourceLike
from evaldial.readers._tables import Table
from evaldial.readers._trials._columns import TrialColumns, columns_for
from evaldial.readers._trials._dataset import AgentSet
from evaldial.readers._trials._formats import Instructions, TrialFile, read_file
from evaldial.readers._trials._merge import merged, which_metric
from evaldial.readers._trials._naming import Part, agents_by_plan, agents_of
from evaldial.readers._trials._neighbours import Neighbours
from evaldial.readers._trials._propose import is_plainly_trials
from evaldial.readers._trials._reconcile import reconciled, without_unscored
from evaldial.readers._trials._runs import NotTrials, SideFile
from evaldial.readers._trials._search import SUFFIXES, search_folder
from evaldial.readers._trials._stored import SUFFIX, read_stored

_LINES_TRIED = 1000
_JSON = (".json", ".jsonl", ".ndjson")


def read_trials(
    *paths: SourceLike | Folder,
    plan: Plan | None = None,
    by_file: Mapping[str, TrialColumns] | None = None,
    on_error: ErrorHandler | None = None,
    **columns: Any,
) -> AgentSet:
    r"""Read every agent's trials from files and folders, whether they are tables or a harness's output.

    A file in a folder that is not one of trials, or is damaged, is passed over with a notice.

    Args:
        paths: each a path, a `Source` or a `Folder`.
        plan: a plan to follow. The files that it covers are read by it.
        by_file: by the name of a file or of a folder, choices that replace `columns` there. `group` is only taken from
            `columns`.
        on_error: takes the name and the error of each file or folder that cannot be read, in place of raising. A path
            that cannot be opened at all still raises.
        columns: the fields of `TrialColumns`, such as `scenario_column="task"`. Whatever is left unset is detected.

    Returns:
        The agents, with their metrics, notices and the plan that they were read by.

    Raises:
        ChoiceError: a table can be read in more than one way. Its `readings` have the keywords to call again with.
        InputError: a file cannot be read, or a folder has no file of trials.

    Example:
        >>> from evaldial.readers import Source, read_trials
        >>> rows = b"agent,task,trial,reward\nx,a,1,1\nx,a,2,0\ny,a,1,1\ny,a,2,1\n"
        >>> agents = read_trials(Source.from_bytes("runs.csv", rows)).agents
        >>> {agent.name: agent.scores["reward"].tolist() for agent in agents}
        {'x': [1.0, 0.0], 'y': [1.0, 1.0]}
    """
    if not paths:
        raise InputError("Name at least one file or folder of trials.")
    items = open_all(paths, "trials")
    agent_set, errors = read_each_trial_file(items, chosen_by(TrialColumns, columns), plan, by_file)
    hand_over(errors, on_error)
    return agent_set


def read_each_trial_file(
    items: Sequence[Opened],
    chosen: TrialColumns,
    plan: Plan | None = None,
    by_name: Mapping[str, TrialColumns] | None = None,
) -> tuple[AgentSet, dict[str, InputError]]:
    """Read the agents of the files and folders that can be read, and return by name the error of each that cannot."""
    stored = [item for item in items if isinstance(item, Source) and item.suffix == SUFFIX]
    recipes = {recipe.file: recipe for recipe in (plan.recipes if plan else ()) if not recipe.is_guess}
    instructions = Instructions(chosen, by_name or {}, recipes)
    agent_set, errors = _read_files([item for item in items if item not in stored], instructions)
    for source in stored:
        try:
            stored_set, taken = read_stored(source), {agent.name for agent in agent_set.agents}
        except InputError as error:
            errors[source.name] = error
            continue
        agents = [
            replace(agent, name=f"{agent.name} ({source.stem})") if agent.name in taken else agent
            for agent in stored_set.agents
        ]
        recipe = Recipe(source.name, "evaldial", text="as it was stored", names=tuple(agent.name for agent in agents))
        agent_set = replace(agent_set, plan=replace(agent_set.plan, recipes=(*agent_set.plan.recipes, recipe)))
        metrics = tuple(dict.fromkeys((*stored_set.metrics, *agent_set.metrics)))
        agent_set = replace(
            agent_set, agents=(*agent_set.agents, *agents), metrics=metrics, main_metrics=stored_set.main_metrics
        )
    return agent_set, errors


def _read_files(items: Sequence[Opened], instructions: Instructions) -> tuple[AgentSet, dict[str, InputError]]:
    """Read and merge the files that evaldial did not store itself, and record the plan that they were read by."""
    files, notices, errors = _open_all(items, instructions)
    asked = {name: error for name, error in errors.items() if isinstance(error, ChoiceError)}
    guesses = tuple(recipe for error in asked.values() for recipe in getattr(error, "guesses", ()))
    plan = Plan("trials", guesses, tuple(Question.of(name, error) for name, error in asked.items()))
    if not files:
        return AgentSet((), (), tuple(notices), (), plan), errors

    parts = [Part(runs, file.format, file.source, folder) for file, folder in files for runs in file.runs]
    parts = reconciled([part for part in parts if len(part.runs.trials)], notices)
    usual, by_name, _ = instructions
    apart = {file.source.name for file, _ in files if columns_for(file.source.name, usual, by_name).group == "apart"}
    agents = agents_by_plan(parts, instructions.recipes) or agents_of(parts, usual.group, apart)
    notices = [*_readings([file for file, _ in files]), *notices, *_copies(agents)]
    notices += near_namesakes("The agents", agents, "agents") if len(files) > 1 else []
    try:
        agent_set = without_unscored(merged(agents, notices), agents)
    except InputError as error:
        return AgentSet((), (), tuple(notices), (), plan), errors | {parts[0].source.name: error}
    agent_of = {id(part): name for name, agent_parts in agents.items() for part in agent_parts}
    names = defaultdict(list)
    for part in parts:
        names[part.source.name].append(agent_of[id(part)])
    recipes = (*(replace(file.recipe, names=tuple(names[file.source.name])) for file, _ in files), *guesses)
    metric_questions = (
        [] if agent_set.main_metrics else [Question.of(files[0][0].source.name, which_metric(agent_set.metrics))]
    )
    return replace(agent_set, plan=Plan("trials", recipes, (*plan.questions, *metric_questions))), errors


def _open_all(
    items: Sequence[Opened], instructions: Instructions
) -> tuple[list[tuple[TrialFile, str | None]], list[Notice], dict[str, InputError]]:
    """Read each file once. Return the files, each with the folder that it was found in; notices; and errors.

    The files are sorted by name, so that the order of `items` decides nothing.
    """
    neighbours = Neighbours([source for item in items for source in files_of(item)])
    files: dict[object, tuple[TrialFile, str | None]] = {}
    errors, notices = dict[str, InputError](), list[Notice]()
    for item in sorted(items, key=lambda item: (isinstance(item, Source), item.name)):
        try:
            if isinstance(item, Folder):
                item_files = search_folder(item, instructions, neighbours, notices)
            else:
                item_files = [read_file(item, instructions, must_be_plain=False, neighbours=neighbours)]
        except InputError as error:
            errors[item.name] = error
            continue
        for file in item_files:  # A file that was named, and lies in a folder that was too, counts once.
            place = file.source.path.resolve() if file.source.path else file.source.name
            files.setdefault(place, (file, item.name if isinstance(item, Folder) else None))

    formats = {file.format for file, _ in files.values()}
    for name, side_file in list(errors.items()):  # A shell's `run/*` names these along with the results.
        if isinstance(side_file, SideFile) and side_file.harness in formats:
            notices.append(Notice(str(errors.pop(name)), warning=side_file.warning))
    in_order = sorted(files.values(), key=lambda entry: entry[0].source.name)
    return (
        in_order,
        notices + neighbours.notices,
        {item.name: errors[item.name] for item in items if item.name in errors},
    )


def holds_trials(source: Source, open_table: Callable[[Source], Table]) -> bool:
    """Whether a file is plainly one of trials, or is a harness's configuration or summary."""
    if source.suffix not in (*_JSON, ".eval", ".xml"):
        return source.suffix in SUFFIXES and is_plainly_trials(open_table(source))
    try:
        return bool(read_file(_first_lines(source), Instructions(), must_be_plain=True))
    except NotTrials:
        return False
    except (ChoiceError, SideFile):
        return True


def _first_lines(source: Source) -> Source:
    """Cut long JSON Lines to their first lines, which tell what they hold as well as all would."""
    lines = source.read().split(b"\n", _LINES_TRIED)[:_LINES_TRIED]
    are_records = all(line.startswith(b"{") and line.rstrip().endswith(b"}") for line in lines)
    return Source.from_bytes(source.name, b"\n".join(lines)) if are_records and len(lines) == _LINES_TRIED else source


def _readings(files: list[TrialFile]) -> Iterator[Notice]:
    """Say how the files were read, once for all that were read alike, and then give their own notices."""
    alike = defaultdict(list)
    for file in files:
        alike[file.recipe.text].append(file.source.name)
    for reading, names in alike.items():
        yield Notice(f"{listed(names, 3, quote=False)}: read {reading}.")
    yield from (notice for file in files for notice in file.notices)


def _copies(agents: dict[str, list[Part]]) -> Iterator[Notice]:
    """Warn of an agent's files that have identical scores.

    Two runs may well give the same scores, so such files count twice; but a stray copy would flatter.
    """
    for name, parts in agents.items():
        twins, seen = defaultdict[int, list[Source]](list), set[str]()
        for part in parts if len(parts) > 1 else ():
            trials = part.runs.trials[["scenario", "trial"]].assign(
                **{f"={key}": scores for key, scores in part.runs.scores.items()}
            )
            uids = part.runs.trials["uid"]
            if len(trials) > 1 and seen.isdisjoint(uids.dropna()):  # Those with one uid count once anyway.
                twins[int(pd.util.hash_pandas_object(trials, index=False).sum())].append(part.source)
            seen.update(uids.dropna())
        for sources in (sources for sources in twins.values() if len(sources) > 1):
            files = listed([source.name for source in sources], 3)
            yield Notice(
                f"{name}: {files} have identical scores, and each counts. Remove any that is a copy.",
                warning=True,
                is_grave=True,
            )
