"""Mutation testing with mutmut: `python benchmarks/mutation.py core|kernel [PATTERN ...]`.

mutmut wants the packages side by side, so it runs in a temporary copy. See docs/mutation.md.
"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import tomli_w

ROOT = Path(__file__).resolve().parents[1]
TARGETS = {
    "core": (["uiai/numbers/*", "uiai/model/*", "uiai/evaluator/*"], ["tests/reference"]),
    "kernel": (["uiai_proofs/kernel/*"], ["tests/proofs", "-k", "test_kernel"]),
}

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
    "pytest_add_cli_args": ["--numprocesses=0"],
    "pytest_add_cli_args_test_selection": tests,
}
with tempfile.TemporaryDirectory() as folder:
    for source in [*packages, *(ROOT / name for name in ["tests", *data])]:
        shutil.copytree(source, Path(folder, source.name))
    project = (ROOT / "pyproject.toml").read_text() + tomli_w.dumps({"tool": {"mutmut": settings}})
    Path(folder, "pyproject.toml").write_text(project)
    mutmut = [sys.executable, "-m", "mutmut"]
    subprocess.run([*mutmut, "run", *sys.argv[2:]], cwd=folder, check=True)
    for line in subprocess.check_output([*mutmut, "results"], cwd=folder, text=True).splitlines():
        name, _, outcome = line.strip().partition(": ")
        if outcome in ("survived", "no tests"):
            subprocess.run([*mutmut, "show", name], cwd=folder, check=True)
