"""Slider release to repaint on each opening view, beside the floor page, and cold starts."""

import statistics
import sys
import time
from collections.abc import Iterator

from playwright.sync_api import Browser

from livepapers.catalogue import lab
from scripts.bench.measure import Row
from scripts.bench.repaint import drag_slider, repaint_seconds
from scripts.chromium import ROOT, Visitor, launch, serve

# Each lab's main slider, and its allowance as a multiple of the floor.
SLIDERS = {
    "jobfit": ("job_human_decision", 2),
    "parity": ("par_t0", 3),
    "performative": ("perf_alpha", 2),
    "w2sg": ("w2s_beta_strong", 2),
}
MOVES, WARM_UP_MOVES = 31, 3


def load_torch(visitor: Visitor) -> None:
    page = visitor.open("/proteins?prot_source=paste&prot_sequence=MKTAYIAKQRQISFVKSHFSRQ")
    page.get_by_text("ESM-2 ran on").wait_for()


def _cold_start_seconds(browser: Browser, package: str) -> float:
    start = time.perf_counter()
    with serve() as server:
        # A plain page: a `Visitor` checks each request in Python, which would be timed too.
        page = browser.new_page(viewport={"width": 1440, "height": 900})
        page.goto(f"{server.url}/{lab(package).address}", wait_until="commit")
        page.wait_for_function("document.querySelector('.js-plotly-plot .trace')", polling=40)
        taken = time.perf_counter() - start
        page.close()
    return taken


def _cold_start(browser: Browser, package: str) -> Row:
    taken = statistics.median(_cold_start_seconds(browser, package) for _ in range(3))
    what = f"{lab(package).title}: from launching the server to the first chart"
    return Row(what, f"{taken:.1f} s", "5 s", taken <= 5)


def _slider_rows(floor: Visitor, visitor: Visitor, stage: str, offset: float) -> Iterator[Row]:
    def move(who: Visitor, key: str, number: int) -> float:
        share = 0.2 + 0.6 * ((offset + number * 0.382) % 1)  # never the same place twice
        return repaint_seconds(who, lambda: drag_slider(who, key, share))

    for package, (key, allowance) in SLIDERS.items():
        visitor.open(f"/{lab(package).address}").locator(".js-plotly-plot").first.wait_for()
        # The two pages take turns, so that both meet the same machine.
        pairs = [
            (move(floor, "floor", n), move(visitor, key, n)) for n in range(MOVES + WARM_UP_MOVES)
        ]
        least, ours = map(statistics.median, zip(*pairs[WARM_UP_MOVES:], strict=True))
        measured = f"{ours / least:.2f}× ({ours * 1000:.0f} against {least * 1000:.0f} ms)"
        yield Row(
            f"{lab(package).title}: slider to repaint{stage}",
            measured,
            f"{allowance}×",
            ours <= allowance * least,
        )


def run() -> Iterator[Row]:
    floor_command = [
        sys.executable,
        "-m",
        "streamlit",
        "run",
        str(ROOT / "scripts/bench/floor_page.py"),
    ]
    with launch() as browser:
        for package in SLIDERS:
            yield _cold_start(browser, package)
        with serve(floor_command) as floor_server, serve() as server:
            floor, visitor = Visitor(browser, floor_server.url), Visitor(browser, server.url)
            floor.open("/")
            yield from _slider_rows(floor, visitor, "", 0.0)
            load_torch(visitor)
            yield from _slider_rows(floor, visitor, ", with torch loaded", 0.13)
