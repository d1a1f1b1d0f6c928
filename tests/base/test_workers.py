import importlib
import os

import pytest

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
