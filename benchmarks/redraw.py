"""The explorer's redraw at M = 24, r = 10: `python benchmarks/redraw.py [FOLDER]`.

A redraw is all that follows one changed count, until the page is still. Its CPU time is read off
the server's process and off Chromium's. FOLDER holds another version of geonas to measure beside
this one. It needs the `test` extra and Chromium.
"""

import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import psutil
from playwright.sync_api import Browser, sync_playwright

REDRAWS = 15
ADDRESS = "#r=10&architecture=" + ";".join(["10,10,10"] * 23)
PAINTED = "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"


def measure(browser: Browser, folder: Path) -> tuple[float, float, float]:
    """The server's and the browser's CPU seconds for one redraw, and the wall time."""
    command = [sys.executable, "-m", "geonas", "explore", "--port", "0", "--no-browser", "--json"]
    environment = os.environ | {"PYTHONPATH": str(folder), "OMP_NUM_THREADS": "1"}
    with psutil.Popen(command, stdout=subprocess.PIPE, cwd=folder, env=environment) as server:
        try:
            page = browser.new_page(viewport={"width": 1280, "height": 720})
            with page.expect_response("**/api/point", timeout=120_000):
                page.goto(json.loads(server.stdout.readline())["url"] + ADDRESS)

            def redraw(cell: int) -> None:
                """Take a B block away, which changes the disk."""
                with page.expect_response("**/api/point") as last:
                    page.press(f'[aria-label="B blocks in cell {cell}"]', "ArrowDown")
                last.value.finished()
                page.evaluate(PAINTED)

            def clocks() -> list[float]:
                chromium = [p for p in psutil.Process().children(True) if "chrom" in p.name()]
                spent = [sum(sum(p.cpu_times()[:2]) for p in own) for own in ([server], chromium)]
                return [*spent, time.perf_counter()]

            redraw(1)
            before = clocks()
            for k in range(REDRAWS):
                redraw(k % 3 + 1)
            after = clocks()
            page.close()
            return tuple((b - a) / REDRAWS for a, b in zip(before, after, strict=True))
        finally:
            server.kill()


def main() -> None:
    with sync_playwright() as driver:
        path = os.environ.get("CHROMIUM") or shutil.which("chromium")
        browser = driver.chromium.launch(executable_path=path, args=["--disable-gpu"])
        for folder in (Path(__file__).resolve().parents[1], *map(Path, sys.argv[1:])):
            times = measure(browser, folder)
            print("{}: server {:.3f} s, browser {:.3f} s, wall {:.3f} s".format(folder, *times))


if __name__ == "__main__":
    main()
