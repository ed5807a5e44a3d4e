"""An installed Chromium, as tests and benchmarks drive it."""

import os
import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

NAMES = ("chromium", "chromium-browser", "google-chrome")


def executable():
    return os.environ.get("TEST_BROWSER") or next(filter(None, map(shutil.which, NAMES)), None)


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        # Without a graphics card, drawing directly costs far less than emulating one.
        browser = playwright.chromium.launch(executable_path=executable(), args=["--disable-gpu"])
        yield browser
        browser.close()


def go_to(page, address):
    page.evaluate("address => location.hash = address", address)
