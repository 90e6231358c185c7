"""z3 and cvc5 on SMT-LIB text. Limits count steps, not seconds, so any machine answers alike."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec
from itertools import product
from typing import Any

from uiai.errors import InvalidInput, LimitExceeded, unknown

Z3_STEPS = (30_000, 300_000)
CVC5_STEPS = 2_000_000
CVC5_PATIENCE_MS = 60_000
"""cvc5 hardly counts its work on algebraic numbers. To run past this is an error, not a verdict."""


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


def z3_solve(text: str) -> tuple[str, dict[str, str]]:
    """The answer, and a solution if it is `sat`. An irrational value is cut short by a `?`."""
    running: list[Any] = []
    # Python hears no signal inside z3, so another thread waits there.
    with ThreadPoolExecutor(1) as thread:
        try:
            # The two engines are quick on different problems, so each gets a turn at each limit.
            # z3's own choice between them goes by the clock.
            for steps, engine in product(Z3_STEPS, ("smt", "qfnra-nlsat")):
                found = thread.submit(_attempt, text, steps, engine, running).result()
                if found[0] != "unknown":
                    break
        finally:
            for context in running.copy():
                context.interrupt()
    return found


def z3_answer(text: str) -> str:
    return z3_solve(text)[0]


def cvc5_answer(text: str) -> str:
    import cvc5

    terms = cvc5.TermManager()
    solver, symbols = cvc5.Solver(terms), cvc5.SymbolManager(terms)
    solver.setOption("rlimit-per", str(CVC5_STEPS))
    solver.setOption("tlimit-per", str(CVC5_PATIENCE_MS))
    parser = cvc5.InputParser(solver, symbols)
    parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, text, "obligation")
    said = ""
    while not (command := parser.nextCommand()).isNull():
        said += command.invoke(solver, symbols)
    if said.strip() in ("sat", "unsat"):
        return said.strip()
    if solver.getInfo("reason-unknown") == "timeout":
        raise LimitExceeded("cvc5 was still at work on one step after a minute; split that step")
    return "unknown"


SOLVERS: dict[str, Callable[[str], str]] = {"z3": z3_answer, "cvc5": cvc5_answer}


def solver_named(name: str) -> Callable[[str], str]:
    """A function from a script to `sat`, `unsat` or `unknown`."""
    if name not in SOLVERS:
        raise InvalidInput(unknown("solver", name, SOLVERS))
    if find_spec(name) is None:
        raise InvalidInput(f"the solver {name} is not installed; `pip install {name}` adds it")
    return SOLVERS[name]
