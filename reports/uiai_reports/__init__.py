"""How results are shown.

A result becomes a record of plain data, which is also its JSON. A record becomes blocks, such as
headings and tables. `formats` turns blocks into HTML, Markdown and LaTeX. Nothing here prints.
"""
