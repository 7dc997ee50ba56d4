"""Time how long the HTML page takes to show a model, beside Netron in the same browser.

usage: page_bench.py OPSCOPE MODEL...

Needs chromium, and playwright and netron from pip. Prints a Markdown table.
"""

from __future__ import annotations

import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import netron
from playwright.sync_api import Browser, Page, sync_playwright

ROUNDS = 3
PATIENCE_SECONDS = 60
# Netron would look for updates and report its use.
ONLY_THIS_MACHINE = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"


def new_tab(browser: Browser, drawn: str) -> Page:
    """A tab that logs "drawn" once something matches that selector."""
    tab = browser.new_page(viewport={"width": 1360, "height": 860})
    tab.set_default_timeout(1000 * PATIENCE_SECONDS)
    # Netron asks before it shows anything. While it lays out a large graph, the same button cancels that.
    tab.add_init_script(
        f"""setInterval(() => {{
          const button = document.getElementById("message-button");
          if (button && button.offsetParent && button.textContent !== "Cancel") button.click();
          if (document.querySelector("{drawn}")) console.log("drawn");
        }}, 10)"""
    )
    return tab


def seconds_to_show(browser: Browser, address: str, drawn: str) -> float:
    """The best of a few rounds, from asking for the address until something matches the selector."""
    times = []
    for _ in range(ROUNDS):
        tab = new_tab(browser, drawn)
        start = time.perf_counter()
        with tab.expect_console_message(lambda message: message.text == "drawn"):
            tab.goto(address, wait_until="commit")
        times.append(time.perf_counter() - start)
        tab.close()
    return min(times)


def measure(browser: Browser, opscope: str, model: Path, page: Path) -> str:
    start = time.perf_counter()
    subprocess.run([opscope, "render", model, "-o", page], check=True)
    writing = time.perf_counter() - start
    ours = seconds_to_show(browser, page.as_uri(), "body[data-state=ready]")
    host, port = netron.start(str(model.resolve()), address=("127.0.0.1", 0), browse=False)
    theirs = seconds_to_show(browser, f"http://{host}:{port}/", "body.default .graph-node")
    netron.stop()
    return f"| {model.stem} | {page.stat().st_size / 1e6:.2f} MB | {writing:.2f} s | {ours:.2f} s | {theirs:.1f} s |"


def main() -> None:
    print(f"| Model | The file | Writing it | Opening it | Netron {netron.__version__} |\n|---|---|---|---|---|")
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as folder:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=[ONLY_THIS_MACHINE])
        for model in sys.argv[2:]:
            print(measure(browser, sys.argv[1], Path(model), Path(folder, "page.html")), flush=True)


if __name__ == "__main__":
    main()
