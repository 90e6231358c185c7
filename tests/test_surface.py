"""The packages built on `uiai` use only its stated surface."""

import ast
import re
from importlib import import_module
from inspect import ismodule
from pathlib import Path

import uiai

ROOT = Path(__file__).parents[1]
PAGE = ROOT / "docs/contributing/surface.md"


def is_exported(module, name):
    """A package states its own surface, by what its `__init__` gathers."""
    package = import_module(module)
    if name in uiai.__all__ and getattr(uiai, name) is getattr(package, name):
        return True
    return hasattr(package, "__path__") and name in getattr(package, "__all__", vars(package))


def imported(path):
    """Each name that a file takes from a module of `uiai`, also as `module.name`."""
    nodes = list(ast.walk(ast.parse(path.read_text())))
    modules = {}
    for node in nodes:
        if isinstance(node, ast.ImportFrom) and node.module.split(".")[0] == "uiai":
            for alias in node.names:
                value = getattr(__import__(node.module, fromlist=[alias.name]), alias.name)
                if ismodule(value):
                    modules[alias.asname or alias.name] = value.__name__
                else:
                    yield node.module, alias.name
    for node in nodes:
        module = isinstance(node, ast.Attribute) and modules.get(getattr(node.value, "id", None))
        if module and hasattr(import_module(module), node.attr):
            yield module, node.attr


def used():
    files = ROOT.glob("*/uiai_*/**/*.py")
    return {pair for path in files for pair in imported(path) if not is_exported(*pair)}


def test_the_page_lists_the_names_that_are_used():
    rows = re.findall(r"^\| `(uiai[\w.]*)` \| (.*) \|$", PAGE.read_text(), re.M)
    stated = {(module, name) for module, names in rows for name in re.findall(r"`(\w+)`", names)}
    assert sorted(used() - stated) == [], f"add these to {PAGE.name}, or use a stated name"
    assert [(m, n) for m, n in stated if n[0] == "_" or not hasattr(import_module(m), n)] == []


def test_the_model_leaves_the_checks_to_the_ground_layer():
    files = [*ROOT.glob("reference/uiai/model/*.py"), *ROOT.glob("reference/uiai/generators/*.py")]
    assert files
    assert [p.name for p in files if re.search("InvalidInput|LimitExceeded", p.read_text())] == []
