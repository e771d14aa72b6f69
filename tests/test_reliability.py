"""Links that outlive their server, and preparing for a room with no network."""

import os
import subprocess
import sys

import pytest

from livepapers.catalogue import labs
from livepapers.proteins.published import SHIPPED_MODEL
from livepapers.w2sg.examples import STRONG_MODEL, WEAK_MODELS
from scripts import chromium
from scripts.bench.repaint import drag_slider
from tests.jobfit.releases import tables, zipped
from tests.loopback import Loopback

# A slider that changes the answer, and where to drag it.
MOVES = {
    "jobfit": ("job_human_decision", 0.3),
    "parity": ("par_t0", 0.6),
    "performative": ("perf_alpha", 0.3),
    "w2sg": ("w2s_beta_strong", 0.05),
    "proteins": ("prot_max_share", 0.02),
}
RELEASE = "/db_30_1_text.zip"


@pytest.fixture(scope="module")
def other_server(browser, tmp_path_factory):
    """It shares neither memory nor a cache with the first, and sees each lab only by its link."""
    with chromium.serve(env={"LIVEPAPERS_CACHE": str(tmp_path_factory.mktemp("other"))}) as running:
        yield running


@pytest.mark.parametrize("lab", labs(), ids=lambda lab: lab.package)
def test_a_shared_link_restores_the_answer_on_another_server(lab, new_visitor, other_server):
    sender = new_visitor()
    page = sender.open(f"/{lab.address}")
    opening = sender.answer()
    key, share = MOVES[lab.package]
    drag_slider(sender, key, share)
    page.wait_for_url(f"**/*{key}=*")
    sender.settle()
    sender.click("Share")
    link = page.get_by_test_id("stPopoverBody").locator("code").first.inner_text().strip()
    answer = sender.answer()
    assert answer != opening
    assert link.startswith(f"{sender.url}/{lab.address}?")

    receiver = new_visitor(other_server.url)
    receiver.open(link.removeprefix(sender.url))
    assert receiver.answer() == answer


@pytest.fixture
def onet():
    with Loopback() as server:
        yield server


def store_models(folder, models):
    """Empty stand-ins, laid out as in Hugging Face's cache, so that nothing big is needed."""
    for model in models:
        root, revision = folder / "hub" / f"models--{model.replace('/', '--')}", "0" * 40
        for name in ("config.json", "model.safetensors"):
            (root / "snapshots" / revision).mkdir(parents=True, exist_ok=True)
            (root / "snapshots" / revision / name).touch()
        (root / "refs").mkdir(exist_ok=True)
        (root / "refs/main").write_text(revision)


def prefetch(folder, onet):
    """The finished command, and what it said of each lab."""
    settings = {
        "LIVEPAPERS_CACHE": str(folder / "cache"),
        "LIVEPAPERS_ONET_URL": onet.url,
        "HF_HUB_CACHE": str(folder / "hub"),
        "HF_HUB_OFFLINE": "1",
        "no_proxy": "127.0.0.1",
    }
    command = [sys.executable, "-m", "livepapers", "prefetch"]
    done = subprocess.run(command, env=os.environ | settings, capture_output=True, text=True)
    return done, dict(line.split(": ", 1) for line in done.stdout.splitlines())


def test_prefetch_reports_every_lab_and_a_second_run_downloads_nothing(onet, tmp_path):
    store_models(tmp_path, (SHIPPED_MODEL, STRONG_MODEL, *WEAK_MODELS))
    onet.on(RELEASE, zipped(tables()))
    for _ in range(2):
        done, said = prefetch(tmp_path, onet)
        assert done.returncode == 0, done.stderr
        assert said == {lab.title: "ready offline" for lab in labs()}
        assert [request.path for request in onet.requests] == [RELEASE]


def test_prefetch_names_what_failed_and_goes_on_to_the_other_labs(onet, tmp_path):
    store_models(tmp_path, (SHIPPED_MODEL, *WEAK_MODELS))
    done, said = prefetch(tmp_path, onet)
    assert done.returncode == 1
    assert "Traceback" not in done.stderr
    assert done.stderr.endswith("could be downloaded for Job fit, Weak to strong.\n")
    assert "O*NET" in said.pop("Job fit")
    assert f"'{STRONG_MODEL}' is not on this computer" in said.pop("Weak to strong")
    assert list(said.values()) == ["ready offline"] * (len(labs()) - 2)
    assert not list(tmp_path.glob("cache/onet/*"))
