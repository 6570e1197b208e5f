"""The chart of pass/fail scores: how many scenarios pass always, sometimes and never.

A deviation follows from the share of passes, so a chart of one against the other would have only a few points.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go
from numpy.typing import NDArray

from evaldial_app.core import style
from evaldial_app.core.dial.board import Band
from evaldial_app.core.formats import percent
from evaldial_app.views.consistency.study import ScoredAgent

_MOST_STEPS = 20
_OFF_THE_AXIS = -1.0


def chart(agent: ScoredAgent) -> go.Figure:
    bars, steps = _bars(agent)
    counts, is_exact = np.bincount(bars, minlength=steps + 1), bool((agent.result.trials.counts == steps).all())
    places = np.arange(steps + 1)
    names = [f"{place} of {steps}" if is_exact else percent(place / steps, 0) for place in places.tolist()]
    names[1:-1] = ["about " * (not is_exact) + name for name in names[1:-1]]
    kinds = {
        "Never": (places == 0, style.NEUTRAL),
        "Sometimes": ((places > 0) & (places < steps), style.ALARM),
        "Always": (places == steps, style.faint(style.NEUTRAL, 0.55)),
    }
    traces = [
        go.Bar(
            x=places[own] / steps,
            y=counts[own],
            width=0.85 / steps,
            name=f"{kind}: {counts[own].sum():,}",
            text=[f"{count:,}" if count else "" for count in counts[own].tolist()],
            textposition="outside",
            cliponaxis=False,
            marker={"color": colour},
            customdata=np.array(names)[own],
            hovertemplate="%{y:,} pass %{customdata}<extra></extra>",
            meta=style.data({"agent": agent.name}, share_passed="x", scenarios="y"),
        )
        for kind, (own, colour) in kinds.items()
        if own.any()
    ]
    ticks = {"tickvals": places / steps, "ticktext": list(map(str, places))} if is_exact else {"tickformat": ".0%"}
    title = f"Trials passed, out of {steps}" if is_exact else "Share of a scenario's trials that pass"
    return style.figure(
        traces,
        showlegend=True,
        legend=style.KEY,
        barmode="overlay",
        xaxis=style.axis(title, range=[-0.6 / steps, 1 + 0.6 / steps], showgrid=False, **ticks),
        yaxis=style.rows_axis(counts, 6, range=[0, 1.12 * counts.max()])
        | {"title": {"text": "Scenarios", "standoff": 8}},
    )


def flaky_band(agent: ScoredAgent, thresholds: Sequence[float]) -> Band:
    """At each threshold, the span of the bars that have a flaky scenario."""
    (bars, steps), trials, ends = _bars(agent), agent.result.trials, []
    for threshold in thresholds:
        flaky = bars[trials.deviations > trials.slack + threshold]
        ends.append(((flaky.min() - 0.5) / steps, (flaky.max() + 0.5) / steps) if len(flaky) else (_OFF_THE_AXIS,) * 2)
    return Band("x", [start for start, _ in ends], [end for _, end in ends])


def _bars(agent: ScoredAgent) -> tuple[NDArray[np.int64], int]:
    """Each scenario's bar, and the number of the last. The two at the ends hold only those that never vary."""
    trials = agent.result.trials
    is_even = trials.counts.min() == trials.counts.max()
    steps = min(int(trials.counts.max()), _MOST_STEPS) if is_even else _MOST_STEPS
    inner = np.clip(np.rint(trials.means * steps), 1, steps - 1)
    return np.select([trials.means == 0, trials.means == 1], [0, steps], inner).astype(np.int64), steps
