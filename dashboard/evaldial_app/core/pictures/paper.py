"""A picture laid out for print: one column wide, on white, with the dial's marks, and legible without its colours."""

import copy
import html
import math
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, TypeAlias

from evaldial_app.core import escape, style
from evaldial_app.core.pictures import Picture

_Json: TypeAlias = dict[str, Any]

PNG_SCALE = 4
_WIDTH, _CHART_HEIGHT, _LINE, _LEGEND_ROW = 336, 250, 14, 19  # 3.5 inches, in which the font has 8 points.
_FONT = {"family": "Helvetica, Arial, Liberation Sans, sans-serif", "size": 11, "color": "black"}
_LETTER, _SWATCH, _CAPTION_LETTERS, _NAME_LETTERS = 6.2, 48, 58, 44
_DASHES = ("solid", "6px,3px", "1.5px,2.5px", "9px,2.5px,1.5px,2.5px", "3px,5px")
_SYMBOLS = ("circle", "square", "triangle-up", "diamond", "x", "triangle-down", "cross", "star")
_OF_THUMBS = (("circle", "solid"), ("triangle-up", "3px,2px"))


def for_print(picture: Picture) -> _Json:
    """Plotly's JSON, with the size in its layout."""
    traces, layout = copy.deepcopy(picture.figure["data"]), copy.deepcopy(picture.figure["layout"])
    has_legend = layout["showlegend"] or bool(picture.keys)
    layout.pop("legend2", None)
    for mark in (*traces, *layout.get("shapes", ())):
        mark.pop("legend", None)
        if mark.get("marker", {}).get("symbol", "").endswith("-open"):
            mark["marker"] |= {"size": 0.8 * mark["marker"]["size"], "color": "black", "line": {"width": 1}}
    _tell_apart([trace for trace in traces if "name" in trace and "lines" in trace.get("mode", "")])
    for trace in traces:
        is_listed = "name" in trace and (has_legend or trace.get("fill") == "toself")
        trace["showlegend"] = is_listed and trace.get("showlegend", True)
        if is_listed:
            trace["name"] = escape.plotly(style.clipped(html.unescape(trace["name"]), _NAME_LETTERS))
    traces += _listed_once([*_points(picture, layout, traces), *_band_keys(picture)])
    layout["shapes"] = [*layout.get("shapes", ()), *(shape for mark in picture.marks for shape in _band(mark, layout))]
    for axis in (layout[name] for name in layout if name[1:5] == "axis"):
        axis |= {"showline": True, "linecolor": "black", "gridcolor": "#E6E6E6"}
        axis |= {"side": "bottom"} if axis.get("side") == "top" else {}  # The caption is there.
        axis |= {} if axis.keys() & {"tickvals", "dtick", "nticks", "domain"} else {"nticks": 7}
        axis["title"] = axis.get("title", {}) | {"font": _FONT, "standoff": 6}
    for note in layout.get("annotations", ()):
        note["font"] = {"size": 10}
    names = [html.unescape(trace["name"]) for trace in (*traces, *layout["shapes"]) if trace.get("showlegend")]
    return {"data": traces, "layout": layout | _frame(picture, names, layout)}


def _frame(picture: Picture, names: Sequence[str], layout: _Json) -> _Json:
    """The caption above and the legend below, with the height that they need."""
    lines, margin = textwrap.wrap(picture.caption, _CAPTION_LETTERS), layout["margin"]
    across = layout.get("xaxis", {})
    ticks = across.get("ticktext") or across.get("labelalias", {}).values()
    slanted = 5 * max(max((len(html.unescape(tick)) for tick in ticks), default=0) - 8, 0)
    widest = max((_SWATCH + _LETTER * len(name) for name in names), default=1)
    rows = math.ceil(len(names) / max((_WIDTH - 8) // widest, 1))
    title = {"text": "<br>".join(map(escape.plotly, lines)), "font": _FONT, "pad": {"t": _LINE, "l": 6}}
    legend = {"orientation": "h", "x": 0, "y": 0, "yanchor": "bottom", "itemwidth": 32, "maxheight": 10_000}
    in_container = {"xref": "container", "yref": "container"}
    return {
        "width": _WIDTH,
        "height": (picture.height or _CHART_HEIGHT) + _LINE * len(lines) + _LEGEND_ROW * rows + slanted + 16,
        "paper_bgcolor": "white",
        "plot_bgcolor": "white",
        "font": _FONT,
        "margin": {**margin, "t": margin["t"] + _LINE * len(lines) + 8},
        "title": title | in_container | {"x": 0, "y": 1, "xanchor": "left", "yanchor": "top"},
        "showlegend": bool(names),
        "legend": legend | in_container | {"traceorder": "normal"},
    }


def _tell_apart(lines: list[_Json]) -> None:
    """Give each name a dash and a symbol, the focus first. Dashes that already mean something else are kept."""
    in_order = sorted(lines, key=lambda trace: -trace["line"].get("width", 2))
    names = list(dict.fromkeys(trace["name"] for trace in in_order))
    keeps_dashes = len({(trace["name"], trace["line"].get("dash")) for trace in lines}) > len(names)
    for trace in lines:
        place, line = names.index(trace["name"]), trace["line"]
        line["width"] = 1.8 if line.get("width", 2) > 2 else 1.2
        line["dash"] = line.get("dash") if keeps_dashes else _DASHES[place % len(_DASHES)]
        marker = trace.setdefault("marker", {})
        marker["symbol"] = _SYMBOLS[place % len(_SYMBOLS)]
        if "markers" in trace["mode"]:
            marker["size"] = marker["size"] if isinstance(marker.get("size"), dict) else 5
        elif len(names) > len(_DASHES):
            trace["mode"], trace["marker"] = "lines+markers", marker | {"size": 5, "maxdisplayed": 6}


def _points(picture: Picture, layout: _Json, traces: Sequence[_Json]) -> Iterator[_Json]:
    """A ring on a line. A point that has no line to tell whose it is has a symbol and a name of its own."""
    drawn = {trace.get("name") for trace in traces}
    unseen = {key["colour"]: key["name"] for key in picture.keys if escape.plotly(key["name"]) not in drawn}
    on_lines = {trace.get("line", {}).get("color") for trace in traces}
    for mark in picture.marks:
        if mark.get("x") is None or mark.get("y") is None:
            continue
        marker = {"size": 9 if mark["large"] else 7, "color": "white", "line": {"color": "black", "width": 1.5}}
        name, marker["symbol"] = mark["label"], _OF_THUMBS[mark["thumb"]][0]
        if mark["colour"] in unseen.keys() - on_lines:
            place = list(unseen).index(mark["colour"])
            name = f"{unseen[mark['colour']]}, {name.lower()}"
            marker |= {"color": mark["colour"], "symbol": _SYMBOLS[-1 - place % len(_SYMBOLS)], "line": {"width": 0.5}}
        x, y = (10 ** mark[axis] if layout[f"{axis}axis"].get("type") == "log" else mark[axis] for axis in "xy")
        yield {
            "x": [x],
            "y": [y],
            "mode": "markers",
            "marker": marker,
            "name": escape.plotly(name),
            "cliponaxis": False,
        }


def _band(mark: Mapping[str, Any], layout: _Json) -> Iterator[_Json]:
    """The shade of a band, and a line at each end that is within its axis."""
    if "axis" not in mark:
        return
    along, across = ("x", "y") if mark["axis"] == "x" else ("y", "x")
    low, high = layout[f"{along}axis"]["range"]
    ends = [usual if end is None else end for end, usual in ((mark["start"], low), (mark["end"], high))]

    def shape(start: float, end: float, **look: Any) -> _Json:
        return {f"{along}0": start, f"{along}1": end, f"{across}0": 0, f"{across}1": 1, f"{across}ref": "paper", **look}

    within = (min(max(end, low), high) for end in ends)
    yield shape(*within, type="rect", fillcolor="rgba(0, 0, 0, 0.07)", line={"width": 0}, layer="below")
    for end in (mark["start"], mark["end"]):
        if end is not None and low <= end <= high:
            yield shape(end, end, type="line", line=_edge(mark))


def _band_keys(picture: Picture) -> Iterator[_Json]:
    for mark in (mark for mark in picture.marks if "axis" in mark):
        marker = {"symbol": "line-ns" if mark["axis"] == "x" else "line-ew", "size": 10, "line": _edge(mark)}
        yield {"x": [None], "y": [None], "mode": "markers", "marker": marker, "name": escape.plotly(mark["label"])}


def _edge(mark: Mapping[str, Any]) -> _Json:
    return {"color": "black", "width": 1.2, "dash": _OF_THUMBS[mark["thumb"]][1]}


def _listed_once(traces: Sequence[_Json]) -> list[_Json]:
    names = [trace["name"] for trace in traces]
    return [trace | {"showlegend": names.index(trace["name"]) == place} for place, trace in enumerate(traces)]
