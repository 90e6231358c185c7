"""The protocol's loop, for a subject that supports `divergence` alone."""

import json
import math
import sys
from fractions import Fraction


def serve(divergence):
    for line in sys.stdin:
        request = json.loads(line)
        reply = {"unsupported": True}
        if request["op"] == "divergence":
            result = divergence(*([float(Fraction(c)) for c in request[key]] for key in "pq"))
            reply = {"result": {k: "inf" if x == math.inf else float(x) for k, x in result.items()}}
        print(json.dumps({"id": request["id"], **reply}), flush=True)
