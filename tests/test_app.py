"""The shell, the configuration and the packaging."""

import os
import subprocess
import sys
import tomllib
import zipfile

import pytest
from streamlit import config

from livepapers.catalogue import labs
from scripts.chromium import ROOT, serve

HEAVY = {"torch", "transformers"}


def imported_by(code):
    script = f"{code}\nimport sys\nprint(*sys.modules)"
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join([str(ROOT / "core"), str(ROOT)])}
    done = subprocess.run(
        [sys.executable, "-c", script], env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return set(done.stdout.split())


def test_neither_the_home_page_nor_any_opening_view_imports_torch():
    opens = "\n".join(f"open_lab({lab.package!r})" for lab in labs())
    assert not HEAVY & imported_by(f"from tests.apptest import open_lab\n{opens}")


def test_the_library_never_imports_streamlit():
    imports = "\n".join(f"from livepapers.{lab.package} import *" for lab in labs())
    assert "streamlit" not in imported_by(imports)


def test_the_app_is_private_by_default_and_streamlit_knows_every_setting():
    settings = tomllib.loads((ROOT / ".streamlit/config.toml").read_text())
    assert settings["server"]["address"] == "127.0.0.1"
    assert settings["browser"]["gatherUsageStats"] is False
    assert settings["runner"]["postScriptGC"] is False  # hidden, so an upgrade may drop it
    names = {f"{s}.{k}" for s, keys in settings.items() for k in keys if k not in ("light", "dark")}
    assert names <= set(config.get_config_options())


def test_the_home_page_leads_to_every_lab_and_tour(new_visitor):
    visitor = new_visitor(dark=True)
    page = visitor.open("/")
    assert page.get_by_role("link", name="Open the lab").count() == len(labs())
    assert page.get_by_test_id("stMain").locator("img").count() == len(labs())
    visitor.click("Take the tour", "link").get_by_text("step 1 of").wait_for()
    page.keyboard.press("PageDown")
    page.get_by_text("step 2 of").wait_for()
    visitor.click("Present").get_by_test_id("stSidebar").wait_for(state="hidden")
    visitor.click("Leave the tour").get_by_role("heading", name=labs()[0].question).wait_for()


def test_a_lab_can_be_worked_by_keyboard_alone(visitor):
    page = visitor.open("/performative")

    def tab_to(selector):
        for _ in range(80):
            page.keyboard.press("Tab")
            if page.evaluate("wanted => document.activeElement.matches(wanted)", selector):
                return
        raise AssertionError(f"The Tab key never reaches {selector}")

    opening = visitor.answer()
    tab_to(".st-key-perf_alpha input")
    page.keyboard.press("ArrowRight")
    page.wait_for_url("**/*perf_alpha=0.16*")
    visitor.settle()
    assert visitor.answer() != opening
    tab_to("[role=tab]")
    page.keyboard.press("ArrowRight")
    page.wait_for_url("**/*perf_view=Regimes*")
    visitor.settle()
    tab_to(".modebar-btn[data-title^=Download]")
    with page.expect_download() as started:
        page.keyboard.press("Enter")
    assert started.value.path().read_bytes().startswith(b"<svg")


def test_a_figure_fills_the_screen_and_returns_to_its_place(visitor):
    page = visitor.open("/job-fit")
    drawing = page.locator(".js-plotly-plot .main-svg").first
    size = "e => [e.clientWidth, e.clientHeight].join()"
    before = drawing.evaluate(size)
    for wanted in ("1440,900", before):
        page.locator(".modebar-btn[data-title='Full screen']").first.click()
        page.wait_for_function(f"e => ({size})(e) === '{wanted}'", arg=drawing.element_handle())


@pytest.mark.browser
def test_a_wheel_serves_the_app_from_outside_the_checkout(tmp_path, new_visitor):
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, ROOT]
    subprocess.run(build, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        assert {name.split("/")[0].split("-")[0] for name in wheel.namelist()} == {"livepapers"}
        wheel.extractall(tmp_path / "site")
    (tmp_path / "pages").mkdir()  # the user's own folder of that name must not get in the way
    command = [sys.executable, "-m", "livepapers", "--no-browser"]
    with serve(
        command, {"PYTHONPATH": str(tmp_path / "site"), "HF_HUB_OFFLINE": "1"}, tmp_path
    ) as server:
        visitor = new_visitor(server.url)
        for lab in labs():
            visitor.open(f"/{lab.address}").locator(".js-plotly-plot").first.wait_for()
        assert visitor.page.evaluate(
            "[...document.fonts].some(f => f.family == 'Inter' && f.status == 'loaded')"
        )
