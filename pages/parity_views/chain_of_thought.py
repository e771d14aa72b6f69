"""The Chain of thought tab: three routes to parity, and one chain to step through."""

import streamlit as st

from livepapers import parity
from livepapers.parity import wording
from livepapers.parity.figures.thoughts import ROUTE_NAMES, chain_grid, route_accuracy
from livepapers.parity.thoughts import Routes
from livepapers.text import markdown_text
from pages._controls import assign, choice, text
from pages._display import show_chart
from pages._work import background
from pages.parity_views.one_string import example
from pages.parity_views.scenario import REGULARISER, REGULARISER_HELP, Scenario

_HOW = (
    "A model is trained on parity itself, and must answer after one look at the string.",
    "The even-pairs model, as it is, appends its answer and drops the oldest letter, repeatedly.",
    "A model is taught each thought, then runs on its own thoughts.",
)
_SWITCH_KEY = "par_regulariser_here"
_CHAINS = {"truncated": "Truncated", "trained": "Trained", "pairs": "Two letters at a time (ours)"}


def show(scenario: Scenario) -> None:
    cards = [
        column.container(border=True, height="stretch", gap="xsmall") for column in st.columns(3)
    ]
    slots = [card.container(gap="xsmall") for card in cards]
    # A second handle on the sidebar's switch, which is the one that the link records.
    st.session_state[_SWITCH_KEY] = scenario.settings.regulariser
    cards[2].toggle(
        REGULARISER,
        key=_SWITCH_KEY,
        help=REGULARISER_HELP,
        on_change=lambda: assign({"par_regulariser": st.session_state[_SWITCH_KEY]}),
    )
    settings = scenario.for_task("parity_cot")
    routes = background(
        "par_routes",
        settings,
        lambda progress: parity.compare_routes(settings, progress),
        label="Training three models",
    )
    for slot, name, how in zip(slots, ROUTE_NAMES, _HOW, strict=True):
        slot.markdown(f"**{name}**")
        slot.caption(how)
    if routes is None:
        return
    for slot, route in zip(slots, (routes.direct, routes.truncated, routes.trained), strict=True):
        right = wording.percent(route.by_length[routes.input_length])
        slot.markdown(f"**{right}** right on the parity of {routes.input_length} letters")
    show_chart(route_accuracy(routes), "par_routes_figure")
    if routes.direct.run.settings.max_length > 8:
        st.caption("Past 8 letters, each length is tested on 256 random strings.")
    _show_stepper(routes)


def _show_stepper(routes: Routes) -> None:
    st.subheader("Step through the thoughts", anchor=False)
    choosing, typing, stepping, flipping = st.columns([3, 3, 3, 2], gap="medium")
    with choosing:
        kind = choice(
            "Chain",
            "par_chain",
            _CHAINS,
            help="The truncated chain takes strings up to the longest trained length, and the "
            "trained chain one length only. Two letters at a time is our extension: the even-pairs "
            "model reads the next letter and its last thought, which works at any length.",
        )
    run = (routes.trained if kind == "trained" else routes.truncated).run
    lengths = {"trained": routes.input_length, "truncated": min(8, run.settings.longest)}
    fallback = example(lengths.get(kind, 12))
    with typing:
        string = text(
            "Your string",
            "par_input",
            placeholder=f"Such as {fallback}",
            help="Letters a and b, or 0 and 1.",
        )
    chain = parity.think(run.model(), string.strip() or fallback, kind)
    if not (count := len(chain.thoughts)):
        st.markdown("A single letter needs no thought: a is even, and b is odd.")
        return
    numbers = {number: str(number) for number in range(1, count + 1)}
    with stepping:
        shown = choice(
            "Thoughts so far",
            "par_shown",
            numbers | {0: "All"},
            0,
            style="slider",
            help="Drag to watch the model write one thought after another.",
        )
    with flipping:
        flip = choice(
            "Flip a thought",
            "par_flip",
            {0: "None"} | numbers,
            help="Replace this thought with its opposite, and let the model carry on from there.",
        )
    chain = parity.think(run.model(), chain.string, kind, flip or None)
    st.markdown(markdown_text(wording.chain_story(chain, shown or count)))
    show_chart(chain_grid(chain, shown or count), "par_chain_figure")
