import importlib
import os
import sys

import psutil
import pytest
from support import start, wait_until

from geonas import InputError, Note
from geonas.base.workers import as_finished, process_pool


class FromAMissingModule:
    def __reduce__(self):
        return importlib.import_module, ("only_in_the_parent",)


@pytest.mark.slow
def test_a_task_that_a_worker_cannot_read_is_not_blamed_on_memory():
    cause = "with ModuleNotFoundError: No module named 'only_in_the_parent'. Put"
    with process_pool(1) as pool, pytest.warns(Note), pytest.raises(InputError, match=cause):
        list(as_finished(pool, repr, [FromAMissingModule()], 1))


@pytest.mark.slow
def test_a_worker_that_keeps_dying_is_given_up():
    with process_pool(1) as pool, pytest.warns(Note), pytest.raises(InputError, match="memory"):
        list(as_finished(pool, os._exit, [1], 1))


FORKED = """
import multiprocessing, operator, torch
from geonas import *

problem = Mcc(6, 3)
network = build_network([(1, 1, 1)] * 5, problem)
result = evolve(problem, Algorithm(max_generations=9), seed=1)
torch.set_num_threads(2)
torch.ones(10**6).sin().sum()  # starts the threads that a fork then lacks

def accuracy(function, *arguments):
    return function(*arguments).accuracy

def stepped(search):
    search.step()
    return search.best_fitness

calls = [
    (Objective(problem), [1] * 15),
    (Objective(problem, evaluator="forward"), [1] * 15),
    (stepped, Search(problem, Algorithm(evaluator="forward"), seed=1)),
    (accuracy, measure_probes, network),
    (operator.attrgetter("network.architecture"), result),
]
with multiprocessing.get_context("fork").Pool(1) as pool:
    forked = pool.starmap_async(operator.call, calls).get(120)
assert forked == [operator.call(*call) for call in calls]
assert torch.get_num_threads() == 2
"""


@pytest.mark.slow
def test_public_objects_work_in_a_forked_process():
    environment = {name: value for name, value in os.environ.items() if name != "OMP_NUM_THREADS"}
    with start(sys.executable, "-c", FORKED, env=environment) as process:
        _, errors = process.communicate()
    assert process.returncode == 0, errors


BUSY_WORKER = """
import os, time
from geonas.base.workers import process_pool

with process_pool(1) as pool:
    print(pool.submit(os.getpid).result(), flush=True)
    pool.submit(time.sleep, 3600).result()
"""


@pytest.mark.slow
def test_a_busy_worker_dies_with_its_parent():
    with start(sys.executable, "-c", BUSY_WORKER) as parent:
        worker = psutil.Process(int(parent.stdout.readline()))
        parent.kill()
    wait_until(lambda: not worker.is_running() or worker.status() == "zombie", 30)
