import os
from contextlib import ExitStack, contextmanager

import pytest
from playwright.sync_api import expect

from tests.web.chromium import chromium, executable, go_to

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


@contextmanager
def signed_in(browser, link, faults, **options):
    """Opens a link in a new profile, and notes scripts' errors and the policy's refusals."""
    options = {"viewport": {"width": 800, "height": 600}, "reduced_motion": "reduce"} | options
    with browser.new_context(
        permissions=["clipboard-read", "clipboard-write"], **options
    ) as context:
        context.set_default_timeout(PATIENCE_MS)
        context.on("weberror", lambda error: faults.append(error.error.stack))
        context.on("console", lambda line: "Policy" in line.text and faults.append(line.text))
        context.on("response", lambda answer: answer.status == 500 and faults.append(answer.url))
        page = context.new_page()
        page.goto(link)
        page.wait_for_selector("h1:visible")
        yield page


@pytest.fixture
def open_page(browser, server, client):
    """Opens a link in a profile of its own."""
    faults = []
    with ExitStack() as stack:
        yield lambda link=server.link, **options: stack.enter_context(
            signed_in(browser, link, faults, **options)
        )
    assert faults == []


@pytest.fixture(scope="module")
def shared_page(browser, server):
    faults = []
    with signed_in(browser, server.link, faults) as page:
        yield page, faults


@pytest.fixture
def page(shared_page, client):
    """The home page of an empty store. Tests share the tab, because loading one is costly."""
    page, faults = shared_page
    faults.clear()
    go_to(page, "#/")
    page.get_by_role("heading", name="Start something").wait_for()
    yield page
    page.unroute_all()
    go_to(page, "#/nothing/nobody")
    page.get_by_role("heading", name="Nothing here").wait_for()
    assert faults == []
