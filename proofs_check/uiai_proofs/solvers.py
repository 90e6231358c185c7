"""z3 and cvc5 on SMT-LIB text. Limits count steps, not seconds, so any machine answers alike."""

import atexit
import json
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from itertools import product
from os import getpid
from pathlib import Path
from subprocess import DEVNULL, PIPE, Popen
from threading import Lock
from typing import Any

from uiai.errors import InternalError, InvalidInput, unknown

Z3_STEPS = (30_000, 300_000)
CVC5_STEPS = 2_000_000
CVC5_PATIENCE = 60
"""Seconds after which cvc5 is taken to be stuck. That is an error, and never a verdict."""
_ONE_AT_A_TIME = Lock()


def _attempt(text: str, steps: int, engine: str, running: list[Any]) -> tuple[str, dict[str, str]]:
    import z3

    context = z3.Context()  # a new one keeps earlier problems from mattering
    expand = z3.With(z3.Tactic("simplify", context), som=True)
    solver = z3.Then("simplify", "solve-eqs", expand, engine, ctx=context).solver()
    solver.set(rlimit=steps, ctrl_c=False)  # or else Ctrl-C would read as `unknown`
    solver.from_string(text)
    running.append(context)
    answer = str(solver.check())
    running.clear()
    model = solver.model() if answer == "sat" else []
    values = {unknown.name(): model[unknown] for unknown in model if not unknown.arity()}
    return answer, {
        name: value.as_decimal(10) if z3.is_algebraic_value(value) else str(value).lower()
        for name, value in values.items()
    }


@cache
def _thread(_pid: int) -> ThreadPoolExecutor:
    """Python hears no signal inside z3, and drops one in z3's destructors, so z3 runs here."""
    return ThreadPoolExecutor(1)


def z3_solve(text: str) -> tuple[str, dict[str, str]]:
    """The answer, and a solution if it is `sat`. An irrational value is cut short by a `?`."""
    running: list[Any] = []
    try:
        # The two engines are quick on different problems, so each gets a turn at each limit.
        # z3's own choice between them goes by the clock.
        for steps, engine in product(Z3_STEPS, ("smt", "qfnra-nlsat")):
            found = _thread(getpid()).submit(_attempt, text, steps, engine, running).result()
            if found[0] != "unknown":
                break
    finally:
        for context in running.copy():
            context.interrupt()
    return found


def z3_answer(text: str) -> str:
    return z3_solve(text)[0]


@cache
def _cvc5(_pid: int) -> Popen[str]:
    """A forked process must start its own, or it would read another's answers."""
    program = Path(__file__).with_name("cvc5_process.py")
    process = Popen(
        [sys.executable, program],
        stdin=PIPE,
        stdout=PIPE,
        stderr=DEVNULL,
        start_new_session=True,
        text=True,
    )
    atexit.register(_end, process)
    return process


def _end(process: Popen[str]) -> None:
    _cvc5.cache_clear()
    with suppress(OSError), process:
        process.kill()


def cvc5_answer(text: str) -> str:
    with _ONE_AT_A_TIME:
        process, answer = _cvc5(getpid()), ""
        assert process.stdin
        assert process.stdout
        try:
            process.stdin.write(json.dumps([text, CVC5_STEPS, CVC5_PATIENCE]) + "\n")
            process.stdin.flush()
            answer = process.stdout.readline().strip()
        finally:
            if not answer:
                _end(process)
    if not answer:
        raise InternalError("cvc5 crashed, or was stuck on one step for a minute; try z3")
    return answer


SOLVERS: dict[str, Callable[[str], str]] = {"z3": z3_answer, "cvc5": cvc5_answer}


def solver_named(name: str) -> Callable[[str], str]:
    """A function from a script to `sat`, `unsat` or `unknown`."""
    if name not in SOLVERS:
        raise InvalidInput(unknown("solver", name, SOLVERS))
    if find_spec(name) is None:
        package = "z3-solver" if name == "z3" else name
        raise InvalidInput(f"the solver {name} is not installed; `pip install {package}` adds it")
    return SOLVERS[name]
