"""Jupyter's hook. It holds the only import that reaches up through the layers."""


def repr_html(value: object) -> str:
    """A class sets `_repr_html_ = repr_html`, and has its view in `uiai_reports.notebook`."""
    from uiai_reports.notebook import html

    return html(value)
