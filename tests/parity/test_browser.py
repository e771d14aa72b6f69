import io
from urllib.parse import parse_qs, urlsplit

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from livepapers import parity

CURSOR_ON_CURVE = """() => {
    const dot = document.querySelectorAll('.par-cursor')[1]?.getBoundingClientRect();
    const curve = document.querySelector('.subplot.xy .js-line');
    if (!dot || !curve) return false;
    const gaps = Array.from({length: 501}, (_, i) => {
        const {x, y} = curve.getPointAtLength(curve.getTotalLength() * i / 500)
            .matrixTransform(curve.getScreenCTM());
        return Math.hypot(x - dot.x - dot.width / 2, y - dot.y - dot.height / 2);
    });
    return Math.min(...gaps) < 2;
}"""


def pictures(page):
    return page.locator(".panels canvas").evaluate_all("all => all.map(one => one.toDataURL())")


def scrub_to(page, run, step):
    page.locator(".scrubber").fill(str(run.index(step)))
    expect_step(page, run, step)


def expect_step(page, run, step):
    shown = rf"Step {step:,} · phase {1 + (step > run.settings.t0)} · loss "
    expect(page.locator(".readout")).to_contain_text(f"{shown}{run.loss[run.index(step)]:.3g}")
    page.wait_for_function(CURSOR_ON_CURVE)


def play_then_pause(page):
    scrubber, start = page.locator(".scrubber"), int(page.locator(".scrubber").input_value())
    page.get_by_role("button", name="Play", exact=True).click()
    page.wait_for_function(
        "([scrubber, start]) => +scrubber.value > start + 2", arg=[scrubber.element_handle(), start]
    )
    page.get_by_role("button", name="Pause", exact=True).click()
    paused = scrubber.input_value(), pictures(page)
    page.wait_for_timeout(300)
    assert (scrubber.input_value(), pictures(page)) == paused


def test_play_pause_and_scrubbing_need_no_server_and_survive_a_retrain(visitor):
    sent = []
    visitor.page.on(
        "websocket", lambda socket: socket.on("framesent", lambda one: sent.append(one))
    )
    page, run = visitor.open("/parity?par_lam=4"), parity.train(parity.Settings(lam=4))
    expect_step(page, run, 2000)
    at_end, messages = pictures(page), len(sent)
    scrub_to(page, run, 20)
    assert all(early != late for early, late in zip(pictures(page), at_end, strict=True))
    play_then_pause(page)
    scrub_to(page, run, 500)
    assert len(sent) == messages > 0

    page.locator(".st-key-par_t0").get_by_role("slider").press("End")
    visitor.settle()
    retrained = parity.train(parity.Settings(lam=4, t0=1000))
    expect_step(page, retrained, 500)
    scrub_to(page, retrained, 10)
    play_then_pause(page)
    page.locator(".scrubber").fill(str(len(retrained.steps) - 3))
    page.get_by_role("button", name="Play", exact=True).click()
    expect_step(page, retrained, 2000)
    expect(page.get_by_role("button", name="Play", exact=True)).to_be_visible()

    scrub_to(page, retrained, 100)
    with page.expect_download() as started:
        page.get_by_role("button", name="Download token scores as CSV").click()
    assert list(pd.read_csv(started.value.path())["score"]) == pytest.approx(retrained.model(100).u)
    with page.expect_download() as started:
        page.get_by_role("button", name="Download attention matrix as PNG").click()
    assert started.value.path().read_bytes().startswith(b"\x89PNG")
    with np.load(io.BytesIO(visitor.download("par_export_weights"))) as archive:
        np.testing.assert_allclose(archive["W"], retrained.W)


def test_a_click_on_the_sweep_loads_that_run(visitor):
    page = visitor.open("/parity?par_view=Sweep")
    for panel, cell, lam, t0 in (("xy", 4 * 12 + 7, 4, 300), ("x2y2", 0, 0.5, 0)):
        point = page.locator(f".st-key-par_sweep_map .subplot.{panel} .point").nth(cell)
        box = point.bounding_box()
        page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        expect(page.locator(".hovertext")).to_contain_text(f"λ = {lam}, t₀ = {t0}")
        page.mouse.down()
        page.mouse.up()
        page.wait_for_url(f"**par_t0={t0}**")
        visitor.settle()
        assert visitor.answer() == parity.wording.answer(
            parity.train(parity.Settings(lam=lam, t0=t0))
        )


def test_an_upload_keeps_its_zeros_and_its_name_stays_text(visitor):
    page = visitor.open("/parity?par_view=Your+data&par_source=Table&par_steps=500")
    name = "![x](y) <img src=y> **b**.csv"
    visitor.upload("par_table", name, b"string;label\r\n001;1\r\n01;0\r\n1;0\r\n")
    curves = pd.read_csv(io.BytesIO(visitor.download("par_own_curves")))
    assert list(curves.filter(like="accuracy_length_").iloc[-1]) == [1, 1, 1]
    visitor.click("Use it in every tab")
    assert visitor.answer().startswith(f"Trained on {name}, the model gets all 3 strings")
    assert not page.locator("img[src=y]").count()


def test_a_link_keeps_controls_that_move_to_the_sidebar_or_are_folded_away(visitor):
    page = visitor.open("/parity?par_view=Your+data&par_source=Pattern&par_pattern=a.*b")
    visitor.click("Training", "tab")
    visitor.choose("par_task", "Your language")
    link = parse_qs(urlsplit(page.url).query)
    assert (link["par_source"], link["par_pattern"]) == (["Pattern"], ["a.*b"])
    visitor.choose("par_preset", "No regulariser")
    visitor.open(page.url)
    assert "never moves" in visitor.answer()
