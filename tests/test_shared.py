"""The parts that labs share."""

import csv
import gzip
import io
import threading
import time
import zipfile

import pandas as pd
import pytest
import torch

from livepapers import InputError, devices, files, hub, jobs, wording
from livepapers.catalogue import labs
from livepapers.charts import Chart, new_figure
from livepapers.claims import Claim
from livepapers.errors import check_range
from livepapers.progress import Cancelled
from livepapers.reports import Report, report_html
from livepapers.text import chart_text, csv_bytes

HOSTILE = '</script><img src=x onerror="alert(1)">'


def test_exported_text_is_never_a_formula_and_numbers_stay_numbers():
    table = pd.DataFrame({"=name": ["=1+1", " @x", "-2+3", "fine"], "value": [-1.5, 2, 3, 4]})
    rows = list(csv.reader(io.StringIO(csv_bytes(table).decode("utf-8-sig"))))
    assert [row[0] for row in rows] == ["'=name", "'=1+1", "' @x", "'-2+3", "fine"]
    assert rows[1][1] == "-1.5"


def test_a_report_escapes_every_text():
    figure = new_figure("x", "y").add_scatter(x=[1], y=[2], name=chart_text(HOSTILE))
    report = Report(
        HOSTILE,
        [Chart(HOSTILE, HOSTILE, figure)],
        {HOSTILE: HOSTILE},
        [Claim(HOSTILE, HOSTILE, False)],
        [HOSTILE],
        {HOSTILE: pd.DataFrame({HOSTILE: [HOSTILE]})},
    )
    page = report_html(labs()[0], report, HOSTILE)
    assert "<img src=x" not in page
    assert page.count("&lt;img src=x") >= 12


def test_a_charts_numbers_are_what_it_plots():
    figure = new_figure("across", "down").add_heatmap(
        x=[1, 2, 3], y=[10, 20], z=[[0, 1, 2], [3, 4, 5]]
    )
    numbers = Chart("t", "a", figure).numbers().set_index(["across", "down"])["value"]
    assert (numbers[3, 10], numbers[1, 20]) == (2, 3)


def test_archives_past_the_unpacked_limit_are_refused(monkeypatch):
    monkeypatch.setattr(files, "MAX_UNPACKED_BYTES", 1000)
    with pytest.raises(InputError, match="unpacks to more"):
        files.read_bytes(gzip.compress(b"a" * 900) + gzip.compress(b"a" * 900))
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a", "a" * 2000)
    with pytest.raises(InputError, match="unpacks to more"):
        files.open_zip(buffer.getvalue(), "a.zip")


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    files.write_atomically(tmp_path / "a", b"old")
    with pytest.raises(OSError, match="full"), files.atomic_path(tmp_path / "a") as scratch:
        scratch.write_bytes(b"half")
        raise OSError("full")
    assert [(file.name, file.read_bytes()) for file in tmp_path.iterdir()] == [("a", b"old")]


def endless(progress):
    for _ in range(3000):
        progress(0.5, "working")
        time.sleep(0.01)


def test_a_job_stops_when_cancelled_or_abandoned(monkeypatch):
    monkeypatch.setattr(jobs, "ABANDONED_AFTER_SECONDS", 0.05)
    gone = threading.Event()
    cancelled, abandoned = jobs.Job(endless), jobs.Job(endless, wanted=lambda: not gone.is_set())
    assert not abandoned.wait(0.2)
    cancelled.cancel()
    gone.set()
    for job in (cancelled, abandoned):
        with pytest.raises(Cancelled):
            job.result()


def test_the_device_can_be_overridden_but_not_to_one_that_is_missing(monkeypatch):
    monkeypatch.setenv("LIVEPAPERS_DEVICE", "CPU")
    assert devices.pick_device().type == "cpu"
    monkeypatch.setenv("LIVEPAPERS_DEVICE", "cuda:99")
    with pytest.raises(InputError, match="LIVEPAPERS_DEVICE is 'cuda:99'"):
        devices.pick_device()


def test_out_of_memory_halves_the_batch_and_then_falls_back_to_the_cpu(monkeypatch):
    monkeypatch.setattr(
        devices, "pick_device", lambda name: torch.device("meta")
    )  # stands for a GPU
    moves, tried = [], []
    runner = devices.Runner(moves.append)

    def run(batch):
        tried.append(len(batch))
        if runner.device.type != "cpu":
            raise torch.OutOfMemoryError
        return [index * 10 for index in batch]

    assert runner.map([5, 9, 7, 8], run) == [0, 10, 20, 30]
    assert tried[:3] == [4, 2, 1]
    assert [device.type for device in moves] == ["meta", "cpu"]
    assert "ran out of memory" in runner.description


def test_a_gpu_that_torch_cannot_use_is_pointed_out(monkeypatch):
    monkeypatch.setattr(devices.shutil, "which", lambda name: name)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    assert "this torch cannot use it" in devices.Runner(lambda device: None, "cpu").description


@pytest.mark.parametrize(
    "name", ["/etc", "../x", "core/livepapers", "a/b/c", "C:\\models", "", "a" * 300 + "/b"]
)
def test_a_visitor_cannot_name_a_folder_as_a_model(name, monkeypatch, request):
    monkeypatch.chdir(request.config.rootpath)
    with pytest.raises(InputError, match="not a Hugging Face name"):
        hub.check_name(name)


def test_a_whole_number_too_large_for_a_float_is_out_of_range():
    with pytest.raises(InputError, match="must be a whole number from 0 to 9"):
        check_range("n", 10**400, 0, 9, whole=True)


def test_a_zip_of_an_unknown_version_is_refused():
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("a", "a")
    content = bytearray(buffer.getvalue())
    content[content.index(b"PK\x01\x02") + 6] = 255
    with pytest.raises(InputError, match="not a zip file"):
        files.open_zip(bytes(content), "a.zip")


def test_counts_agree_with_their_noun_and_zero_has_no_minus():
    assert [wording.count(n, "row") for n in (0, 1, 1200)] == ["0 rows", "1 row", "1,200 rows"]
    assert [wording.decimal(x) for x in (-0.001, -0.5)] == ["0.00", "−0.50"]
    assert wording.decimal(-0.01, 1, signed=True) == "+0.0"
