"""Blocks as HTML that needs no script and no other file."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from html import escape, unescape
from importlib.resources import files
from xml.etree.ElementTree import tostring

from latex2mathml.converter import convert_to_element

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

_PAGE = """<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{title}</title>
</head>
<body class="uiai-page">
{body}
</body>
</html>
"""
_SHORT = 32  # characters of a cell that is kept on one line


def page(blocks: Sequence[Block]) -> str:
    """A whole page, whose title is its first heading."""
    title = next(block.text for block in blocks if isinstance(block, Heading))
    return _PAGE.format(title=_plain(title), body=fragment(blocks))


def fragment(blocks: Iterable[Block]) -> str:
    """HTML for a notebook. The two `ignore` classes keep its MathJax off users' dollar signs."""
    style = files("uiai_reports.formats").joinpath("style.css").read_text()
    return (
        f'<div class="uiai tex2jax_ignore mathjax_ignore">\n<style>\n{style}</style>\n'
        f"{_blocks(blocks)}\n</div>"
    )


def _blocks(blocks: Iterable[Block]) -> str:
    return "\n".join(map(_block, blocks))


def _block(block: Block) -> str:
    match block:
        case Heading(text, level, anchor):
            return f"<h{level}{_id(anchor)}>{_plain(text)}</h{level}>"
        case Text(text):
            return f"<p>{_plain(text)}</p>"
        case Formula():
            return f'<div class="formula">{_cell(block)}</div>'
        case Items(items, numbered):
            tag = "ol" if numbered else "ul"
            return f"<{tag}>{''.join(f'<li>{_cell(item)}</li>' for item in items)}</{tag}>"
        case Table(headings, rows):
            head = "".join(f"<th>{_plain(heading)}</th>" for heading in headings)
            body = "\n".join(f"<tr>{''.join(map(_table_cell, row))}</tr>" for row in rows)
            size = "wide" if len(headings) > 8 else "slim" if len(headings) < 4 else "plain"
            table = f'<table class="{size}"><tr>{head}</tr>\n{body}</table>'
            return f'<div class="scroll">{table}</div>'
        case Terms(meanings):
            pairs = (f"<dt>{_cell(term)}</dt><dd>{_plain(said)}</dd>\n" for term, said in meanings)
            return f"<dl>{''.join(pairs)}</dl>"
        case Code(text):
            return f"<pre><code>{_plain(text.rstrip())}</code></pre>"
        case Figure(_, svg, caption):
            return f"<figure>{svg}<figcaption>{_plain(caption)}</figcaption></figure>"
        case Fold(summary, blocks, anchor):
            # A browser opens a fold when a link leads into it, so the anchor stands inside.
            inside = f"<div{_id(anchor)}>{_blocks(blocks)}</div>"
            return f"<details><summary>{_plain(summary)}</summary>\n{inside}</details>"
        case Columns(columns):
            inside = "\n".join(f"<div>{_blocks(column)}</div>" for column in columns)
            return f'<div class="columns">{inside}</div>'


def _id(anchor: str) -> str:
    return f' id="{escape(anchor)}"' if anchor else ""


def _table_cell(cell: Cell) -> str:
    """The style sheet colours a cell by its first word."""
    text = cell if isinstance(cell, str) else cell[0]
    size = "short" if len(text) <= _SHORT else "long"
    if re.fullmatch(r"[-+.e0-9]{20,}", text):
        size += " digits"
    first = text.partition(" ")[0].rstrip(":,")
    says = f' data-says="{_plain(first)}"' if first[:1].isalpha() else ""
    return f'<td class="{size}"{says}>{_cell(cell)}</td>'


def _cell(cell: Cell) -> str:
    match cell:
        case Link(text, anchor):
            return f'<a href="#{escape(anchor)}">{_plain(text)}</a>'
        case Formula(tex):
            return "<wbr>".join(map(_mathml, tex.splitlines()))
        case str():
            return _plain(cell)


@lru_cache(maxsize=4096)
def _mathml(tex: str) -> str:
    """The library's own `convert` would unescape a `<` in the text, so the tree is written here."""
    math = convert_to_element(tex)
    math.attrib = {"displaystyle": "true"}
    for node in math.iter():
        node.text = node.text and unescape(node.text).replace(r"\_", "_")
        # Browsers set these otherwise than TeX does.
        if node.tag == "mtext":
            node.tag = "mi"
        elif node.text == "ln":
            node.set("style", "margin: 0 .17em")
        elif node.text == "/":
            node.attrib |= {"lspace": "0", "rspace": "0"}
        elif node.text == "Δ":
            node.set("mathvariant", "normal")
    return tostring(math, encoding="unicode")


def _plain(text: str) -> str:
    return escape(printable(text))
