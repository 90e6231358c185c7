import time
from threading import Event, Thread

import pytest

from uiai.numbers.precision import working_precision
from uiai_properties.search import Scope, refute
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
