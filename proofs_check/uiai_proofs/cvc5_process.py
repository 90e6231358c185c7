"""A program that answers one script per line with cvc5.

cvc5 can be stuck in work on algebraic numbers, where it neither counts steps nor lets Python hear
a signal. So it gets a process of its own, which can be ended.
"""

import faulthandler
import json
import sys

import cvc5


def answer(text: str, steps: int) -> str:
    terms = cvc5.TermManager()
    solver, symbols = cvc5.Solver(terms), cvc5.SymbolManager(terms)
    solver.setOption("rlimit-per", str(steps))
    parser = cvc5.InputParser(solver, symbols)
    parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, text, "obligation")
    said = ""
    while not (command := parser.nextCommand()).isNull():
        said += command.invoke(solver, symbols)
    return said.strip() if said.strip() in ("sat", "unsat") else "unknown"


if __name__ == "__main__":
    for line in sys.stdin:
        text, steps, seconds = json.loads(line)
        faulthandler.dump_traceback_later(seconds, exit=True)
        sys.stdout.write(f"{answer(text, steps)}\n")
        faulthandler.cancel_dump_traceback_later()
        sys.stdout.flush()
