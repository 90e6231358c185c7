"""`uiai oracle`."""

import sys

from uiai_cli.terminal import say


def oracle() -> None:
    """Answer the oracle protocol: a JSON request on each line in, its exact reply on a line out.

    Try: {"id": 1, "op": "divergence", "p": ["1/2", "1/2"], "q": ["3/10", "3/10"]}
    """
    from uiai.oracle import answer_line, costs

    while line := sys.stdin.buffer.readline(costs.LINE_BYTES + 1):
        rest = line
        while len(rest) > costs.LINE_BYTES and not rest.endswith(b"\n"):
            rest = sys.stdin.buffer.readline(costs.LINE_BYTES + 1)
        say(answer_line(line))
