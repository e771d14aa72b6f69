"""Screenshots of the app: `python -m scripts.screenshot FOLDER /parity "/parity?par_tour=2"`."""

import argparse
from pathlib import Path

from scripts.chromium import Visitor, launch, serve


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("addresses", nargs="+")
    parser.add_argument("--dark", action="store_true")
    parser.add_argument("--width", type=int, default=1440)
    parser.add_argument("--height", type=int, default=900)
    options = parser.parse_args()
    with serve() as server, launch() as browser:
        visitor = Visitor(browser, server.url, dark=options.dark)
        visitor.page.set_viewport_size({"width": options.width, "height": options.height})
        for number, address in enumerate(options.addresses, 1):
            page = visitor.open(address)
            page.get_by_role("button", name="Cancel").wait_for(state="detached")
            visitor.settle().wait_for_timeout(1500)
            page.screenshot(path=options.folder / f"{number}.png")
            print(options.folder / f"{number}.png", address, *visitor.script_errors)


if __name__ == "__main__":
    main()
