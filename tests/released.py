"""What released programs and links rely on. `python -m tests.released` adds to the record."""

import importlib
import json
from pathlib import Path

from livepapers.catalogue import labs
from tests.apptest import open_lab

RECORD = Path(__file__).with_suffix(".json")


def surface(lab, pages):
    """The lab's address, public names, and each link parameter with the labels that it takes."""
    found = {f"/{lab.address}"}
    found |= {
        f"{lab.package}.{name}"
        for name in importlib.import_module(f"livepapers.{lab.package}").__all__
    }
    for app in pages:
        found |= {f"{lab.prefix}_view={tab.label}" for tab in app.tabs}
        for element in app._tree:
            proto = getattr(element, "proto", None)
            if key := getattr(proto, "query_param_key", ""):
                labels = [
                    getattr(option, "content", option) for option in getattr(proto, "options", ())
                ]
                found |= {key, *(f"{key}={label}" for label in labels[:20])}
    return found


def every_tab(lab):
    labels = [tab.label for tab in open_lab(lab.package).tabs]
    return {label: open_lab(lab.package, **{f"{lab.prefix}_view": label}) for label in labels}


def recorded():
    return json.loads(RECORD.read_text(encoding="utf-8"))


if __name__ == "__main__":
    record = recorded()
    for lab in labs():
        record[lab.package] = sorted(
            {*record.get(lab.package, ()), *surface(lab, every_tab(lab).values())}
        )
    RECORD.write_text(json.dumps(record, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")
