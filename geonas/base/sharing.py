"""Sharing a long check out among processes, with results that do not depend on how many."""

from collections.abc import Callable, Generator, Iterable
from typing import TypeVar

from geonas.base.errors import InputError
from geonas.base.workers import as_finished, process_pool

Result = TypeVar("Result")

TASK_SECONDS = 0.5
"""About how long a task should take. Rough guesses serve: only the sharing out depends on them."""

_START_SECONDS = 6  # less work is not worth the time that processes take to import torch


def in_order(
    tasks: Iterable[Callable[[], Result]], workers: int, seconds: float
) -> Generator[Result, None, None]:
    """Run tasks, in processes if that pays. Close the generator to stop them early.

    Args:
        tasks: functions without arguments, drawn as they are needed.
        workers: the most processes to use.
        seconds: a guess at how long all the tasks take on one core.

    Yields:
        Each task's result in turn. An `InputError` is raised in its task's turn, too.
    """
    if workers == 1 or seconds <= _START_SECONDS:
        yield from (task() for task in tasks)
        return
    waiting: dict[int, Result | InputError] = {}  # outcomes that came before their turn
    turn = 0
    with process_pool(workers) as pool:
        for index, finished in as_finished(pool, _attempt, enumerate(tasks), 2 * workers):
            waiting[index] = finished
            while turn in waiting:
                outcome = waiting.pop(turn)
                if isinstance(outcome, InputError):
                    raise outcome
                yield outcome
                turn += 1


def can_be_sent(function: object) -> bool:
    """Whether a user's function can go to another process. One that holds an open file cannot."""
    from loky.backend.reduction import dumps

    try:
        dumps(function)
    except Exception:  # whatever its objects raise when they are pickled
        return False
    return True


def _attempt(numbered: tuple[int, Callable[[], Result]]) -> tuple[int, Result | InputError]:
    """A task's index, and its result or its refusal."""
    index, task = numbered
    try:
        return index, task()
    except InputError as error:
        return index, error
