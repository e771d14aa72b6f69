"""Running a model one item to a core."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch

from livepapers.devices import TOKENS_A_CORE, Runner
from livepapers.progress import Cancelled

CORES = 2


@pytest.fixture
def runner(two_cores):
    return Runner(lambda device: None, "cpu")


def test_each_core_gets_its_own_items_and_other_threads_keep_every_core(runner):
    together = threading.Barrier(CORES, timeout=60)

    def run(batch):
        together.wait()
        return [(batch, torch.get_num_threads(), torch.is_inference_mode_enabled())]

    found = runner.map(range(1, 2 * CORES + 1), run, thread_safe=True)
    assert found == [([index], 1, True) for index in range(2 * CORES)]
    with ThreadPoolExecutor(1) as newcomer:
        assert newcomer.submit(torch.get_num_threads).result() == torch.get_num_threads() == CORES


@pytest.mark.parametrize(("count", "thread_safe"), [(1, True), (50, False)])
def test_a_lone_item_or_unsafe_work_stays_on_the_callers_thread(runner, count, thread_safe):
    found = runner.map([5] * count, lambda _: [threading.get_ident()], thread_safe=thread_safe)
    assert set(found) == {threading.get_ident()}


def test_cancelling_stops_after_one_round(runner):
    ran = []

    def run(batch):
        ran.extend(batch)
        return batch

    def cancel_once_begun(share, stage):
        if share:
            raise Cancelled

    with pytest.raises(Cancelled):
        runner.map([TOKENS_A_CORE] * 10 * CORES, run, cancel_once_begun, thread_safe=True)
    assert len(ran) == CORES


def test_an_error_reaches_the_caller_and_the_cores_still_work(runner):
    with pytest.raises(ZeroDivisionError):
        runner.map([5] * CORES, lambda batch: [1 / batch[0]], thread_safe=True)
    assert runner.map([5] * CORES, list, thread_safe=True) == list(range(CORES))
