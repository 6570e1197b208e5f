"""The result files of evaluation harnesses: a module for each, and the registry that tries them."""

from collections.abc import Callable
from typing import Any

from evaldial.errors import InputError
from evaldial.readers._json import Parsed
from evaldial.readers._source import Source
from evaldial.readers._tables import Table, table_or_json
from evaldial.readers._trials._harnesses import (
    _agentbeats,
    _evalplus,
    _harbor,
    _helm,
    _inspect,
    _itbench,
    _junit,
    _lm_eval,
    _openai_evals,
    _promptfoo,
    _swebench,
    _tau,
    _tau2,
    _terminal_bench,
)
from evaldial.readers._trials._neighbours import Place
from evaldial.readers._trials._runs import Runs, SideFile
from evaldial.readers._unpack import zip_members

HARNESSES: dict[str, Callable[[Any, Place], list[Runs] | None]] = {
    "ITBench leaderboard": _itbench.read_leaderboard,
    "ITBench evaluations": _itbench.read_evaluations,
    "tau-bench": _tau.read_results,
    "tau2-bench": _tau2.read_results,
    "Inspect": _inspect.read_log,
    "Terminal-Bench": _terminal_bench.read_results,
    "Harbor": _harbor.read_result,
    "promptfoo": _promptfoo.read_output,
    "promptfoo JSON Lines": _promptfoo.read_lines,
    "lm-evaluation-harness": _lm_eval.read_samples,
    "HELM": _helm.read_stats,
    "SWE-bench": _swebench.read_report,
    "EvalPlus": _evalplus.read_results,
    "OpenAI evals": _openai_evals.read_events,
    "JUnit": _junit.read_report,
    "AgentBeats": _agentbeats.read_results,  # It comes last, since it wraps the results of others.
}
"""Each reader returns None for a file of another format, and raises `SideFile` for one of its own without results."""

_TRANSCRIPTS = ("traj", "messages", "events", "events_data", "attachments")


def parse(source: Source) -> Table | Parsed:
    """Open a file as a table, or as the value that the readers of `HARNESSES` are given."""
    content = source.read()
    if _inspect.is_archive(zip_members(content, source.name)):
        return Parsed(_inspect.unpacked(content, source.name))
    if _junit.is_xml(content):
        return Parsed(_junit.parsed(content, source.name))
    has_transcripts = any(key.encode() in content for key in _TRANSCRIPTS) or b"\0" in content[:100]  # In UTF-16.
    return table_or_json(content, source, _without_transcript if has_transcripts else None, as_value=True)


def read_harness(value: Any, place: Place) -> tuple[str, list[Runs]] | None:
    """Name the harness that wrote `value`, with its runs. A file that is plainly its own is read or refused."""
    file = place.source.name
    for name, read in HARNESSES.items():
        try:
            runs = read(value, place)
        except SideFile as side_file:
            raise SideFile(f"{file} is {side_file}", name, warning=side_file.warning) from None
        except InputError:
            raise
        except KeyError as error:
            raise InputError(f"{file} looks like {name} output, but a trial has no {error}.") from error
        except (AttributeError, TypeError, ValueError, IndexError, OverflowError, RecursionError) as error:
            fault = f"a field is not of the type that it writes ({error})"
            raise InputError(f"{file} looks like {name} output, but {fault}.") from error
        if runs is None:
            continue
        if not any(len(run.trials) for run in runs):
            causes = " ".join(remark for run in runs for remark in run.remarks)
            raise InputError(f"{file} is {name} output without a single trial{f': {causes}' if causes else '.'}")
        return name, runs
    return None


def _without_transcript(record: dict[str, Any]) -> dict[str, Any]:
    """Drop a transcript as soon as its trial is parsed, so that only one at a time is held as objects."""
    if ("task_id" in record and "trial" in record) or ("epoch" in record and "id" in record):
        if "traj" in record and isinstance(record.get("info"), dict):
            record["info"]["policy"] = _tau.policy_title(record["traj"])
        for key in _TRANSCRIPTS:
            if isinstance(record.get(key), list | dict):
                del record[key]
    return record
