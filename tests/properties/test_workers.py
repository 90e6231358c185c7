import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from threading import Event, Thread, current_thread

import pytest

from uiai import InvalidInput
from uiai.numbers.precision import working_precision
from uiai_properties.search import Scope, refute
from uiai_properties.search import workers as workers_module
from uiai_properties.search.workers import workers


@pytest.mark.slow
def test_a_search_gives_one_result_on_a_worker_with_threads():
    from distributed import LocalCluster

    def search(executor):
        found = refute("agent_kl <= bound", scope=Scope(slots=1), executor=executor)
        return found.tried.outcomes, found.tried.highest.height, found.closest

    def ask_for_few_bits():
        while not done.wait(0.001):
            with working_precision(2):
                time.sleep(0.001)

    alone, done = search(None), Event()
    options = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": None}
    cluster = LocalCluster(n_workers=1, threads_per_worker=4, processes=False, **options)
    neighbour = Thread(target=ask_for_few_bits)
    neighbour.start()
    try:
        with cluster, workers(scheduler=cluster.scheduler_address) as executor:
            assert search(executor) == alone
    finally:
        done.set()
        neighbour.join()


def test_a_worker_with_another_version_is_refused(monkeypatch):
    ours, main = workers_module.versions(), current_thread()

    def versions():
        return ours if current_thread() is main else {**ours, "numpy": "1.0"}

    monkeypatch.setattr(workers_module, "versions", versions)
    with ThreadPoolExecutor(1) as pool, pytest.raises(InvalidInput, match="a worker has numpy 1"):
        list(workers_module.in_order([int], pool))


def test_a_search_does_not_load_hypothesis():
    """So its version cannot change what a seed gives."""
    script = (
        "import sys; from uiai_properties.search import refute\n"
        "refute('universal-bound', effort=0.02), refute('function-imitation', effort=0.02)\n"
        "assert 'hypothesis' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
