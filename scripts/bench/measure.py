"""What benchmarks share: a result row, and ways to take time and memory."""

import statistics
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass

import psutil


@dataclass(frozen=True)
class Row:
    what: str
    measured: str  # the figure, with its baseline where it has one
    target: str
    met: bool


def seconds(work: Callable[[], object], repeats: int = 5, warm_up: bool = True) -> float:
    """Median wall-clock time."""
    if warm_up:
        work()
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def peak_megabytes(work: Callable[[], object]) -> float:
    """How far this process's resident memory rises during `work`, sampled every 2 ms."""
    process, done = psutil.Process(), threading.Event()
    samples = [process.memory_info().rss]

    def sample() -> None:
        while not done.wait(0.002):
            samples.append(process.memory_info().rss)

    threading.Thread(target=sample, daemon=True).start()
    try:
        work()
    finally:
        done.set()
    return (max(*samples, process.memory_info().rss) - samples[0]) / 1e6
