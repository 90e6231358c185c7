"""The report that each command writes with `--out`."""
