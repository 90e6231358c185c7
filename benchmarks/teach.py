"""Run `uiai teach` on each task in a new process, and print its time and its figures."""

import json
import resource
import subprocess
import sys
from pathlib import Path

from uiai_properties.examples.tasks import TASKS


def cpu_seconds() -> float:
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


print("task | CPU s | certified slots | agent_kl | bound | run | late new | mismatch | memoriser")
for task in sys.argv[1:] or TASKS:
    before = cpu_seconds()
    command = [Path(sys.executable).with_name("uiai"), "teach", task, "--json"]
    record = json.loads(subprocess.check_output(command))
    totals, run = record["quantities"], record["run"]
    late = run["late_new_prompts"]
    print(
        task,
        f"{cpu_seconds() - before:.1f}",
        record["slots"],
        *(f"{float(totals[key]['value']):.3g}" for key in ("agent_kl", "bound")),
        len(run["slots"]),
        late["count"],
        *(f"{float(late[k]['value']):.2g}" for k in ("worst_mismatch", "memoriser_best_mismatch")),
        sep=" | ",
        flush=True,
    )
