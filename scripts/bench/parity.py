"""The parity lab's speed and memory, beside torch autograd."""

import json
from collections.abc import Iterator
from functools import partial

import torch
from threadpoolctl import threadpool_limits

from livepapers import parity
from livepapers.parity.figures.frames import frames
from livepapers.parity.figures.training import learning_curves
from livepapers.parity.languages import BUILT_IN
from livepapers.parity.settings import PAPER_TASKS, Task
from livepapers.parity.wording import answer
from scripts.bench.measure import Row, peak_megabytes, seconds


def autograd_steps_per_second(length: int, steps: int = 100) -> float:
    """Even pairs on every string, written as one would in torch: a batch for each length."""
    u = torch.zeros(2 * length, dtype=torch.float64, requires_grad=True)
    W = torch.zeros(2 * length, 2 * length, dtype=torch.float64, requires_grad=True)
    batches = []
    for size in range(1, length + 1):
        bits = (torch.arange(2**size)[:, None] >> torch.arange(size)) & 1
        batches.append((2 * torch.arange(size) + bits, 2.0 * (bits[:, 0] == bits[:, -1]) - 1))

    def step() -> None:
        losses = []
        for keys, labels in batches:
            outputs = ((W[keys, keys[:, -1:]] / 2).softmax(dim=1) * u[keys]).sum(dim=1)
            losses.append(torch.nn.functional.softplus(-labels * outputs).mean())
        by_u, by_W = torch.autograd.grad(torch.stack(losses).sum(), (u, W))
        with torch.no_grad():
            u.sub_(0.1 * by_u)
            W.sub_(0.2 * by_W)

    return 1 / seconds(step, repeats=steps)


def slider_move() -> None:
    """All that the library does for the opening view: train, phrase, draw and serialise."""
    trained = parity.train(parity.Settings(t0=110))
    answer(trained)
    learning_curves(trained).figure.to_json()
    json.dumps(frames(trained))


def _training_seconds(settings: parity.Settings, repeats: int = 3) -> float:
    return seconds(partial(parity.train, settings), repeats, warm_up=False)


def _within(what: str, measured: float, limit: float) -> Row:
    return Row(what, f"{measured:.3f} s", f"{limit:g} s", measured <= limit)


def run() -> Iterator[Row]:
    longest = parity.Settings(max_length=64, steps=10_000)
    megabytes = peak_megabytes(lambda: frames(parity.train(longest)))
    yield Row("Memory, length 64, 10,000 steps", f"{megabytes:.0f} MB", "200 MB", megabytes <= 200)
    yield _within("Length 64, 10,000 steps", _training_seconds(longest, 1), 2.5)

    torch.set_num_threads(1)
    with threadpool_limits(1):
        baseline = autograd_steps_per_second(12)
        ours = 10_000 / _training_seconds(parity.Settings(max_length=12, steps=10_000))
    yield Row(
        "Steps a second at length 12, one thread, snapshots included",
        f"{ours:,.0f}, {ours / baseline:,.0f}× autograd's {baseline:,.0f}",
        "200×",
        ours >= 200 * baseline,
    )
    for task in PAPER_TASKS:
        slowest = max(
            _training_seconds(parity.Settings(task, length, steps=10_000)) for length in (6, 16)
        )
        yield _within(f"`{task}`, 10,000 steps, the slower of lengths 6 and 16", slowest, 0.6)
    yield _within("A slider retrain, with its figure and player data", seconds(slider_move), 0.15)

    languages: list[Task] = [*BUILT_IN, parity.Regex("(a|b)*a(a|b){5}")]
    slowest = max(_training_seconds(parity.Settings(task, 10)) for task in languages)
    yield _within(
        f"The slowest of {len(languages)} languages, length 10, 2,000 steps", slowest, 0.6
    )
    for length, limit in ((6, 0.3), (12, 1.5)):
        taken = _training_seconds(parity.Settings("tomita_4", length))
        yield _within(f"Tomita 4, length {length}, 2,000 steps", taken, limit)
    for name, scale in (("zero", 0.0), ("random", 0.5)):
        taken = seconds(partial(parity.sweep, parity.Settings(start_scale=scale)), 1, warm_up=False)
        yield _within(f"A 12 × 12 sweep of 2,000 steps, {name} start", taken, 5)
