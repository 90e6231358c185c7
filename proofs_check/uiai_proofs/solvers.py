"""z3 and cvc5 on SMT-LIB text. Limits count steps, not seconds, so any machine answers alike."""

from collections.abc import Callable
from importlib.util import find_spec
from typing import Any

from uiai.errors import InvalidInput, unknown

Z3_STEPS = (30_000, 300_000, 3_000_000)
CVC5_STEPS = 2_000_000


def _z3(text: str) -> tuple[str, Any]:
    import z3

    # The two engines are quick on different problems, so each gets a turn at each limit. z3's own
    # choice between them goes by the clock. A new context keeps earlier problems from mattering.
    for steps in Z3_STEPS:
        for engine in ("smt", "qfnra-nlsat"):
            context = z3.Context()
            expand = z3.With(z3.Tactic("simplify", context), som=True)
            solver = z3.Then("simplify", "solve-eqs", expand, engine, ctx=context).solver()
            solver.set(rlimit=steps, ctrl_c=False)  # or else Ctrl-C would read as `unknown`
            solver.from_string(text)
            if (answer := str(solver.check())) != "unknown":
                return answer, solver
    return "unknown", None


def z3_answer(text: str) -> str:
    return _z3(text)[0]


def z3_values(text: str) -> dict[str, str]:
    """A solution, if z3 finds one. An irrational value is cut short, and ends in a `?`."""
    import z3

    answer, solver = _z3(text)
    model = solver.model() if answer == "sat" else []
    values = {unknown.name(): model[unknown] for unknown in model if not unknown.arity()}
    return {
        name: value.as_decimal(10) if z3.is_algebraic_value(value) else str(value).lower()
        for name, value in values.items()
    }


def cvc5_answer(text: str) -> str:
    import cvc5

    terms = cvc5.TermManager()
    solver, symbols = cvc5.Solver(terms), cvc5.SymbolManager(terms)
    solver.setOption("rlimit-per", str(CVC5_STEPS))
    parser = cvc5.InputParser(solver, symbols)
    parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, text, "obligation")
    said = ""
    while not (command := parser.nextCommand()).isNull():
        said += command.invoke(solver, symbols)
    return said.strip() if said.strip() in ("sat", "unsat") else "unknown"


SOLVERS: dict[str, Callable[[str], str]] = {"z3": z3_answer, "cvc5": cvc5_answer}


def solver_named(name: str) -> Callable[[str], str]:
    """A function from a script to `sat`, `unsat` or `unknown`."""
    if name not in SOLVERS:
        raise InvalidInput(unknown("solver", name, SOLVERS))
    if find_spec(name) is None:
        raise InvalidInput(f"the solver {name} is not installed; `pip install {name}` adds it")
    return SOLVERS[name]
