"""The sidebar, and the run that it describes."""

from dataclasses import dataclass, replace

import streamlit as st

from livepapers import parity
from livepapers.parity import wording
from livepapers.parity.settings import Task, suggested_steps
from livepapers.parity.strings import LONGEST
from livepapers.parity.sweeps import LAMS, T0S
from pages._controls import Values, choice, number, presets, slider, toggle
from pages._work import background, finished
from pages.parity_views.language import chosen_language, language_controls

OWN = "own"
PINNED_KEY = "_par_pinned"
REGULARISER = "Even-pairs regulariser"
REGULARISER_HELP = (
    "While learning a chain of thought, the model also trains on even pairs for shorter strings. "
    "Without that, the gradient at the zero start is exactly zero."
)
TASKS = {
    "even_pairs": "Even pairs",
    "parity": "Parity, answered directly",
    "parity_cot": "Parity, with a chain of thought",
    OWN: "Your language",
}
_ETAS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1.0, 2.0, 5.0, 10.0, 30.0, 100.0)
_LAMS = sorted({*LAMS, 1.5, 5.0, 8.0, 20.0, 50.0})
_STEPS = (100, 200, 500, 1000, 2000, 5000, 10_000, 30_000, 100_000)
_STARTS = {0.0: "All zero", 0.01: "Random, small (0.01)", 0.5: "Random, large (0.5)"}

_REPORTED: Values = {
    "par_task": "even_pairs",
    "par_length": 6,
    "par_eta": 0.1,
    "par_lam": 2.0,
    "par_t0": 100,
    "par_steps": 0,
    "par_start": 0.0,
    "par_held_out": 0,
    "par_freeze": False,
    "par_regulariser": True,
}
PRESETS: dict[str, Values] = {
    "As reported": _REPORTED,
    "Frozen attention": {**_REPORTED, "par_eta": 1.0, "par_lam": 100.0, "par_t0": 500},
    "Parity fails": {**_REPORTED, "par_task": "parity"},
    "Parity by thinking": {**_REPORTED, "par_task": "parity_cot"},
    "No regulariser": {**_REPORTED, "par_task": "parity_cot", "par_regulariser": False},
    "Few strings": {**_REPORTED, "par_length": 8, "par_held_out": 80},
    "Steps too large": {**_REPORTED, "par_eta": 100.0},
}


@dataclass(frozen=True)
class Scenario:
    settings: parity.Settings
    chosen_steps: int  # 0 leaves the number of steps to the task
    own_language: bool
    pinned: parity.Run | None

    def for_task(self, task: Task) -> parity.Settings:
        steps = self.chosen_steps or suggested_steps(task, self.settings.max_length)
        return replace(self.settings, task=task, steps=steps)


def controls() -> Scenario:
    preset_help = (
        "As reported: the paper's experiment, as a summary gives it. Frozen attention: our setting "
        "in which attention really stops moving. The rest each show one success or failure."
    )
    with presets("par_preset", PRESETS, help=preset_help):
        task = choice(
            "Task",
            "par_task",
            TASKS,
            help="Even pairs: is the count of ab plus ba even? That is the same as asking whether "
            "the first and last letters match. Parity: is the number of b's even?",
        )
        if task == OWN:
            language_controls()
        length = slider(
            "Longest string L",
            "par_length",
            2,
            LONGEST,
            6,
            1,
            help="The model trains on strings of every length up to this. A chain of thought fits "
            "an input of half this length plus one. A table brings its own lengths.",
        )
        eta = choice(
            "Step size η",
            "par_eta",
            {value: f"{value:g}" for value in _ETAS},
            0.1,
            style="slider",
            help="How far each step of gradient descent moves the weights.",
        )
        lam = choice(
            "Attention scale λ",
            "par_lam",
            {value: f"{value:g}" for value in _LAMS},
            2.0,
            style="slider",
            help="Attention scores are divided by λ, and their steps are multiplied by λ in phase "
            "1. The larger it is, the more nearly attention stops in phase 2.",
        )
        t0 = slider(
            "Phase 1 steps t₀",
            "par_t0",
            0,
            max(T0S),
            100,
            10,
            help="For this many steps the attention layer learns λ times faster.",
        )
        steps = choice(
            "Training steps",
            "par_steps",
            {0: "Auto"} | {value: f"{value:,}" for value in _STEPS},
            style="slider",
            help="Auto is 2,000, or more for long chains of thought and for your own language.",
        )
        with st.expander("More settings"):
            start = choice(
                "Starting weights",
                "par_start",
                _STARTS,
                help="Zero, or drawn from a normal distribution with this standard deviation.",
            )
            held_out = slider(
                "Held-out share",
                "par_held_out",
                0,
                95,
                0,
                5,
                format="%d%%",
                help="This share of each length's strings is never trained on, only tested. "
                "Single letters always train.",
            )
            freeze = toggle(
                "Hold attention fixed in phase 2",
                "par_freeze",
                help="After phase 1 only the linear layer trains. This is our experiment.",
            )
            regulariser = toggle(REGULARISER, "par_regulariser", True, help=REGULARISER_HELP)
            seed = number(
                "Seed", "par_seed", 0, 9999, 0, 1, help="Picks the random start and the test set."
            )
    chosen = chosen_language() if task == OWN else task
    settings = parity.Settings(
        task=chosen,
        max_length=length,
        eta=eta,
        lam=lam,
        t0=t0,
        steps=steps or suggested_steps(chosen, length),
        regulariser=regulariser,
        start_scale=start,
        held_out=held_out / 100,
        freeze_attention=freeze,
        seed=seed,
    )
    return Scenario(settings, steps, task == OWN, st.session_state.get(PINNED_KEY))


def trained(settings: parity.Settings, key: str = "par_run") -> parity.Run | None:
    """The run, or None while this draws its progress. Call it once for a key in a page run."""
    return background(
        key, settings, lambda progress: parity.train(settings, progress), label="Training"
    )


def answer(scenario: Scenario) -> str:
    run = trained(scenario.settings)
    return wording.answer(run) if run else "The answer will appear here once the model has trained."


def current_run(scenario: Scenario) -> parity.Run | None:
    """The run behind the answer, for the tabs."""
    run: parity.Run | None = finished("par_run", scenario.settings)
    return run


def step_slider(run: parity.Run) -> int:
    """One of the run's snapshots. The default follows the end of the run."""
    last = -1
    step = choice(
        "Training step",
        "par_step",
        {step: f"{step:,}" for step in run.steps[:-1].tolist()} | {last: "Last"},
        last,
        style="slider",
        help="Look at the model as it was after this many steps. Nothing is retrained.",
    )
    return run.settings.steps if step == last else step
