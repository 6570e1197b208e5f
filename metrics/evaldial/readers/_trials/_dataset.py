"""What trial files are read into."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

import pandas as pd

from evaldial._core.display import Summarised
from evaldial.errors import ChoiceError
from evaldial.phrases import listed, quoted
from evaldial.readers import _vocabulary as names
from evaldial.readers._cells import Column
from evaldial.readers._notices import Notice, warnings_in
from evaldial.readers._plan import Plan


@dataclass(frozen=True, eq=False, repr=False)
class Agent(Summarised):
    r"""One agent's trials and their scores, from any number of files.

    Attributes:
        name: the agent's name, from its files or else from their paths.
        trials: a row per trial, with its `scenario`, its `file`, and its `trial` label where those are known.
        scores: a series per metric, the usual one first, over the rows of `trials` that the metric applies to. A trial
            that crashed is NaN.
        labels: for each metric of judges' labels and not amounts, the label that each of its numbers stands for.
        reasons: why trials failed or crashed, for those rows of `trials` where the file says so.

    Example:
        >>> from evaldial.readers import Source, read_trials
        >>> file = Source.from_bytes("agent.csv", b"task,trial,reward\na,1,1\na,2,0\n")
        >>> read_trials(file).agents[0].to_frame()
          scenario       file trial  score
        0        a  agent.csv     1    1.0
        1        a  agent.csv     2    0.0
    """

    name: str
    trials: pd.DataFrame
    scores: Mapping[str, Column]
    labels: Mapping[str, Mapping[float, str]] = field(default_factory=dict)
    reasons: Column = field(default_factory=lambda: pd.Series(dtype="str"))

    def better_end(self, metric: str) -> Literal["higher", "lower"] | None:
        """Say what a metric's name suggests of which scores are better.

        Args:
            metric: a key of `scores`.

        Returns:
            "lower" for a name such as "latency", "higher" for one such as "reward", and None if it does not say.
        """
        if names.says(metric, names.FAULT):
            return "lower"
        return "higher" if metric in names.USUAL_METRICS or names.says(metric, names.METRIC) else None

    def to_frame(self, metric: str | None = None) -> pd.DataFrame:
        """Put the trials beside their scores on one metric.

        Args:
            metric: a key of `scores`. By default it is the first, which is the usual one.

        Returns:
            The rows of `trials` that the metric applies to, with a column `score`.

        Raises:
            ChoiceError: the agent has no such metric.
        """
        metric = next(iter(self.scores)) if metric is None else metric
        if metric not in self.scores:
            message = f"{self.name} has no metric {quoted(metric)}, only {listed(self.scores, 30)}."
            raise ChoiceError(message, {"metric": list(self.scores)})
        scores = self.scores[metric]
        is_whole = scores.index.equals(self.trials.index)  # A join would take ten times as long.
        return self.trials.assign(score=scores) if is_whole else self.trials.join(scores.rename("score"), how="inner")

    def _summary(self) -> dict[str, Any]:
        return {"name": self.name, "n_trials": len(self.trials), "metrics": list(self.scores)}


@dataclass(frozen=True, repr=False)
class AgentSet(Summarised):
    r"""The agents that `read_trials` read, and how it read them.

    Attributes:
        agents: the agents, under distinct names.
        metrics: the metrics of all of them, the usual one first.
        notices: what was chosen, left out or doubted.
        main_metrics: those that the agents are judged by unless one is chosen. There are none if that would be a guess.
        plan: the plan that they were read by, with any questions that are open.

    Example:
        >>> from evaldial.readers import Source, read_trials
        >>> file = Source.from_bytes("agent.csv", b"task,trial,latency,reward\na,1,3.5,1\na,2,4.1,0\n")
        >>> agent_set = read_trials(file)
        >>> agent_set.metrics, agent_set.main_metrics
        (('reward', 'latency'), ('reward',))
    """

    agents: tuple[Agent, ...]
    metrics: tuple[str, ...]
    notices: tuple[Notice, ...]
    main_metrics: tuple[str, ...] = ()
    plan: Plan = field(default=Plan("trials"))

    def _summary(self) -> dict[str, Any]:
        names = [agent.name for agent in self.agents]
        return {"agents": names, "metrics": self.metrics, "warnings": warnings_in(self.notices)}
