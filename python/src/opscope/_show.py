"""Shows a graph in a notebook, in the window or in the browser."""

from __future__ import annotations

import html
import importlib
import os
import subprocess
import sys
import tempfile
import threading
from pathlib import Path
from typing import Any

from opscope._dump import graph_bytes
from opscope._process import OpscopeError, call, program


def _in_notebook() -> bool:
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")


def _framed(page: str, height: int) -> str:
    """In a sandbox, the page's styles and script cannot reach the notebook. Its links to manuals still open."""
    return (
        f'<iframe title="The graph" srcdoc="{html.escape(page)}" '
        'sandbox="allow-scripts allow-popups allow-popups-to-escape-sandbox" '
        f'style="box-sizing: border-box; width: 100%; height: {height:d}px; border: 1px solid #8884"></iframe>'
    )


def _display(file: str, graph: bytes, options: tuple[str, ...], height: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "graph.html")
        call("render", file, "-o", str(path), *options, graph=graph)
        page = path.read_text(encoding="utf-8")
    # The page holds its picture as SVG too, which is what a notebook that is printed or exported takes.
    picture = page[page.index("<svg") : page.index("</noscript>")]
    display = importlib.import_module("IPython.display").display
    display({"text/html": _framed(page, height), "image/svg+xml": picture}, raw=True)


def _open_viewer(file: str, graph: bytes, block: bool) -> None:
    # Files, unlike pipes, still serve the window after this process has ended.
    with tempfile.TemporaryFile() as source, tempfile.TemporaryFile() as remarks:
        source.write(graph)
        source.seek(0)
        viewer = subprocess.Popen([program(), "view", file], stdin=source, stdout=subprocess.DEVNULL, stderr=remarks)
        waiter = threading.Thread(target=viewer.wait, daemon=True)
        waiter.start()
        waiter.join(None if block else 1)  # long enough to hear that there is no display
        if viewer.returncode is None:
            return
        remarks.seek(0)
        said = remarks.read().decode(errors="replace")
        if viewer.returncode:
            raise OpscopeError(said.strip())
        sys.stderr.write(said)  # such as where the page is


def show(obj: Any, *options: Any, inputs: Any = None, block: bool = False, height: int = 640) -> None:
    """Display the graph as a page in a notebook. Elsewhere, open the window, or the browser if there is no window.

    Args:
        obj: Anything that `dump` takes, or the path of a saved graph.
        options: Flags of `opscope render` for the page in a notebook, such as "--profile", "times.json".
        inputs: The example inputs of a PyTorch module. They may also come first among the options.
        block: Wait until the window is closed.
        height: Of the page in a notebook, in pixels.
    """
    if options and not isinstance(options[0], str):
        inputs, options = options[0], options[1:]
    if isinstance(obj, (str, os.PathLike)):
        file, graph = os.path.abspath(obj), b""
    else:
        file, graph = "-", graph_bytes(obj, inputs)
    if _in_notebook():
        _display(file, graph, options, height)
    else:
        _open_viewer(file, graph, block)
