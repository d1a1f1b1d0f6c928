"""Keeping torch usable in a forked process."""

import os
import sys


def make_forks_safe() -> None:
    """Let torch use one thread in every process that is forked from this one.

    A fork has none of its parent's threads, but OpenMP believes that it has, and waits for them for
    ever. torch's own `DataLoader` does the same in its workers.
    """
    if hasattr(os, "register_at_fork"):  # Windows does not fork
        os.register_at_fork(after_in_child=_use_one_thread)


def _use_one_thread() -> None:
    if "torch" in sys.modules:
        sys.modules["torch"].set_num_threads(1)
