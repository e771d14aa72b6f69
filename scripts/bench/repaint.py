"""Timing a page from the visitor's side: from their last input to the last frame that it causes."""

from collections.abc import Callable

from scripts.chromium import Visitor

_WATCH = """() => {
  window.watcher?.disconnect();
  window.marks = {};
  for (const type of ["pointerup", "keydown"]) {
    document.addEventListener(type, (event) => { marks.input = event.timeStamp; }, true);
  }
  const painted = () => requestAnimationFrame(
    () => setTimeout(() => { marks.painted = performance.now(); }));
  window.watcher = new MutationObserver((changes) => {
    if (changes.some((change) => change.target.closest?.(".js-plotly-plot .main-svg"))) painted();
  });
  const attributeFilter = ["d", "href", "transform"];
  watcher.observe(document.body, { subtree: true, childList: true, attributeFilter });
}"""
_QUIET = """() => marks.painted > marks.input && performance.now() - marks.painted > 300
  && document.querySelector("[data-testid=stApp]").dataset.testScriptState === "notRunning"
"""


def repaint_seconds(visitor: Visitor, act: Callable[[], object]) -> float:
    """From the key press or mouse release that ends `act`, until every chart has been redrawn."""
    page = visitor.page
    page.evaluate(_WATCH)
    act()
    page.wait_for_timeout(250)  # looking at the page would slow it while it works
    page.wait_for_function(_QUIET, polling=100)
    return float(page.evaluate("marks.painted - marks.input")) / 1000


def drag_slider(visitor: Visitor, key: str, share: float) -> None:
    """Drag a slider's thumb to a share of its track, and let go."""
    slider = visitor.page.locator(f".st-key-{key}")
    track, thumb = slider.bounding_box(), slider.get_by_test_id("stSliderThumbValue").bounding_box()
    if track is None or thumb is None:
        raise RuntimeError(f"The slider {key} is not on screen.")
    mouse, y = visitor.page.mouse, thumb["y"] + thumb["height"] + 7
    mouse.move(thumb["x"] + thumb["width"] / 2, y)
    mouse.down()
    mouse.move(track["x"] + share * track["width"], y)
    mouse.up()
