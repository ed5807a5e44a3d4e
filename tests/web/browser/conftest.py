import os

import pytest
from playwright.sync_api import expect

from tests.web.chromium import chromium, executable

PATIENCE_MS = 60_000  # The first frame under a rule waits for its kernel to be compiled.


# Playwright keeps an event loop running, which other folders' tests of asyncio could not bear.
@pytest.fixture(scope="module")
def browser():
    if not executable():
        stop = pytest.fail if os.environ.get("TEST_BROWSER_REQUIRED") else pytest.skip
        stop("The page is not tested: install Chromium, or name it in TEST_BROWSER")
    expect.set_options(timeout=PATIENCE_MS)
    with chromium() as browser:
        yield browser


@pytest.fixture
def open_page(browser, server, client):
    """Opens a link in a new profile. A script's error or a policy's refusal fails the test."""
    contexts, faults = [], []

    def open_page(link=server.link, **options):
        options = {"viewport": {"width": 800, "height": 600}, "reduced_motion": "reduce"} | options
        contexts.append(context := browser.new_context(**options))
        context.set_default_timeout(PATIENCE_MS)
        context.on("weberror", lambda error: faults.append(error.error.stack))
        context.on("console", lambda line: "Policy" in line.text and faults.append(line.text))
        context.on("response", lambda answer: answer.status == 500 and faults.append(answer.url))
        page = context.new_page()
        page.goto(link)
        page.wait_for_selector("h1:visible")
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture
def page(open_page):
    return open_page()
