"""The charts of the consistency view."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from evaldial.phrases import quoted
from evaldial_app.core import escape, style
from evaldial_app.core.formats import brief
from evaldial_app.views.consistency.agents import MOST_K
from evaldial_app.views.consistency.planner import PLANNED_TRIALS
from evaldial_app.views.consistency.scenarios import Grid
from evaldial_app.views.consistency.study import ScoredAgent
from evaldial_app.views.consistency.terms import terms_for

_CELLS = 44
"""Beyond 2,000 distinct points, scenarios are pooled in a grid of this many cells a side."""


def spread(agent: ScoredAgent, top: float) -> go.Figure:
    """Each scenario's mean against its deviation. Scenarios that share a place share a larger marker."""
    trials = agent.result.trials
    points = pd.DataFrame({"name": trials.scenarios, "x": trials.means, "y": trials.deviations}).dropna()
    places = [points["x"].round(9), points["y"].round(9)]
    if points.groupby(places).ngroups > 2000:
        places = [pd.cut(points[axis], _CELLS, labels=False) for axis in "xy"]
    groups = points.sort_values("name").groupby(places)
    markers = groups.agg(x=("x", "mean"), y=("y", "mean"), count=("name", "size"), name=("name", "first"))
    counts = markers["count"].to_numpy()
    names = [
        style.clipped(name) + (f" and {count - 1:,} more" if count > 1 else "")
        for name, count in zip(markers["name"], counts, strict=True)
    ]
    smallest = 9 if len(markers) < 200 else 4
    trace = go.Scatter(
        x=markers["x"].to_numpy(),
        y=markers["y"].to_numpy(),
        text=list(map(escape.plotly, names)),
        mode="markers",
        marker={
            "size": smallest * (1 + 2 * np.sqrt((counts - 1) / max(counts.max(initial=1) - 1, 8))),
            "color": style.colour(agent.place),
            "opacity": 0.8,
            "line": {"width": 0},
        },
        cliponaxis=False,
        hovertemplate="%{text}<br>" + _centre(agent) + " %{x:.3f}<br>Deviation %{y:.3f}<extra></extra>",
        customdata=list(zip(map(escape.plotly, markers["name"]), counts.tolist(), strict=True)),
        meta=style.data({"agent": agent.name}, **{_centre(agent).lower(): "x"}, deviation="y", scenarios=1, first=0),
    )
    return style.figure(
        [trace],
        xaxis=style.axis(
            f"Scenario's {_centre(agent).lower()}"
            + f" {escape.plotly(quoted(style.clipped(agent.metric)))}" * (not agent.has_labels)
            + ". A larger dot is more." * bool(counts.max(initial=1) > 1)
        ),
        yaxis=style.axis("Deviation between its trials", range=[-top / 14, top * 1.05]),
    )


def forest(
    intervals: Mapping[ScoredAgent, tuple[float, float, float]],
    focus: ScoredAgent,
    figure: str,
    bands: Mapping[str, float],
) -> go.Figure:
    """Each agent's value of a `figure` and the ends of its interval, over the `bands`."""
    traces, notes, roomy = [], [], len(intervals) <= 8
    for row, (agent, (value, low, high)) in enumerate(intervals.items()):
        colour, name = style.colour(agent.place), escape.plotly(agent.name)
        line = style.line(agent.place, focus=agent is focus) | {"dash": "solid"}
        traces.append(go.Scatter(x=[low, high], y=[row, row], mode="lines", line=line, hoverinfo="skip"))
        marker = {"color": colour, "size": 12 if agent is focus else 8}
        hover = figure + " %{x:.3f}" + ("" if math.isnan(low) else f" ({low:.3f} to {high:.3f})")
        dot = go.Scatter(x=[value], y=[row], name=name, marker=marker, cliponaxis=False, hovertemplate=hover)
        columns = style.data({"agent": agent.name, "figure": figure}, value="x", low=0, high=1)
        traces.append(dot.update(customdata=[[low, high]], meta=columns))
        if roomy:
            label = escape.plotly(style.clipped(agent.name, 40)) + (f": no {figure}" if math.isnan(value) else "")
            notes.append({"x": 0, "y": row, "text": label, "xanchor": "left", "yanchor": "bottom", "yshift": 4})
    spans = list(zip(bands, pairwise([*bands.values(), 1]), strict=True))
    shapes = [
        {"type": "rect", "x0": start, "x1": end, "y0": 0, "y1": 1, "yref": "paper", "layer": "below"}
        | {"fillcolor": style.faint(style.NEUTRAL, 0.05 * place), "line": {"width": 0}}
        for place, (_, (start, end)) in enumerate(spans)
    ]
    notes += [
        {"x": (start + end) / 2, "y": 1, "yref": "paper", "yanchor": "bottom", "text": name, "font": {"size": 11}}
        | ({"x": start, "xanchor": "left"} if name == "excellent" else {})  # It is wider than its band.
        for name, (start, end) in spans
    ]
    rows = {"tickvals": list(range(len(intervals))), "tickfont": {"size": 10}, "showticklabels": not roomy}
    names = [escape.plotly(style.clipped(agent.name, 18)) for agent in intervals]
    return style.figure(
        traces,
        xaxis=style.axis(
            f"{figure}, with its 95% interval",
            range=[min(0, *(value for value, _, _ in intervals.values())), 1],
            tickvals=[*bands.values(), 1],
            showgrid=False,
        ),
        yaxis=style.axis("", range=[len(intervals) - 0.5, -0.7], showgrid=False, ticktext=names, **rows),
        shapes=shapes,
        annotations=[note | {"showarrow": False} for note in notes],
        margin={"l": 8, "r": 28, "t": 20, "b": 8},
    )


def heatmap(grid: Grid, scenarios: Sequence[str], top: float, focus: ScoredAgent) -> go.Figure:
    """Scenarios against agents, coloured by deviation, with a dot on each flaky cell. A click gives its row."""
    deviations, means, flaky = (
        frame.loc[list(scenarios)].to_numpy() for frame in (grid.deviations, grid.means, grid.flaky)
    )
    agents = [escape.plotly(style.clipped(name, 24)) for name in grid.flaky.columns]
    names = [escape.plotly(style.clipped(name)) for name in scenarios]
    write = terms_for([focus])["majority" if focus.has_labels else "scenario_mean"].format
    cells = go.Heatmap(
        z=deviations,
        zmin=0,
        zmax=top,
        colorscale=[style.faint(style.NEUTRAL, 0.12), style.ALARM],
        colorbar={"title": {"text": "Deviation. A dot is flaky.", "side": "right"}, "thickness": 10, "len": 180}
        | {"lenmode": "pixels", "y": 1, "yanchor": "top", "outlinewidth": 0},
        xgap=2,
        ygap=2,
        hoverinfo="skip",
    )
    # Streamlit hears of clicks on markers, but not on a heatmap's cells.
    rows, columns = np.nonzero(~np.isnan(means))
    dots = go.Scatter(
        x=columns,
        y=rows,
        mode="markers",
        marker={"size": 6, "color": "white", "opacity": flaky[rows, columns].astype(float), "line": {"width": 1}},
        unselected={"marker": {"opacity": None}},
        text=[
            f"{names[row]}<br>{agents[column]}<br>{_centre(focus)} {write(means[row, column])}, "
            + ("one trial" if np.isnan(deviations[row, column]) else f"deviation {deviations[row, column]:.3f}")
            for row, column in zip(rows, columns, strict=True)
        ],
        hovertemplate="%{text}<extra></extra>",
        customdata=[
            [escape.plotly(scenarios[row]), escape.plotly(grid.flaky.columns[column])]
            + [own[row, column] for own in (means, deviations, flaky)]
            for row, column in zip(rows.tolist(), columns.tolist(), strict=True)
        ],
        meta=style.data({}, scenario=0, agent=1, **{_centre(focus).lower(): 2}, deviation=3, flaky=4),
    )
    across = {"tickvals": list(range(len(agents))), "ticktext": agents, "range": [-0.5, len(agents) - 0.5]}
    down = {"tickvals": list(range(len(names))), "ticktext": names, "range": [len(names) - 0.5, -0.5]}
    return style.figure(
        [cells, dots],
        xaxis=style.axis("", side="top", showgrid=False, **across),
        yaxis=style.axis("", showgrid=False, **down),
        hoverdistance=-1,
    )


def pass_rates(agents: Sequence[ScoredAgent], focus: ScoredAgent) -> go.Figure:
    traces = []
    for agent in agents:
        passes = agent.result.passes
        for label, rates, dash in (("pass^", passes.pass_hat_k, "solid"), ("pass@", passes.pass_at_k, "dot")):
            trace = go.Scatter(
                x=np.arange(len(rates[:MOST_K])) + 1,
                y=rates[:MOST_K],
                name=escape.plotly(style.clipped(agent.name, 40)),
                mode="lines+markers",
                showlegend=dash == "solid",
                line=style.line(agent.place, focus=agent is focus) | {"dash": dash},
                cliponaxis=False,
                hovertemplate=label + "%{x} %{y:.1%}",
                meta=style.data({"agent": agent.name, "figure": f"{label}k"}, k="x", rate="y"),
            )
            traces.append(trace)
    most = max(len(trace.x) for trace in traces)
    return style.figure(
        traces,
        showlegend=True,
        legend=style.KEY,
        xaxis=style.axis("k, the number of trials", dtick=max(1, most // 10)),
        yaxis=style.axis("All pass (solid), any passes (dotted)", range=[0, 1.02], tickformat=".0%"),
    )


def plan(agent: ScoredAgent, wanted: float) -> go.Figure:
    """The standard error against trials, for today's number of scenarios and for fewer and more."""
    today, trials = agent.result.n_scenarios, list(range(1, PLANNED_TRIALS[-1] + 1))
    traces = [
        go.Scatter(
            x=trials,
            y=[agent.result.plan.standard_error(scenarios, k) for k in trials],
            name=f"{scenarios:,} scenarios{' (today)' * (scenarios == today)}",
            mode="lines",
            line={"color": style.colour(agent.place), "width": 2.75} if scenarios == today else other,
            hovertemplate="%{x} trials: %{y:.4f}",
            meta=style.data({"agent": agent.name, "scenarios": scenarios}, trials="x", standard_error="y"),
        )
        for scenarios, dash in zip((today // 2, today, 2 * today, 4 * today), ("dot", "", "dash", "solid"), strict=True)
        for other in [{"color": style.NEUTRAL, "width": 1.4, "dash": dash}]
    ]
    return style.figure(
        traces,
        showlegend=True,
        legend=style.KEY,
        xaxis=style.axis("Trials of each scenario", tickvals=PLANNED_TRIALS),
        yaxis=style.axis("Standard error of the mean", rangemode="tozero"),
        shapes=[style.guide((1, PLANNED_TRIALS[-1]), (wanted, wanted), f"Wanted: {brief(wanted)}")],
    )


def _centre(agent: ScoredAgent) -> str:
    return "Majority" if agent.has_labels else "Mean"
