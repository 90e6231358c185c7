"""Blocks as LaTeX for pdflatex, and statements as TeX. Only amsmath and amssymb are needed."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from math import ceil

from uiai.numbers.real import Real
from uiai_reports.formats.blocks import (
    Block,
    Cell,
    Code,
    Columns,
    Figure,
    Fold,
    Formula,
    Heading,
    Items,
    Link,
    Table,
    Terms,
    Text,
    printable,
)


def _by_character(characters: str, commands: str) -> dict[str, str]:
    return dict(zip(characters, commands.split(), strict=True))


_MATH = {
    **_by_character("αβγεμνπρσ", r"\alpha \beta \gamma \varepsilon \mu \nu \pi \rho \sigma"),
    **_by_character("ΓΔΣ⊥∞≤≥≠≈−", r"\Gamma \Delta \Sigma \bot \infty \le \ge \ne \approx -"),
    **_by_character("·×‖|…→√½²", r"\cdot \times \Vert \vert \dots \to \surd \frac{1}{2} {}^{2}"),
    **_by_character("<>\\{}^~∈", r"< > \backslash \{ \} \wedge \sim \in"),
    **_by_character("âȧ", r"\hat{a} \dot{a}"),
}
_TEXT = {
    **{character: f"\\{character}" for character in "#$%&_"},
    **_by_character("“”‘’—–", "{``} {''} {`} {'} {---} {--}"),
    # These would join their neighbours in a ligature, or be read as an optional argument.
    **{character: f"{{{character}}}" for character in "[]*-'"},
    '"': r"\texttt{\char34}",
    "`": r"\texttt{\char18}",
    "\n": " ",
}
_ACCENTS = _by_character("\u0300\u0301\u0302\u0303\u0307\u0308\u030c\u0327", "` ' ^ ~ . \" v c")
_PHRASES = {
    "Σ_agent": r"\sum\limits_{i:\,\gamma(k_i)=1}",
    "Σ_world": r"\sum\limits_{i:\,\gamma(k_i)=0}",
    "ρ/(1−ρ)": r"\frac{\rho}{1-\rho}",
    "Σ_a": r"\sum\limits_a",
    "Σ_p": r"\sum\limits_p",
    "Σ_σ": r"\sum\limits_\sigma",
    "Σ": r"\sum",
    "E ": r"\mathbb{E}\,",
    " | ": r"\mid",
    " ‖ ": r"\,\Vert\,",
    "<=": r"\le",
    ">=": r"\ge",
    "==": "=",
    "*": r"\cdot",
    "**": r"\wedge",
    "sup": r"\sup",
    "ln": r"\ln",
    "Pr": r"\Pr",
    "KL": r"\mathrm{KL}",
    "TV": r"\mathrm{TV}",
}
_WORD = r"(?!(?:ln|sup|KL|TV|Pr)(?![A-Za-z]))[A-Za-z][A-Za-z]+(?:-[a-z]+)*"
_LONGEST_NUMBER = 60
_LINE, _GAP, _NARROW = 80, 3, 11  # in characters: a line, the space between columns, a column
_PAGE = 40  # lines
_BREAKS = (r"\le", r"\ge", "=", "<", ">", "+")


def typeset(statement: str, notation: Mapping[str, str] | None = None) -> Formula:
    """A statement as the commands print it, in TeX. `notation` has TeX for some of its names."""
    known = {**_PHRASES, **(notation or {})}
    phrases = sorted(known, key=len, reverse=True)
    # A phrase that ends in a letter must not be the start of a longer word.
    whole = (
        re.escape(p) + ("(?![A-Za-z])" if p.isascii() and p[-1].isalpha() else "") for p in phrases
    )
    pattern = (
        r"(?:\*\*|\^) ?(?P<power>[0-9.]+(?![0-9.eE]))"
        r"|(?:\*\*|\^) ?(?P<raised>-?(?:\w*\((?:[^()]|\([^()]*\))*\)|[^\W\d]\w*))"
        rf"|(?P<known>{'|'.join(whole)})(?!(?<=[a-z])_[a-z]{{2}})"
        r"|(?P<name>[a-z]{2,}(?:_[a-z]{2,})+)"
        rf"|(?P<words>{_WORD}(?: {_WORD}(?![A-Za-z_]))*)"
        r"|(?P<scientific>[0-9.]+[eE][-+]?[0-9]+)"
        r"|(?<!_.)_(?P<index>[^\W_])|[0-9.]+|\S"
    )
    parts: list[str] = []
    for token in re.finditer(pattern, statement):
        if token["known"]:
            part = known[token[0]]
        elif token["power"]:
            part = f"{{}}^{{{token['power']}}}"
        elif token["raised"]:
            part = f"{{}}^{{{typeset(token['raised'], notation).tex}}}"
        elif token["scientific"]:
            part = f"({_scientific(token[0].lower())})"
        elif token["index"]:
            part = f"_{{{_symbol(token['index'])}}}"
        elif token["name"] or token["words"]:
            part = _words(token[0], statement[: token.start()], statement[token.end() :])
        else:
            part = _symbol(token[0])
        breaks = bool(parts) and (part in _BREAKS or part.startswith(r"\;"))
        parts.append("\n{}" + part if breaks else part)
    return Formula(" ".join(parts))


def tex(value: Real | Fraction | int, flat: bool = False) -> str:
    """The exact form, or six digits where that is long. `flat` writes a fraction with a slash."""
    number = Real(value)
    return exact_tex(number, flat) or _scientific(number.decimal(6))


def equation(*steps: str, value: Real | Fraction | int) -> Formula:
    """Steps in TeX that are all equal to the value, which ends the line."""
    number = Real(value)
    exact = exact_tex(number)
    line = "\n{}= ".join(dict.fromkeys(filter(None, [*steps, exact])))
    is_plain = 0 < len(exact) <= 12 and not re.search("ln|sqrt", exact)
    return Formula(line if is_plain else f"{line}\n{{}}\\approx {_scientific(number.decimal(6))}")


def exact_tex(number: Real, flat: bool = False) -> str:
    text = number.short(_LONGEST_NUMBER)
    if not text or not re.fullmatch(r"([-+*/() 0-9]|ln|inf|sqrt\([0-9/]+\))+", text):
        return ""
    text = re.sub(r"sqrt\((.*?)\)", r"\\sqrt{\1}", re.sub(r"ln\((\d+)\)", r"ln \1", text))
    text = text if flat else re.sub(r"(\d+)/(\d+)", r"\\frac{\1}{\2}", text)
    text = re.sub(r"\*(?=ln|\\sqrt)", " ", text)
    return text.replace("ln", r"\ln").replace("inf", r"\infty").replace("*", r" \cdot ")


def _scientific(decimal: str) -> str:
    return re.sub(r"e\+?(-?\d+)", r" \\cdot 10^{\1}", decimal)


def _words(text: str, before: str, after: str) -> str:
    """With the spaces that part them from a letter. A sign brings its own."""
    left = r"\;" if re.search(r"[\w),|] $", before) else ""
    right = r"\;" if re.match(r" [\w(⊥]", after) else ""
    return rf"{left}\text{{{text}}}{right}".replace("_", r"\_")


def _symbol(text: str) -> str:
    if text in _MATH:
        return _MATH[text]
    plain = re.fullmatch(r"[A-Za-z0-9.,:;()\[\]+=/!?'-]+", text)
    return text if plain else rf"\text{{[U+{ord(text[0]):04X}]}}"


def latex(blocks: Iterable[Block]) -> str:
    return "\n\n".join(filter(None, map(_block, blocks)))


def _block(block: Block) -> str:
    match block:
        case Heading(text):
            return rf"\paragraph{{{_plain(text)}.}}"
        case Text(text):
            return _plain(text)
        case Formula():
            return _within("center", [_cell(block)])
        case Items(items, numbered):
            lines = (rf"\item {_cell(item)}" for item in items)
            return _within("enumerate" if numbered else "itemize", lines)
        case Table(headings, rows):
            return _table([headings, *rows])
        case Terms(meanings):
            lines = (rf"\item[{{{_cell(term)}}}] {_plain(said)}" for term, said in meanings)
            return _within("description", lines)
        case Fold(blocks=inner):
            return latex(inner)
        case Columns(columns):
            return "\n\n".join(map(latex, columns))
        case Code() | Figure():  # a paper has no use for our commands, and pdflatex none for SVG
            return ""


def _table(rows: Sequence[Sequence[Cell]]) -> str:
    """If it is too wide for a line, its wide columns wrap. If too long for a page, it is split."""
    widths = [max(map(_width, column)) for column in zip(*rows, strict=True)]
    wide = sum(width for width in widths if width > _NARROW)
    room = _LINE - _GAP * len(widths) - (sum(widths) - wide)
    scale = max(room, _LINE / 3) / max(wide, 1)
    kinds = [
        rf"p{{{width * scale / _LINE:.2f}\linewidth}}" if width > _NARROW and scale < 1 else "l"
        for width in widths
    ]

    def line(row: Sequence[Cell]) -> str:
        pairs = zip(kinds, map(_cell, row), strict=True)
        cells = (cell if kind == "l" else rf"\raggedright {cell}" for kind, cell in pairs)
        return " & ".join(cells) + r" \tabularnewline"

    head, *body = map(line, rows)
    stretch = 2 if any(isinstance(cell, Formula) for row in rows for cell in row) else 1
    length = max(_PAGE // max(stretch, ceil(1 / scale)), 1)
    style = rf"\footnotesize\renewcommand{{\arraystretch}}{{{stretch}}}"
    parts = (body[start : start + length] for start in range(0, len(body) or 1, length))
    tables = (
        _within("tabular", [head, r"\hline", *part], f"{{{''.join(kinds)}}}") for part in parts
    )
    return "\n\n".join(_within("center", [style, table]) for table in tables)


def narrow_tables(table: Table, repeated: int) -> Iterator[Table]:
    """A wide table as several that each fit a line, and that all repeat its first columns."""
    rows: list[Sequence[Cell]] = [table.headings, *table.rows]
    widths = [max(map(_width, column)) + _GAP for column in zip(*rows, strict=True)]
    groups = [list(range(repeated + 1))]
    for column in range(repeated + 1, len(widths)):
        if sum(widths[i] for i in groups[-1]) + widths[column] > _LINE:
            groups.append(list(range(repeated)))
        groups[-1].append(column)
    for group in groups:
        yield Table(
            [table.headings[i] for i in group], [[row[i] for i in group] for row in table.rows]
        )


def _width(cell: Cell) -> int:
    """In characters, roughly. A fraction is as wide as its denominator."""
    if isinstance(cell, Formula):
        return len(re.sub(r"\\frac\{\d+\}|\\cdo|[\\{}]", "", cell.tex))
    return len(cell if isinstance(cell, str) else cell.text)


def _within(environment: str, lines: Iterable[str], argument: str = "") -> str:
    return "\n".join([rf"\begin{{{environment}}}{argument}", *lines, rf"\end{{{environment}}}"])


def _cell(cell: Cell) -> str:
    match cell:
        case Formula(tex):
            return rf"$\displaystyle {tex}$"
        case Link(text) | str(text):
            return _plain(text)


def _plain(text: str) -> str:
    return "".join(map(_character, printable(text)))


def _character(character: str) -> str:
    if character in _MATH:
        return rf"\ensuremath{{{_MATH[character]}}}"
    if character.isascii() or character in _TEXT:
        return _TEXT.get(character, character)
    letter, *marks = list(unicodedata.normalize("NFD", character))
    if letter.isascii() and letter.isalpha() and len(marks) == 1 and marks[0] in _ACCENTS:
        return f"\\{_ACCENTS[marks[0]]}{{{letter}}}"
    return f"{{[}}U+{ord(character):04X}{{]}}"  # pdflatex has no glyph for it
