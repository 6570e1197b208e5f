"""An agent's runs, from any number of files, as one list of trials."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import pandas as pd

from evaldial._core.data.arrays import Floats
from evaldial._core.limits import check_limit
from evaldial.errors import ChoiceError, InputError, Reading
from evaldial.phrases import counted, listed, quoted
from evaldial.readers._cells import Column
from evaldial.readers._notices import Notice
from evaldial.readers._plan import MOST_READINGS
from evaldial.readers._trials._dataset import Agent, AgentSet
from evaldial.readers._trials._formats import TABLE
from evaldial.readers._trials._labels import coded_labels, joined
from evaldial.readers._trials._layout import NAMED, UNNAMED, metric_rank
from evaldial.readers._trials._naming import Part
from evaldial.readers._vocabulary import CONSENSUS, COST, known_words, says


def merged(agents: Mapping[str, list[Part]], notices: list[Notice]) -> AgentSet:
    """Merge each agent's parts into one list of trials, and rank the metrics of all."""
    check_limit("models", len(agents), "There are {} agents")
    all_runs = [part.runs for parts in agents.values() for part in parts]
    scored = {metric: None for runs in all_runs for metric, scores in runs.scores.items() if not np.isnan(scores).all()}
    if not scored:
        raise InputError(f"Not one trial of {listed(agents)} has a score.")
    are_tables = all(part.format == TABLE for parts in agents.values() for part in parts)
    metrics, main = _of_tables(scored) if are_tables else _of_harnesses(scored)
    # Where any agent ran several tasks, all ids say their task, so that they still match between agents.
    several_tasks = len({runs.task for runs in all_runs} - {""}) > 1
    merged_agents = tuple(_agent(name, parts, metrics, several_tasks, notices) for name, parts in agents.items())
    if are_tables and not any(runs.agent for runs in all_runs) and _may_be_runs(merged_agents):
        text = f"{listed(agents, 3)} each have one trial of the same scenarios, and only their paths tell them apart."
        remedy = "open each agent's folder by itself, and make an agent of each folder"
        notices.append(Notice(f"{text} If they are runs of one agent, {remedy}.", True, "group"))
    return AgentSet(merged_agents, metrics, tuple(dict.fromkeys(notices)), main)


def _may_be_runs(agents: Sequence[Agent]) -> bool:
    """Whether the agents each have one trial of the same scenarios, as several runs of one agent would."""
    scenarios = [agent.trials["scenario"] for agent in agents]
    return len(agents) > 1 and all(
        agent_scenarios.is_unique and set(agent_scenarios) == set(scenarios[0]) for agent_scenarios in scenarios
    )


def _of_tables(scored: Iterable[str]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Rank the metrics of tables, and pick the main ones. The order of a table's columns decides nothing."""
    metrics = tuple(sorted(scored, key=lambda metric: (metric_rank(metric), len(known_words(metric)), metric)))
    rank = metric_rank(metrics[0])
    best = tuple(metric for metric in metrics if metric_rank(metric) == rank)
    return metrics, best if rank <= NAMED or len(metrics) == 1 or (rank == UNNAMED and len(best) == 1) else ()


def _of_harnesses(scored: Iterable[str]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Rank the metrics of harnesses, and pick the main one: a usual one, or else the first that they give."""
    metrics = tuple(sorted(scored, key=lambda metric: min(metric_rank(metric), NAMED) + says(metric, COST)))
    return metrics, metrics[:1]


def _agent(name: str, parts: list[Part], metrics: tuple[str, ...], several_tasks: bool, notices: list[Notice]) -> Agent:
    """Make one agent of its parts, counting once each trial that was saved twice."""
    sizes = [len(part.runs.trials) for part in parts]
    trials = pd.concat([part.runs.trials for part in parts], ignore_index=True)
    trials["file"] = pd.Categorical([part.source.name for part in parts]).repeat(sizes)
    task = pd.Series(pd.Categorical([part.runs.task for part in parts]).repeat(sizes))
    if several_tasks:
        trials["scenario"] = trials["scenario"].where(task == "", task.astype("str") + "/" + trials["scenario"])
    agent_metrics = [metric for metric in metrics if any(metric in part.runs.scores for part in parts)] or list(metrics)
    columns = {metric: _column(parts, metric, trials["scenario"]) for metric in agent_metrics}
    score_table = pd.DataFrame({metric: values for metric, (values, _) in columns.items()})
    if len(copies := _copies(trials, score_table)):
        notices.append(Notice(f"{name}: {counted(len(copies), 'trial')} saved twice, and counted once."))
        trials, score_table, task = trials.drop(copies), score_table.drop(copies), task.drop(copies)
    if (files := trials["file"].nunique()) > 1:
        shown = listed(trials["file"].unique(), 3)
        notices.append(Notice(f"{name}: the trials of {files:,} files, {shown}.", option="group"))

    # A metric does not apply to a task that was judged only by others.
    if score_table.notna().to_numpy().all():
        scores = {metric: score_table[metric] for metric in agent_metrics}
    else:
        has_scores = score_table.notna().groupby(task, observed=True).transform("any")
        applies = {metric: has_scores[metric] | ~has_scores.any(axis=1) for metric in agent_metrics}
        scores = {metric: score_table[metric][rows] for metric, rows in applies.items() if rows.any()}
    trials["scenario"] = trials["scenario"].astype("category")
    names = _trial_names(trials)
    kept = trials[["scenario", "file"]] if names is None else trials[["scenario", "file"]].assign(trial=names)
    labels = {metric: own for metric, (_, own) in columns.items() if own and metric in scores}
    judges: list[str] = names.unique().tolist() if labels and names is not None else []
    if len(judges) > 2 and (consensus := [judge for judge in judges if says(judge.rpartition("/")[2], CONSENSUS)]):
        text = f"{name}: {listed(consensus)} counts as a judge. A consensus inflates agreement: remove it."
        notices.append(Notice(text, warning=True, is_grave=True))
    return Agent(name, kept.astype("category"), scores, labels, trials["reason"].dropna())


def _copies(trials: pd.DataFrame, scores: pd.DataFrame) -> "pd.Index[int]":
    """The trials that were saved twice. Of each, the copy with more scores stays."""
    if not (has_uid := trials["uid"].notna()).any():
        return trials.index[:0]
    best_first = trials.loc[scores[has_uid].count(axis=1).sort_values(ascending=False, kind="stable").index]
    return best_first.index[best_first.duplicated(["scenario", "uid"])]


def _column(parts: list[Part], metric: str, scenarios: Column) -> tuple[Floats, dict[float, str] | None]:
    """One metric's values in all the parts, and their labels if they stand for any."""
    own = [
        (part.runs.scores.get(metric, np.full(len(part.runs.trials), np.nan)), part.runs.labels.get(metric))
        for part in parts
    ]
    if any(labels for _, labels in own):
        return joined(own)
    values = np.concatenate([values for values, _ in own])
    return values, coded_labels(metric, values, scenarios)


def _trial_names(trials: pd.DataFrame) -> "Column | None":
    """Label the trials so that no scenario has a label twice: by their own, their files, or both. Else return None."""
    for columns in (["trial"], ["file"], ["file", "trial"]):
        if (
            not any(trials[column].hasnans for column in columns)
            and not trials.duplicated(["scenario", *columns]).any()
        ):
            return trials[columns[0]] if len(columns) == 1 else trials["file"].astype("str") + " · " + trials["trial"]
    return None


def which_metric(metrics: Sequence[str]) -> ChoiceError:
    """Make the question to ask where there is no main metric."""
    readings = [Reading({"metric": metric}, f"{quoted(metric)} as the metric") for metric in metrics[:MOST_READINGS]]
    return ChoiceError("No column is named as the score. Which is the metric?", {"metric": metrics}, readings)
