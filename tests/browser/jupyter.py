"""A real JupyterLab on loopback, and using a notebook in it as a person does."""

import json
import os
import secrets
import sys
from contextlib import contextmanager

import nbformat
import psutil
from playwright.sync_api import expect

from tests.browser.server import free_port, running


@contextmanager
def jupyter_lab(folder):
    """Yields the address of a server of `folder`, which keeps all its settings there. Its token is `address.token`."""
    port, token = free_port(), secrets.token_hex(8)
    homes = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
    environment = os.environ | {name: str(folder / ".jupyter" / name) for name in homes} | {"JUPYTER_TOKEN": token}
    command = [sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root", "--ip=127.0.0.1", f"--port={port}"]
    command += ["--expose-app-in-browser", "--LabApp.extension_manager=readonly", "--LabApp.news_url=None"]
    command += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate", "--log-level=CRITICAL"]
    with running(command, port, cwd=folder, env=environment) as address:
        address.token = token
        try:
            yield address
        finally:
            for kernel in psutil.Process(address.pid).children(recursive=True):
                kernel.kill()


class Notebook:
    def __init__(self, page, address, path):
        self.page, self.address, self.path = page, address, path

    def write(self, *sources):
        kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
        cells = list(map(nbformat.v4.new_code_cell, sources))
        nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=kernel), self.path)

    def open(self):
        self.page.goto(f"{self.address}/lab/tree/{self.path.name}?token={self.address.token}&reset")
        self.page.wait_for_function(
            "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status === 'idle'", timeout=90_000
        )

    def command(self, name):
        self.page.evaluate("async (name) => { await jupyterapp.commands.execute(name); }", name)

    def select(self, place):
        self.page.evaluate("(place) => { jupyterapp.shell.currentWidget.content.activeCellIndex = place; }", place)

    def output(self, place):
        return self.page.locator(".jp-Notebook .jp-Cell").nth(place).locator(".jp-OutputArea")

    def run(self, place):
        self.select(place)
        self.command("notebook:run-cell")
        return self.output(place)

    def saved(self):
        """The outputs of each cell, as the saved file has them."""
        self.page.evaluate("() => jupyterapp.shell.currentWidget.context.save()")
        return [json.dumps(cell.get("outputs", [])) for cell in nbformat.read(self.path, 4).cells]

    def end_kernel(self):
        self.page.evaluate("() => jupyterapp.shell.currentWidget.sessionContext.shutdown()")


def is_linked(output):
    expect(output.locator(".dial-plot .main-svg").first).to_be_visible()
    expect(output.locator("[data-evaldial-may-carry]")).to_have_count(1)


def type_threshold(output, text, thumb=0):
    output.locator(".dial-field").nth(thumb).fill(text)
    output.locator(".dial-field").nth(thumb).press("Enter")
    is_heard(output)


def is_heard(output):
    expect(output.locator("[data-state][aria-busy]")).to_have_count(0)
