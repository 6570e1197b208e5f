"""ITBench: a leaderboard file per agent, or the judge's evaluations."""

from collections.abc import Iterator
from typing import Any

from evaldial.readers._trials._harnesses._agentbeats import participants
from evaldial.readers._trials._harnesses._fields import has
from evaldial.readers._trials._neighbours import Place
from evaldial.readers._trials._runs import Runs, Trial


def read_leaderboard(value: Any, place: Place) -> list[Runs] | None:
    """Read each run of each scenario as a trial."""
    scenarios = value.get("scenarios") if isinstance(value, dict) else None
    if not (isinstance(scenarios, dict) and any(has(entry, "runs") for entry in scenarios.values())):
        return None
    runs = {name: scenario.get("runs") or [] for name, scenario in scenarios.items()}
    names = [name for name, own in runs.items() for _ in own]
    numbers = [number for own in runs.values() for number in range(1, len(own) + 1)]
    scores = [(run and (run.get("scores") or run.get("metrics"))) or {} for own in runs.values() for run in own]
    return [Runs.of_columns(names, numbers, scores, agent=value.get("agent_name"))]


def read_evaluations(value: Any, place: Place) -> list[Runs] | None:
    """Read the judge's `raw_results`, whether they stand at the top or inside an AgentBeats assessment."""
    if not isinstance(value, dict):
        return None
    results = value["results"] if isinstance(value.get("results"), list) else []
    parts = [value, *(result.get("evaluation_results") for result in results if isinstance(result, dict))]
    lists = [part["raw_results"] for part in parts if isinstance(part, dict) and "raw_results" in part]
    if not lists:
        return None
    trials = (
        Trial(row["incident_id"], row.get("trial_id"), dict(_calculations(row.get("scores") or {})))
        for row in (lists[0] if "raw_results" in value else [row for rows in lists for row in rows])
    )
    return [Runs.of(trials, value.get("agent_name"), settings={"participant": participants(value)})]


def _calculations(scores: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    """Yield the judge's scores under the leaderboard's names.

    `root_cause_entity` with `calculation_f1` is `root_cause_entity_f1`.
    """
    for metric, judged in scores.items():
        if isinstance(judged, dict):
            for key, score in judged.items():
                if key.startswith("calculation"):
                    yield metric + key.removeprefix("calculation"), score
        else:
            yield metric, judged
