"""Driving pages without a browser."""

import json
import re

from streamlit.testing.v1 import AppTest

from scripts.chromium import ROOT


def open_lab(package, **link):
    """A lab's page after its first run, opened with these link parameters."""
    app = AppTest.from_file(str(ROOT / "pages" / "_shell.py"), default_timeout=180)
    app.run().switch_page(f"{package}.py")
    app.query_params.update({key: str(value) for key, value in link.items()})
    return run(app)


def run(app):
    """Run the page, wait for any background work that it started, and require no traceback."""
    app = app.run()
    for _ in range(5):
        if not app.get("progress"):
            break
        for _, job in app.session_state["_jobs"].values():
            assert job.wait(300)
        app.run()
    assert not app.exception, app.exception[0].stack_trace
    return app


def charts(app):
    """The JSON text of each figure on the page."""
    mounted = [one.proto for one in app.get("bidi_component") if one.proto.component_name == "plot"]
    return [json.loads(proto.json)["figure"] for proto in mounted]


def plain(element):
    """The text of a Markdown element or message, as a visitor reads it."""
    return re.sub(r"\\(.)", r"\1", element.value).replace("\u2060", "")
