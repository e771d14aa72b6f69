"""Running small models on the CPU one item to a core.

Splitting each of a small model's products between cores leaves them waiting for each other, and
all but one idle during the NumPy steps in between.
"""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TypeVar

import torch

T = TypeVar("T")
_STARTING = threading.Lock()


def one_to_a_core(work: Callable[[int], T], items: Sequence[int]) -> list[T]:
    """`work` on each item, in inference mode. It must be safe to call from several threads."""
    with _STARTING:
        workers = _workers(torch.get_num_threads())
    return list(workers.map(torch.inference_mode()(work), items))


@cache
def _workers(cores: int) -> ThreadPoolExecutor:
    everyone = threading.Barrier(cores)

    def use_one_core(_: int) -> None:
        torch.get_num_threads()  # a thread's first use of torch resets its count, so do that now
        torch.set_num_threads(1)
        everyone.wait()

    workers = ThreadPoolExecutor(cores, "core")
    list(workers.map(use_one_core, range(cores)))
    torch.set_num_threads(cores)  # the last count set is also the default for new threads
    return workers
