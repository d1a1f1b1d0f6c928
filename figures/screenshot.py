"""The picture of the explorer, taken in Chromium."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

ADDRESS = "#example=house&seed=1&step=85&point=-0.35,-0.2"


def explorer(out: Path, scratch: Path) -> None:
    from playwright.sync_api import sync_playwright

    command = [sys.executable, "-m", "geonas", "explore", "--port", "0", "--no-browser", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as server, sync_playwright() as driver:
        try:
            url = json.loads(server.stdout.readline())["url"]
            chromium = os.environ.get("CHROMIUM") or shutil.which("chromium")
            browser = driver.chromium.launch(executable_path=chromium)
            page = browser.new_page(viewport={"width": 1400, "height": 860})
            page.goto(url + ADDRESS)
            page.wait_for_selector("body[data-settled=true] #curve circle", timeout=600_000)
            page.screenshot(path=out / "explorer.png")
        finally:
            server.kill()
