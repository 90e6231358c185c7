"""Reports: a record becomes a list of blocks, and those become HTML and Markdown."""
