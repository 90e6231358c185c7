"""State diagrams as SVG. The states stand in one column, so that a diagram fits a phone."""

from collections.abc import Mapping, Sequence
from html import escape
from itertools import accumulate
from typing import TypeAlias

from uiai_reports.formats.blocks import columns_of, printable

Lines: TypeAlias = Sequence[str]

_LETTER, _LINE, _PAD = 7.9, 17, 8  # pixels, in a monospace font of 13
_LOOP, _LANE = 24, 24
_INK, _FILL = "#1d2329", "#eaf2f9"


def diagram(
    states: Mapping[str, Lines], moves: Mapping[tuple[str, str], Lines], start: str | None
) -> str:
    """Boxes with these lines, and arrows with these labels. `start` must be the first state.

    Neighbours are joined directly, a state loops on its right, and other moves take a lane each
    on the left.
    """
    order = {name: index for index, name in enumerate(states)}
    spans = {move: order[move[1]] - order[move[0]] for move in moves}
    direct = [moves[move] for move in moves if abs(spans[move]) == 1]
    loops = [moves[move] for move in moves if not spans[move]]
    far = [move for move in moves if abs(spans[move]) > 1]

    width = max(_width([*states, *(line for lines in states.values() for line in lines)]), 60)
    width += 2 * _PAD
    height = _LINE * (1 + max(map(len, states.values()))) + 2 * _PAD
    gap = _LINE * max(map(len, direct), default=0) + 28
    lanes = list(accumulate((_width(moves[move]) + _LANE for move in far), initial=0))
    beside = max(width / 2, 20 + max(map(_width, direct), default=0))
    middle = lanes[-1] + beside + 2
    left, right = middle - width / 2, middle + width / 2
    tops = {name: (34 if start else 4) + i * (height + gap) for name, i in order.items()}

    parts = []
    if start:
        parts += [_arrow(f"M{middle} 6V{tops[start]}", middle, tops[start], 90)]
        parts += [_text(["start"], middle + 8, 14, "start")]
    for name, lines in states.items():
        parts += _box(name, lines, left, tops[name], width, height)
    for (source, target), label in moves.items():
        top, span = tops[source], spans[source, target]
        centre = top + height / 2
        if not span:
            curve = f"M{right} {centre - 9}c{_LOOP + 6} -10 {_LOOP + 6} 28 0 18"
            parts += [_arrow(curve, right, centre + 9, 190)]
            parts += [_text(label, right + _LOOP + 4, centre, "start")]
        elif abs(span) == 1:
            x, y = middle + 12 * span, centre + span * height / 2
            side = "start" if span > 0 else "end"
            parts += [_arrow(f"M{x} {y}v{span * gap}", x, y + span * gap, 90 * span)]
            parts += [_text(label, x + 6 * span, y + span * gap / 2, side)]
        else:
            lane = far.index((source, target))
            x = middle - beside - lanes[lane] - 10
            shift = (height - 2 * _PAD) * ((lane + 1) / (len(far) + 1) - 0.5)
            leaves, enters = centre + shift, tops[target] + height / 2 + shift
            towards = (height + gap) / 2 if span > 0 else -(height + gap) / 2
            parts += [_arrow(f"M{left} {leaves}H{x}V{enters}H{left}", left, enters, 0)]
            parts += [_text(label, x - 3, centre + towards, "end")]

    total_width = max(middle + beside, right + _LOOP + 4 + max(map(_width, loops), default=0)) + 4
    size = round(total_width), round(max(tops.values()) + height + 4)
    return (
        '<svg xmlns="http://www.w3.org/2000/svg" role="img" aria-label="a state diagram" '
        f'width="{size[0]}" height="{size[1]}" viewBox="0 0 {size[0]} {size[1]}" '
        f'font-family="monospace" font-size="13" fill="{_INK}" style="background:#fff">'
        f"{''.join(parts)}</svg>"
    )


def _box(name: str, lines: Lines, x: float, y: float, width: float, height: float) -> list[str]:
    middle, first = x + width / 2, y + _PAD + _LINE / 2
    return [
        f'<rect x="{x}" y="{y}" width="{width}" height="{height}" rx="12" fill="{_FILL}" '
        f'stroke="{_INK}"/>',
        f'<g font-weight="bold">{_text([name], middle, first, "middle")}</g>',
        _text(lines, middle, first + _LINE * (len(lines) + 1) / 2, "middle"),
    ]


def _arrow(path: str, x: float, y: float, degrees: int) -> str:
    """The path, with a head at its end."""
    return (
        f'<path d="{path}" fill="none" stroke="{_INK}"/>'
        f'<path d="M0 0l-8 -4v8z" transform="translate({x} {y}) rotate({degrees})"/>'
    )


def _text(lines: Lines, x: float, centre: float, anchor: str) -> str:
    first = centre - _LINE * (len(lines) - 1) / 2 + 4
    return "".join(
        f'<text x="{x}" y="{first + i * _LINE}" text-anchor="{anchor}">'
        f"{escape(printable(line))}</text>"
        for i, line in enumerate(lines)
    )


def _width(lines: Lines) -> int:
    return round(_LETTER * max((columns_of(printable(line)) for line in lines), default=0))
