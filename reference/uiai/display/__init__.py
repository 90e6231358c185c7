"""How results are shown: as blocks of plain text, which each format escapes in its own way.

`import uiai` loads none of this.
"""
