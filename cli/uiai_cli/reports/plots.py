"""Line plots as SVG. They are pictures of certified values, and decide nothing."""

from collections.abc import Sequence
from io import StringIO
from math import inf, nan
from typing import NamedTuple

from matplotlib import rc_context
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from uiai_cli.terminal import printable

BLUE, RED, GREY = "#1f6fb2", "#c4402f", "#66707a"

_TALLEST = 1e300  # Matplotlib's own arithmetic overflows soon after
_STYLE = {
    "svg.fonttype": "none",
    "svg.hashsalt": "uiai",  # the same plot is then the same file
    "text.parse_math": False,
    "font.size": 11,
    "axes.spines.top": False,
    "axes.spines.right": False,
}


class Line(NamedTuple):
    label: str
    xs: Sequence[float]
    ys: Sequence[float]
    colour: str = BLUE
    dashed: bool = False


def height(value: str) -> float:
    """A decimal as a float that is infinite only if the decimal is."""
    return float(value) if "inf" in value else max(-2 * _TALLEST, min(float(value), 2 * _TALLEST))


def plot(lines: Sequence[Line], x_label: str, y_label: str, log_x: bool = False) -> str:
    with rc_context(_STYLE):  # type: ignore[arg-type]
        figure = Figure(figsize=(6.4, 3.4 + 0.22 * len(lines)), layout="constrained")
        axes = figure.subplots()
        for label, xs, ys, colour, dashed in lines:
            notes = (
                f" ({'infinite' if abs(y) == inf else 'off the scale'} at {x:g})"
                for x, y in zip(xs, ys, strict=True)
                if abs(y) > _TALLEST
            )
            note, shown = next(notes, ""), [y if abs(y) <= _TALLEST else nan for y in ys]
            marker = "o" if len(xs) <= 24 and not dashed else ""
            style = f"{marker}{'--' if dashed else '-'}"
            axes.plot(
                xs, shown, style, color=colour, markersize=4, label=printable(label)[:64] + note
            )
        axes.set(xlabel=x_label, ylabel=y_label)
        if log_x:
            axes.set_xscale("log")
            axes.xaxis.set_major_formatter("{x:g}")
        else:
            axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        axes.set_ylim(bottom=min(0, axes.get_ylim()[0]))
        axes.grid(axis="y", color="#e4e8ec")
        figure.legend(loc="outside lower left", frameon=False)
        svg = StringIO()
        unsigned = dict.fromkeys(["Date", "Creator", "Format", "Type"])
        figure.savefig(svg, format="svg", metadata=unsigned)
    return svg.getvalue()[svg.getvalue().index("<svg") :]
