"""Mutation testing: `python benchmarks/mutation.py [core|kernel]`. See docs/mutation.md.

pytest collects once, in a temporary copy of the tree. Each mutant is then a fork, in which one
function has new code and the tests that reach the changed statement run until one fails.
"""

import argparse
import ast
import gc
import importlib
import os
import pickle
import resource
import shutil
import signal
import sys
import tempfile
import time
import tomllib
from collections import Counter, defaultdict
from pathlib import Path
from types import CodeType, FunctionType

import hypothesis
import pytest
from mutants import mutants

ROOT = Path(__file__).resolve().parents[1]
PACKAGES = ["reference", "properties", "proofs_check", "cli"]
TARGETS = {
    "core": (
        ["reference/uiai/numbers", "reference/uiai/model", "reference/uiai/evaluator"],
        ["tests/reference", "tests/properties/test_claims.py", "-k", "not benchmark_values"],
    ),
    "kernel": (["proofs_check/uiai_proofs/kernel"], ["tests/proofs", "-k", "test_kernel"]),
}
MEMORY = 3 * 2**30
GOAL = 0.95


def in_forks(function, jobs, workers):
    """Yield each job with its result, which is None if its process died."""
    running = {}

    def finished():
        pid, status = os.wait()
        job, file = running.pop(pid)
        with file:
            file.seek(0)
            return job, None if status else pickle.load(file)

    for job in jobs:
        file = tempfile.TemporaryFile()  # noqa: SIM115
        if pid := os.fork():
            running[pid] = job, file
        else:
            try:
                resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
                resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
                pickle.dump(function(job), file)
                file.flush()
                os._exit(0)
            finally:
                os._exit(1)
        if len(running) == workers:
            yield finished()
    while running:
        yield finished()


def install(definition, function):
    """Give a live function new code and defaults, so that every reference to it changes at once."""
    node = pickle.loads(definition)
    if function.__closure__:  # keep the cell that `super()` needs, even if the call is gone
        node.body.append(ast.Expr(ast.Name("__class__", ast.Load())))
    node.decorator_list = []
    module = ast.parse("class Holder: pass")
    module.body[0].body = [node]
    code = compile(ast.fix_missing_locations(module), function.__code__.co_filename, "exec")
    for name in ("Holder", node.name):
        code = next(c for c in code.co_consts if isinstance(c, CodeType) and c.co_name == name)
    function.__code__ = code
    node.body, node.returns = [ast.Pass()], None
    for argument in ast.walk(node.args):
        if isinstance(argument, ast.arg):
            argument.annotation = None
    scope = dict(function.__globals__)
    exec(compile(ast.fix_missing_locations(ast.Module([node], [])), "defaults", "exec"), scope)
    function.__defaults__ = scope[node.name].__defaults__
    function.__kwdefaults__ = scope[node.name].__kwdefaults__


class Campaign:
    """A pytest plugin that takes over once the tests are collected."""

    def __init__(self, chosen, options):
        self.chosen, self.options = chosen, options
        self.paths = {str(mutant.path) for mutant in chosen}
        self.outcomes, self.seconds = {}, {}
        self.reaching, self.kills = defaultdict(set), Counter()

    def pytest_sessionstart(self):
        settings = hypothesis.settings
        settings.register_profile("unshrunk", settings(), phases=["explicit", "generate"])
        settings.load_profile("unshrunk")

    def pytest_runtest_makereport(self, item, call):
        self.failed |= bool(call.excinfo) and not call.excinfo.errisinstance(pytest.skip.Exception)
        # No traceback is formatted: that would take longer than most tests.
        outcome = "failed" if call.excinfo else "passed"
        return pytest.TestReport(item.nodeid, item.location, {}, outcome, None, call.when)

    def passes(self, test):
        self.failed = False
        item = self.items[test]
        item.ihook.pytest_runtest_protocol(item=item, nextitem=None)
        return not self.failed

    def trace(self, test):
        """Whether the test passes alone, its CPU time, and the lines that it reaches."""
        lines, start = set(), time.process_time()

        def on_line(frame, _event, _argument):
            lines.add((frame.f_code.co_filename, frame.f_lineno))
            return on_line

        sys.settrace(lambda frame, *_: on_line if frame.f_code.co_filename in self.paths else None)
        return self.passes(test), time.process_time() - start, lines

    def killer(self, mutant):
        """The first test that fails, or −1. Quick tests go first, and those that killed nearby."""
        install(mutant.mutated, self.function(mutant))
        tests = set().union(*(self.reaching[str(mutant.path), n] for n in mutant.lines))
        cost = {t: self.seconds[t] / (0.05 + self.kills[mutant.owner, t]) for t in tests}
        for test in sorted(tests, key=cost.get):
            if time.process_time() > self.options.seconds:
                break
            signal.setitimer(signal.ITIMER_PROF, 1 + 4 * self.seconds[test])
            signal.alarm(60)
            if not self.passes(test):
                return test
        return -1

    def pytest_runtestloop(self, session):
        if session.testsfailed:
            pytest.exit("the tests cannot be collected")
        self.items, workers = session.items, self.options.workers
        # The first run of Hypothesis is slow, so no fork should have to make it.
        hypothesis.given(hypothesis.strategies.integers())(lambda _: None)()
        functions = (f for f in gc.get_objects() if type(f) is FunctionType)
        self.functions = {
            (f.__code__.co_filename, f.__code__.co_firstlineno): f
            for f in functions
            if "<" not in f.__code__.co_qualname
        }
        # A fault in `install` must stop the run here, and never count as a kill.
        for mutant in self.chosen:
            install(mutant.mutated, self.function(mutant))
            install(mutant.original, self.function(mutant))
        gc.freeze()
        for test, result in in_forks(self.trace, range(len(self.items)), workers):
            if not result or not result[0]:
                pytest.exit(f"{self.items[test].nodeid} fails with no mutant")
            _, self.seconds[test], lines = result
            for line in lines:
                self.reaching[line].add(test)
        for mutant, test in in_forks(self.killer, self.chosen, workers):
            self.kills[mutant.owner, test] += 1
            self.outcomes[mutant.name] = {None: "stopped", -1: "survived"}.get(test, "failed")
            if test == -1:
                print("Survived:", mutant.name, flush=True)
            elif test is None:
                print("Stopped by a cap:", mutant.name, flush=True)
            elif self.options.listed:
                print(f"Killed by {self.items[test].nodeid}:", mutant.name, flush=True)
            if sys.stderr.isatty():
                print(f"{len(self.outcomes)}/{len(self.chosen)}", end="\r", file=sys.stderr)
        return True

    def function(self, mutant):
        return self.functions[str(mutant.path), mutant.first_line]


def run(copy, options):
    folders, tests = TARGETS[options.target]
    paths = [path for folder in folders for path in sorted((copy / folder).glob("*.py"))]
    every = [mutant for path in paths for mutant in mutants(path)]
    groups = tomllib.loads((ROOT / "benchmarks/mutation.toml").read_text())[options.target]
    listed = {name for group in groups for name in group["mutants"]}
    for name in sorted(listed - {mutant.name for mutant in every}):
        print(f"Listed, but no longer a mutant: {name}")
    chosen = [mutant for mutant in every if (mutant.name in listed) == options.listed]
    if options.again:
        lines = set(options.again.read_text().splitlines())
        chosen = [mutant for mutant in chosen if f"Survived: {mutant.name}" in lines]
    sys.path[:0] = [str(copy / package) for package in PACKAGES]
    for path in paths:
        module = importlib.import_module(".".join(path.relative_to(copy).with_suffix("").parts[1:]))
        assert Path(module.__file__) == path, "the copy must be what is imported"
    os.chdir(copy)
    print(f"Running {len(chosen)} of {len(every)} mutants.", flush=True)
    campaign = Campaign(chosen, options)
    quiet = ["-p", "no:terminal", "-p", "no:hypothesispytest", "-p", "no:cacheprovider"]
    arguments = ["-o", "addopts=--import-mode=importlib", "--assert=plain", *quiet, *tests]
    if pytest.main(arguments, [campaign]):
        sys.exit("The run did not finish.")
    counts = Counter(campaign.outcomes.values())
    killed = len(chosen) - counts["survived"]
    print(f"Killed {killed}, {counts['stopped']} of them by a cap; {counts['survived']} survived.")
    if options.listed:
        return killed == 0
    if options.again:
        return killed == len(chosen)
    print(f"Of all {len(every)}: {killed / len(every):.1%} killed.")
    print(f"Without the {len(every) - len(chosen)} listed: {killed / len(chosen):.1%} killed.")
    return killed >= GOAL * len(chosen)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("target", nargs="?", choices=TARGETS, default="core")
    add(
        "--again", type=lambda p: Path(p).resolve(), help="run only this earlier output's survivors"
    )
    add("--listed", action="store_true", help="run the listed mutants, which should all survive")
    add("--seconds", type=float, default=float("inf"), help="give up on a mutant after this long")
    add("--workers", type=int, default=os.cpu_count())
    options = parser.parse_args()
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # threads do not survive a fork
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder).resolve() / "tree"
        shutil.copytree(ROOT, copy, ignore=shutil.ignore_patterns(".*", "__pycache__"))
        sys.exit(0 if run(copy, options) else 1)


if __name__ == "__main__":
    main()
