"""Finds the browser for the tests. Run as a module, it prints the path, or fails if there is none."""

import os
import shutil
import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic", "--disable-sync"]


def find(chromium):
    named = [os.environ.get("EVALDIAL_TEST_BROWSER"), "chromium", "google-chrome"]
    own = chromium.executable_path
    return next(filter(None, (shutil.which(name) for name in named if name)), own if Path(own).exists() else None)


def launch(playwright):
    return playwright.chromium.launch(executable_path=find(playwright.chromium), args=QUIET)


if __name__ == "__main__":
    with sync_playwright() as playwright:
        path = find(playwright.chromium)
    print(path) if path else sys.exit(1)
