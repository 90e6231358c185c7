"""Line plots as SVG. They are pictures of certified values, and decide nothing."""

from collections.abc import Sequence
from io import StringIO
from math import inf, isinf, nan
from typing import NamedTuple
from warnings import catch_warnings

import numpy as np
from matplotlib import rc_context
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator

from uiai_reports.formats.blocks import printable

COLOURS = "#1f6fb2", "#c4402f", "#1c7d38", "#c98a00", "#7b4fa8", "#189c9c", "#8c564b", "#66707a"
BLUE, RED, GREEN, *_, GREY = COLOURS

_TALLEST = 1e300  # Matplotlib's own arithmetic overflows soon after
_STYLE = {
    "svg.fonttype": "none",
    "svg.hashsalt": "uiai",  # the same plot is then the same file
    "text.parse_math": False,
    "text.usetex": False,
    "font.size": 11,
    "axes.axisbelow": True,
    "axes.spines.top": False,
    "axes.spines.right": False,
}


class Line(NamedTuple):
    label: str
    xs: Sequence[float] | Sequence[str]
    """Names stand side by side, and no line joins their points."""
    ys: Sequence[float]
    colour: str = BLUE
    dashed: bool = False
    margins: Sequence[float] = ()
    """For estimates: how far a band reaches to either side of each point."""
    bars: bool = False


def height(value: str | None) -> float:
    """A decimal as a float that is infinite only if the decimal is. No decimal leaves a gap."""
    if value is None or "[" in value:
        return nan
    return float(value) if "inf" in value else max(-2 * _TALLEST, min(float(value), 2 * _TALLEST))


def plot(
    lines: Sequence[Line], x_label: str, y_label: str, log_x: bool = False, log_y: bool = False
) -> str:
    # The browser draws the text, so a glyph that Matplotlib's font lacks is no cause for a warning.
    with rc_context(_STYLE), catch_warnings(action="ignore"):  # type: ignore[arg-type]
        labels = list(map(_label, lines))
        figure = Figure(figsize=(5.2, 3 + 0.24 * sum(map(bool, labels))), layout="constrained")
        axes = figure.subplots()
        names = list(dict.fromkeys(x for line in lines for x in line.xs if isinstance(x, str)))
        legend = []
        for (_, xs, ys, colour, dashed, margins, bars), label in zip(lines, labels, strict=True):
            places = [names.index(x) if isinstance(x, str) else x for x in xs]
            shown = [y if abs(y) <= _TALLEST else nan for y in ys]
            if bars:
                axes.bar(places, shown, color=colour)
                continue
            if dashed:
                style = "_" if names or len(xs) == 1 else "--"
            else:
                style = "o" if names else "o-" if len(xs) <= 24 else "-"
            (drawn,) = axes.plot(places, shown, style, color=colour, markersize=14 if dashed else 4)
            if margins:
                below, above = np.subtract(shown, margins), np.add(shown, margins)
                axes.fill_between(places, below, above, color=colour, alpha=0.2, linewidth=0)
            if label:
                legend.append((drawn, label))
        axes.set(xlabel=_short(x_label), ylabel=_short(y_label))
        if names:
            slant, side = (30, "right") if len("".join(names)) > 36 else (0, "center")
            ticks = [_short(name, 20) for name in names]
            axes.set_xticks(range(len(names)), ticks, rotation=slant, ha=side)
            axes.set_xlim(-0.5, len(names) - 0.5)
        elif log_x:
            axes.set_xscale("log")
            axes.xaxis.set_major_locator(LogLocator(subs=(1, 3)))
            axes.xaxis.set_major_formatter("{x:g}")
            axes.xaxis.set_minor_formatter("")
        elif all(float(x).is_integer() for line in lines for x in line.xs):
            axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        if log_y:
            axes.set_yscale("log", nonpositive="mask")
            axes.yaxis.set_major_formatter("{x:g}")
            axes.yaxis.set_minor_formatter("")
        else:
            axes.set_ylim(bottom=min(0, axes.get_ylim()[0]))
        axes.grid(axis="y", color="#e4e8ec")
        if legend:
            figure.legend(*zip(*legend, strict=True), loc="outside lower left", frameon=False)
        svg = StringIO()
        unsigned = dict.fromkeys(["Date", "Creator", "Format", "Type"])
        figure.savefig(svg, format="svg", metadata=unsigned)
    return svg.getvalue()[svg.getvalue().index("<svg") :]


def _label(line: Line) -> str:
    """With the first points that are too high to draw."""
    if line.dashed and all(y == inf for y in line.ys):
        return f"{_short(line.label)} (infinite)"
    high = {x: y for x, y in zip(line.xs, line.ys, strict=True) if abs(y) > _TALLEST}
    if not high:
        return _short(line.label)
    places = [_short(x, 20) if isinstance(x, str) else f"{x:g}" for x in high]
    if len(places) > 2:
        places[1:] = [f"{len(places) - 1} more"]
    how = "infinite" if all(map(isinf, high.values())) else "off the scale"
    return f"{_short(line.label)} ({how} at {' and '.join(places)})".strip()


def _short(text: str, length: int = 52) -> str:
    text = printable(text).replace("\n", " ")
    return text if len(text) <= length else f"{text[: length - 1]}…"
