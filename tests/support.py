"""Strategies and helpers that several test files share."""

import subprocess
import sys
import time

from hypothesis import strategies as st

GEONAS = (sys.executable, "-m", "geonas")


@st.composite
def sized_architectures(draw, most_classes=6, most_r=4):
    r = draw(st.integers(2, most_r))
    count = st.integers(0, 2 * r + 1)
    cells = st.lists(st.tuples(count, count, count), min_size=1, max_size=most_classes - 1)
    return draw(cells), r


def start(*command, **options):
    return subprocess.Popen(
        [str(part) for part in command],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        **options,
    )


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
