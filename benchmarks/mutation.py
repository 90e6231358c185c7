"""Mutation testing with mutmut: `python benchmarks/mutation.py model|core|kernel [PATTERN ...]`.

mutmut wants the packages side by side, so it runs in a temporary copy.
See docs/contributing/mutation.md.
"""

import ast
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import tomli_w

ROOT = Path(__file__).resolve().parents[1]
TARGETS = {
    "model": (
        ["uiai/model/*", "uiai/generators/*"],
        ["tests/model", "--noconftest", "-m", "not (slow or hypothesis)"],
    ),
    "core": (["uiai/numbers/*", "uiai/evaluator/*"], ["tests/reference"]),
    "kernel": (["uiai_proofs/kernel/*"], ["tests/proofs", "-k", "test_kernel"]),
}
PROPERTIES = (["property"], ["cached_property"])


def expose_properties(path: Path) -> None:
    """mutmut skips a function with a decorator, so write `f = property(f)` after it instead."""
    tree = ast.parse(path.read_text())
    for cls in [node for node in tree.body if isinstance(node, ast.ClassDef)]:
        for method in [node for node in cls.body if isinstance(node, ast.FunctionDef)]:
            if (names := list(map(ast.unparse, method.decorator_list))) in PROPERTIES:
                method.decorator_list = []
                cls.body += ast.parse(f"{method.name} = {names[0]}({method.name})").body
    path.write_text(ast.unparse(tree))


if len(sys.argv) < 2 or sys.argv[1] not in TARGETS:
    sys.exit(__doc__)
mutated, tests = TARGETS[sys.argv[1]]
packages = [marker.parent for marker in ROOT.glob("*/*/py.typed")]
data = ["benchmarks", "docs", "examples"]
settings = {
    "source_paths": [package.name for package in packages],
    "only_mutate": mutated,
    "do_not_mutate_patterns": ["raise "],
    "also_copy": data,
    # Tracebacks, and the garbage collection that one plugin forces, take longer than the tests.
    "pytest_add_cli_args": ["--numprocesses=0", "--tb=no", "-p", "no:unraisableexception"],
    "pytest_add_cli_args_test_selection": tests,
}
with tempfile.TemporaryDirectory() as folder:
    for source in [*packages, *(ROOT / name for name in ["tests", *data])]:
        shutil.copytree(source, Path(folder, source.name))
    for pattern in mutated:
        for path in Path(folder).glob(f"{pattern}.py"):
            expose_properties(path)
    project = (ROOT / "pyproject.toml").read_text() + tomli_w.dumps({"tool": {"mutmut": settings}})
    Path(folder, "pyproject.toml").write_text(project)
    mutmut = [sys.executable, "-m", "mutmut"]
    subprocess.run([*mutmut, "run", *sys.argv[2:]], cwd=folder, check=True)
    results = subprocess.check_output([*mutmut, "results", "--all=true"], cwd=folder, text=True)
    outcomes = dict(line.strip().split(": ") for line in results.splitlines())
    for name, outcome in outcomes.items():
        if outcome in ("survived", "no tests"):
            subprocess.run([*mutmut, "show", name], cwd=folder, check=True)
    print(dict(Counter(outcomes.values())))
