"""What shows only when the runs of all files are seen together."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace

import pandas as pd

from evaldial.phrases import counted, listed, quoted
from evaldial.readers._notices import Notice
from evaldial.readers._trials._dataset import AgentSet
from evaldial.readers._trials._naming import Part
from evaldial.readers._trials._runs import UNRECORDED, Runs


def reconciled(parts: list[Part], notices: list[Notice]) -> list[Part]:
    """Drop the runs that were replaced, complete the others' settings, and part scenarios that share an id."""
    return _scenarios_told_apart(_settings_filled_in(_latest_revisions(parts, notices)), notices)


def without_unscored(agent_set: AgentSet, parts: Mapping[str, list[Part]]) -> AgentSet:
    """Take the trials of `sparse` runs out of each metric that did not judge them. Crashes stay in all."""
    agents, notices = [], list(agent_set.notices)
    for agent in agent_set.agents:
        if all(part.runs.sparse for part in parts[agent.name]):
            crashed = pd.DataFrame(agent.scores).isna().all(axis=1)
            judged = {name: scores[scores.notna() | crashed[scores.index]] for name, scores in agent.scores.items()}
            gaps = {name: len(agent.scores[name]) - len(scores) for name, scores in judged.items()}
            if counts := [f"{counted(gap, 'trial')} out of {quoted(name)}" for name, gap in gaps.items() if gap]:
                text = (
                    f"{agent.name}: left {listed(counts, 3, quote=False)}, since the harness gave them no such score."
                )
                notices.append(Notice(text, warning=True, n_affected=max(gaps.values())))
            agent = replace(agent, scores={name: scores for name, scores in judged.items() if len(scores)})
        agents.append(agent)
    return replace(agent_set, agents=tuple(agents), notices=tuple(notices))


def _latest_revisions(parts: list[Part], notices: list[Notice]) -> list[Part]:
    """Drop the runs that were retried or graded again, with a warning that names their files."""
    revisions = sorted((part.runs.revision, part.source.name) for part in parts if part.runs.revision)
    latest = {
        (revision.run, finished): (revision, file)
        for revision, file in revisions
        for finished in ("", revision.finished)
    }
    successors = {revision: latest[revision.run, revision.finished] for revision, _ in revisions}
    replaced = {revision: file for revision, (successor, file) in successors.items() if successor != revision}
    if replaced:
        earlier = listed(dict.fromkeys(file for revision, file in revisions if revision in replaced), 3)
        later = listed(dict.fromkeys(replaced.values()), 3)
        notices.append(Notice(f"Left out: {earlier}, retried or graded again in {later}.", warning=True))
    return [part for part in parts if part.runs.revision not in replaced]


def _settings_filled_in(parts: list[Part]) -> list[Part]:
    """Fill in the settings that a trial crashed too early to record, from the other trials of its job.

    That keeps early crashes with their agent, whose mean would be too high if they became another.
    """
    recorded = defaultdict(set)
    for runs in (part.runs for part in parts):
        for key, value in runs.settings.items():
            if isinstance(value, str) and value != UNRECORDED:
                recorded[runs.job, runs.agent, key].add(value)

    def filled_in(runs: Runs) -> Runs:
        gaps = {key: recorded[runs.job, runs.agent, key] for key, value in runs.settings.items() if value == UNRECORDED}
        known = {key: min(values) for key, values in gaps.items() if len(values) == 1}
        return replace(runs, settings={**runs.settings, **known}) if known else runs

    return [part._replace(runs=filled_in(part.runs)) for part in parts]


def _scenarios_told_apart(parts: list[Part], notices: list[Notice]) -> list[Part]:
    """Add its definition to the name of each scenario that shares its id with a different one."""
    definitions = defaultdict(set)
    for runs in (part.runs for part in parts if part.runs.definitions):
        for scenario, definition in zip(runs.trials["scenario"], runs.definitions, strict=True):
            definitions[runs.task, scenario].add(definition)
    shared = {key for key, distinct in definitions.items() if len(distinct - {None}) > 1}
    if not shared:
        return parts
    names = listed(sorted({scenario for _, scenario in shared}), 3)
    notices.append(Notice(f"Different scenarios share a name, and are kept apart: {names}."))

    def renamed(runs: Runs) -> Runs:
        scenarios = [
            f"{scenario} ({definition})" if definition and (runs.task, scenario) in shared else scenario
            for scenario, definition in zip(runs.trials["scenario"], runs.definitions, strict=True)
        ]
        return replace(runs, trials=runs.trials.assign(scenario=scenarios))

    return [part._replace(runs=renamed(part.runs)) if part.runs.definitions else part for part in parts]
