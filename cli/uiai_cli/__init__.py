"""The `uiai` command and its reports: the only code that prints."""
