"""The controls. Those that the open tab uses come first, and the others fold away."""

import streamlit as st

from livepapers.w2sg import Settings, Spiked, Toy, load_example
from livepapers.w2sg.examples import EXAMPLES
from livepapers.w2sg.metric import DEFAULTS
from livepapers.w2sg.ranking import METRICS
from livepapers.w2sg.study import LOWEST
from livepapers.w2sg.synthetic import SPIKES
from pages._controls import choice, number, presets, slider
from pages.w2sg_views import own_data
from pages.w2sg_views.scenario import OWN, PAIR, TASK, VIEW, Scenario, settings_controls

PRESETS = {
    "Defaults": settings_controls(DEFAULTS),
    # With almost no ridge, one missed direction pins m1 at its limit.
    "Saturated metric": settings_controls(Settings(0.1, 0.03, 0.01, 0.001)),
    "Every direction counts": settings_controls(Settings(1e-4, 0.03, 0.001, 0.1)),
    "Main directions only": settings_controls(Settings(0.1, 0.3, 0.01, 0.1)),
}
_DECADES = {v: f"{v:g}" for v in (1e-4, 2e-4, 5e-4, 1e-3, 2e-3, 5e-3, 0.01, 0.02, 0.05, 0.1, 0.2)}
_DIRECTIONS = {v: f"{v:,}" for v in (1_000, 1_500, 3_000, 6_000, 15_000, 100_000, 1_000_000)}
_SIMULATION = ("w2s_setting", "w2s_eta", "w2s_tail_toy", "w2s_directions", "w2s_seed")
_THRESHOLD = "Ignore the {} model's directions with under this share of its largest's variance."


def controls() -> Scenario:
    own = own_data.adopt()
    view = st.session_state.get(VIEW) or st.query_params.get(VIEW)
    if view == "Why it works":
        simulated, toy = _simulation_controls()
        with st.expander("Ranking"):
            task, by, settings = _ranking_controls()
    else:
        task, by, settings = _ranking_controls()
        simulated = toy = Toy()
        # Every control drawn adds to a slider's delay, so these wait until they are first needed.
        if view == "Claims" or any(
            k in st.session_state or k in st.query_params for k in _SIMULATION
        ):
            with st.expander("Simulation"):
                simulated, toy = _simulation_controls()
    pair = st.session_state.get(PAIR) or st.query_params.get(PAIR)
    if task == OWN and own:
        return Scenario(task, own.study, settings, by, simulated, toy, own.code, pair)
    name = "products" if task == OWN else task
    code = f'study = w2sg.load_example("{name}")'
    return Scenario(name, load_example(name), settings, by, simulated, toy, code, pair, task == OWN)


def _ranking_controls() -> tuple[str, str, Settings]:
    tasks = {name: example.title for name, example in EXAMPLES.items()} | {OWN: "Your data"}
    task = choice("Task", TASK, tasks, help="A shipped example, or what you load in Your data.")
    by = choice(
        "Rank by",
        "w2s_by",
        METRICS,
        help="m₁ and m₂ are the paper's: the most that a supervisor can fail to teach. mF is our "
        "average-case version. CKA is plain similarity to the strong model. None uses labels.",
    )
    with presets("w2s_preset", PRESETS, help="Thresholds and ridges. The defaults are ours."):
        beta_strong = slider(
            "Strong ridge β",
            "w2s_beta_strong",
            0.001,
            0.3,
            DEFAULTS.beta_strong,
            0.001,
            format="%.3f",
            help="Strong directions with less than this share of the total variance count for "
            "little. When it is small, m₁ saturates.",
        )
        alpha_strong = slider(
            "Strong threshold α",
            "w2s_alpha_strong",
            LOWEST.alpha_strong,
            0.5,
            DEFAULTS.alpha_strong,
            0.01,
            help=_THRESHOLD.format("strong"),
        )
        beta_weak = choice(
            "Weak ridge β",
            "w2s_beta_weak",
            _DECADES,
            DEFAULTS.beta_weak,
            style="slider",
            help="A supervisor is taken to learn little along directions with less than this "
            "share of its total variance.",
        )
        alpha_weak = choice(
            "Weak threshold α",
            "w2s_alpha_weak",
            _DECADES,
            DEFAULTS.alpha_weak,
            style="slider",
            help=_THRESHOLD.format("weak"),
        )
    return task, by, Settings(alpha_weak, alpha_strong, beta_weak, beta_strong)


def _simulation_controls() -> tuple[Spiked | Toy, Toy]:
    """The chosen setting, and the toy, which one of the claims needs in either case."""
    kind = choice(
        "Setting",
        "w2s_setting",
        {"toy": "Toy", "spiked": "Spiked model"},
        style="segments",
        help="In the toy, the supervisor mixes the label with noise. In the spiked model it lacks "
        "some of the factors that make up the label.",
    )
    if kind == "toy":
        eta = slider(
            "Supervisor's quality η",
            "w2s_eta",
            0.0,
            1.0,
            Toy.eta,
            0.05,
            help="The share of the supervisor's main feature that is the label; the rest is noise.",
        )
    else:
        shared = slider(
            "Shared factors m",
            "w2s_shared",
            0,
            SPIKES,
            Spiked.shared,
            1,
            help="The label is the sum of 8 factors. The strong model has all of them, and the "
            "supervisor this many.",
        )
    variance = slider(
        "Tail variance σ²",
        f"w2s_tail_{kind}",
        1.0,
        100.0,
        (Toy if kind == "toy" else Spiked).tail_variance,
        1.0,
        format="%.0f",
        help="The total variance of each model's many faint directions. It acts as extra ridge.",
    )
    directions = choice(
        "Tail directions d",
        "w2s_directions",
        _DIRECTIONS,
        Toy.tail_directions,
        style="slider",
        help="The theory needs far more faint directions than the 300 training rows. Lower this "
        "to see it break.",
    )
    seed = number("Seed", "w2s_seed", 0, 9999, 0, 1, help="Chooses the simulations' random draws.")
    if kind == "spiked":
        return Spiked(shared, variance, directions, seed), Toy(
            tail_directions=directions, seed=seed
        )
    toy = Toy(round(eta, 6), variance, directions, seed)
    return toy, toy
