"""Redraw the home page's pictures and the README's screenshot from the running app."""

import base64

from livepapers.catalogue import labs
from livepapers.files import write_atomically
from scripts.chromium import ROOT, Visitor, launch, serve

# Each lab's opening figure, without its words and on no background, so that it suits both themes.
_BARE = """async () => {
  const { data, layout } = document.querySelector(".js-plotly-plot");
  const clear = "rgba(0,0,0,0)";
  const bare = { ...layout, showlegend: false, annotations: [], paper_bgcolor: clear };
  Object.assign(bare, { plot_bgcolor: clear, margin: { l: 4, r: 4, t: 4, b: 4 } });
  for (const key of Object.keys(layout).filter((key) => /^[xy]axis/.test(key))) {
    bare[key] = { ...layout[key], visible: false };
  }
  const traces = data.map((trace) => ({ ...trace, textfont: { color: clear }, showscale: false }));
  const picture = { format: "png", width: 440, height: 130, scale: 2 };
  return Plotly.toImage({ data: traces, layout: bare }, picture);
}"""


def main() -> None:
    with serve() as server, launch() as browser:
        visitor = Visitor(browser, server.url)
        for lab in labs():
            page = visitor.open(f"/{lab.address}")
            page.locator(".js-plotly-plot .main-svg").first.wait_for()
            page.wait_for_timeout(2000)
            if lab == labs()[0]:
                page.screenshot(path=ROOT / "docs" / "screenshot.png")
            picture = base64.b64decode(page.evaluate(_BARE).partition(",")[2])
            write_atomically(ROOT / "assets" / "cards" / f"{lab.package}.png", picture)


if __name__ == "__main__":
    main()
