"""The page in Chromium: its frame rate, and what a view costs a large step."""

import sys
import time
from concurrent.futures import ThreadPoolExecutor
from statistics import median

from lifeservice.simulations.worlds.stepping.run_store import RunStore
from tests.benchmarks.service.bench_log import seconds, service
from tests.benchmarks.table import Row
from tests.web.chromium import chromium, executable, go_to
from tests.web.serving import serving

SIDE = 16384
PLAY_SECONDS = 4
STEP_SECONDS = 5
TRIES = 2

# A generation counts once it is on the screen at a refresh.
COUNT_FRAMES = """() => {
    window.shown = new Set();
    (function look() {
        shown.add(document.querySelector("#generation").textContent);
        requestAnimationFrame(look);
    })();
}"""
COUNT_GENERATIONS = """() => {
    const figure = document.querySelector("#generation");
    window.shown = new Set([figure.textContent]);
    new MutationObserver(() => shown.add(figure.textContent)).observe(figure, { childList: true });
}"""
TIME_A_PAN = """async () => {
    const drawing = CanvasRenderingContext2D.prototype, { drawImage } = drawing;
    const drawn = new Promise((resolve) => {
        drawing.drawImage = function (...given) {
            drawImage.apply(this, given);
            resolve(performance.now());
        };
    });
    const start = performance.now();
    dispatchEvent(new KeyboardEvent("keydown", { key: "ArrowLeft" }));
    const end = await drawn;
    drawing.drawImage = drawImage;
    return end - start;
}"""


def rows():
    if not executable():
        print("The page is not measured: install Chromium.", file=sys.stderr)
        return
    with service() as (lifectl, client), serving(lifectl) as server, chromium() as browser:
        page = browser.new_page(viewport={"width": 1280, "height": 800})
        page.goto(server.link)
        client.new_world("small", size=(256, 256), topology="torus", seed=1)
        client.step("small")
        yield playing_row(page)
        yield panning_row(page)
        go_to(page, "#/feed")
        client.new_world("large", size=(SIDE, SIDE), seed=1)
        yield from large_rows(page, client)
        yield bytes_row(server, client)


def show(page, name):
    go_to(page, f"#/world/{name}")
    page.get_by_role("heading", name=name, exact=True).wait_for(timeout=120_000)


def playing_row(page):
    show(page, "small")
    page.keyboard.type("] ")
    page.wait_for_url(lambda url: "generation=1&" not in url and "generation=" in url)
    page.evaluate(COUNT_FRAMES)
    page.wait_for_timeout(1000 * PLAY_SECONDS)
    rate = page.evaluate("shown.size - 1") / PLAY_SECONDS
    page.reload()
    show(page, "small")
    return Row(
        "The page playing 256² at 60 a second", "30 a second", rate, 30, "frames/s", at_least=1
    )


def panning_row(page):
    page.route("**/frame?*", lambda route: route.abort())
    delay = median(page.evaluate(TIME_A_PAN) for _ in range(9))
    page.unroute("**/frame?*")
    work = "A pan's redraw, with no frames coming"
    return Row(work, "two refreshes at 60 Hz", delay, 2000 / 60, "ms", at_most=1)


def large_rows(page, client):
    client.step("large", 64)
    generations = 512 * round(STEP_SECONDS / seconds(lambda: client.step("large", 512)) + 0.5)
    watched, alone, rates = [], [], []
    for _ in range(TRIES):
        page.wait_for_timeout(3000)  # The workers soon forget that the world was watched.
        alone.append(seconds(lambda: client.step("large", generations)))
        show(page, "large")
        page.wait_for_timeout(1000)
        page.evaluate(COUNT_GENERATIONS)
        watched.append(seconds(lambda: client.step("large", generations)))
        page.wait_for_timeout(500)  # The last round's frame comes after the step has ended.
        rates.append(page.evaluate("shown.size - 1") / watched[-1])
        go_to(page, "#/nothing/nobody")
    work, rounds = f"A view of {SIDE}² under a step", watched_rounds_a_second(client, generations)
    peer = f"the rounds ({rounds:.1f} a second), up to 10"
    yield Row(work, peer, median(rates), min(rounds, 10), "frames/s", at_least=0.9)
    speeds = generations / min(watched), generations / min(alone)
    work = f"A step of {SIDE}², under the page"
    yield Row(work, "the same, unwatched", *speeds, "generations/s", at_least=0.9)


def watched_rounds_a_second(client, generations):
    runs, seen = RunStore(client.stores.scratch, client.entity("large").uid), set()
    with ThreadPoolExecutor() as threads:
        runs.mark_watched()
        step = threads.submit(seconds, lambda: client.step("large", generations))
        while not step.done():
            runs.mark_watched()
            seen.add(runs.run().grid.generation)
            time.sleep(0.02)
    return (len(seen) - 1) / step.result()


def bytes_row(server, client):
    client.new_world("medium", size=(SIDE // 8, SIDE // 8), seed=1)
    with server.http() as http:
        window, plain = {"columns": 256, "rows": 256}, {"Accept-Encoding": "identity"}
        sizes = [
            len(http.get(f"/api/worlds/{name}/frame", params=window, headers=plain).content)
            for name in ("large", "medium")
        ]
    work = f"A frame of all {SIDE}², in 256² pixels"
    return Row(work, f"that of {SIDE // 8}²", *sizes, "bytes", at_most=1)
