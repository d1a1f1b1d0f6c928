"""Starting and stopping the server."""

import json
import signal
import sys
from concurrent.futures import ThreadPoolExecutor

import httpx
import psutil
import pytest
from support import GEONAS, start, wait_until

pytestmark = pytest.mark.slow

IN_A_NOTEBOOK = """
import asyncio, json, geonas

async def cell():
    try:
        geonas.explore(port=0, browser=False, announce=lambda url: print(url, flush=True))
    except KeyboardInterrupt:
        print("interrupted")

asyncio.new_event_loop().run_until_complete(cell())
"""


def test_explore_serves_inside_a_running_event_loop():
    with start(sys.executable, "-c", IN_A_NOTEBOOK) as server:
        try:
            url = server.stdout.readline().strip()
            assert "limits" in httpx.get(f"{url}api/setup", trust_env=False, timeout=60).json()
            server.send_signal(signal.SIGINT)
            assert server.communicate(timeout=60) == ("interrupted\n", "")
        finally:
            server.kill()


def test_ctrl_c_during_long_work_asks_the_page_to_try_again_and_prints_no_traceback():
    long_work = {
        "scene": {"r": 10, "architecture": ";".join(["5,9,15"] * 23), "placement": "trained"},
        "search": {"classes": 8, "r": 4, "seed": 1, "placement": "trained"},
    }
    command = (*GEONAS, "explore", "--port", 0, "--no-browser", "--json")
    with start(*command) as server, ThreadPoolExecutor() as threads:
        try:
            url = json.loads(server.stdout.readline())["url"]
            process = psutil.Process(server.pid)
            idle = process.cpu_times().user
            replies = [
                threads.submit(
                    httpx.post, f"{url}api/{route}", json=body, trust_env=False, timeout=60
                )
                for route, body in long_work.items()
            ]
            wait_until(lambda: process.cpu_times().user > idle + 2)
            server.send_signal(signal.SIGINT)
            assert [reply.result().status_code for reply in replies] == [503, 503]
            _, errors = server.communicate(timeout=60)
            assert server.returncode == 130, errors
            assert len(errors.strip().splitlines()) <= 1, errors
        finally:
            server.kill()
