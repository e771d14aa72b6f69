"""Three routes to parity, and chains of thought followed one thought at a time.

A thought is the model's answer written as a letter: a for yes, b for no. After L - 1 of them, the
last is a exactly when the input has an even number of b's. Chains differ in what the model reads:

- "truncated": an even-pairs model reads the last L letters, so the oldest is dropped each time.
- "trained": a "parity_cot" model reads the input and all its thoughts so far.
- "pairs" (our extension): an even-pairs model reads one input letter and the last thought, which
  works at any length.
"""

from dataclasses import dataclass, replace

import numpy as np

from livepapers.errors import InputError, check_choice, check_range
from livepapers.parity.model import TIE, Model
from livepapers.parity.settings import Settings
from livepapers.parity.strings import Floats, Integers, Tokens, decode, encode, strings_of
from livepapers.parity.tasks import true_thoughts
from livepapers.parity.training import Run, train
from livepapers.progress import Progress, portion, silent

CHAINS = ("truncated", "trained", "pairs")
TEST_STRINGS = 256  # for each length: all of them up to length 8


@dataclass(frozen=True, eq=False)
class Chain:
    string: str
    thoughts: str
    correct_thoughts: str
    windows: tuple[Integers, ...]  # for each thought, the positions read, in input + thoughts
    attention: tuple[Floats, ...]
    outputs: Floats
    flipped: int | None

    @property
    def says_even(self) -> bool:
        return (self.string + self.thoughts)[-1] == "a"

    @property
    def is_even(self) -> bool:
        return self.string.count("b") % 2 == 0


def think(model: Model, string: str, chain: str = "truncated", flip: int | None = None) -> Chain:
    """Run a chain on one string. Thought number `flip` (from 1) is replaced by its opposite."""
    check_choice("chain", chain, CHAINS)
    tokens = model.accept(string) if chain == "truncated" else encode(string)
    if chain == "trained" and 2 * len(tokens) - 2 != model.longest:
        raise InputError(
            f"The string has {len(tokens)} letters, but this model was trained to think about "
            f"strings of exactly {model.longest // 2 + 1}."
        )
    if model.longest < 2:
        raise InputError("A chain of thought needs a model trained on two or more letters.")
    if flip is not None:
        check_range("The thought to flip", flip, 1, len(tokens) - 1, whole=True)
    tape, outputs = _roll_out(model, tokens[None], chain, flip)
    windows = _windows(chain, len(tokens))
    return Chain(
        string=decode(tokens),
        thoughts=decode(tape[0, len(tokens) :]),
        correct_thoughts=decode(true_thoughts(tokens[None])[0]),
        windows=windows,
        attention=tuple(model.attention(tape[:, window])[0] for window in windows),
        outputs=outputs[0],
        flipped=flip,
    )


def _windows(chain: str, length: int) -> tuple[Integers, ...]:
    """For each thought, the positions that the model reads."""
    if chain == "pairs":
        return tuple(np.array([done, length + done - 1]) for done in range(length - 1))
    dropped = chain == "truncated"
    return tuple(np.arange(done * dropped, length + done) for done in range(length - 1))


def _roll_out(
    model: Model, inputs: Tokens, chain: str, flip: int | None = None
) -> tuple[Tokens, Floats]:
    length = inputs.shape[1]
    tape = np.pad(inputs, ((0, 0), (0, length - 1)))
    outputs = np.empty((len(inputs), length - 1))
    for done, window in enumerate(_windows(chain, length)):
        outputs[:, done] = model.outputs(tape[:, window])
        tape[:, length + done] = (outputs[:, done] > TIE) == (done + 1 == flip)
    return tape, outputs


def parity_accuracy(model: Model, chain: str | None, inputs: Tokens) -> float:
    """With the model's own thoughts fed back or, for `chain=None`, answering at once."""
    if chain is None:
        says_even = model.outputs(inputs) > TIE
    else:
        says_even = _roll_out(model, inputs, chain)[0][:, -1] == 0
    return float(np.mean(says_even == (inputs.sum(axis=1) % 2 == 0)))


@dataclass(frozen=True, eq=False)
class Route:
    run: Run
    steps: Integers
    over_time: Floats  # parity accuracy at each of `steps`, on inputs of `input_length` letters
    by_length: dict[int, float]  # at the last step, for each length that the route serves


@dataclass(frozen=True, eq=False)
class Routes:
    input_length: int  # the one length that all three serve
    direct: Route
    truncated: Route
    trained: Route


def compare_routes(settings: Settings, progress: Progress = silent) -> Routes:
    """Train all three routes to parity with these settings, whatever their task."""
    shared, routes = settings.input_length, []
    inputs = strings_of(shared, TEST_STRINGS, settings.seed)
    plans = (("parity", None), ("even_pairs", "truncated"), ("parity_cot", "trained"))
    for number, (task, chain) in enumerate(plans):
        run = train(replace(settings, task=task), portion(progress, number / 3, (number + 0.8) / 3))
        steps = run.steps[:: -1 if shared <= 8 else -4][::-1]  # long chains are slow to follow
        over_time, by_length = [], {}
        for step in steps.tolist():
            progress((number + 0.9) / 3, "Testing on parity")
            over_time.append(parity_accuracy(run.model(step), chain, inputs))
        for length in [shared] if chain == "trained" else range(2, settings.max_length + 1):
            progress((number + 1) / 3, "Testing on parity")
            tests = strings_of(length, TEST_STRINGS, settings.seed)
            by_length[length] = parity_accuracy(run.model(), chain, tests)
        routes.append(Route(run, steps, np.array(over_time), by_length))
    return Routes(shared, *routes)
