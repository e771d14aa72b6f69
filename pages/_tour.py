"""Guided tours: each step sets the controls, shows one figure and says what to see in it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

import streamlit as st

from livepapers.catalogue import Lab
from livepapers.charts import Chart
from livepapers.text import markdown_text
from pages._controls import Values, assign, reset
from pages._display import input_errors, show_chart

S = TypeVar("S")

# The controls must keep running to keep their values, so presenting hides them instead.
_PRESENTING = """<style>
[data-testid="stSidebar"], [data-testid="stHeader"] { display: none; }
[data-testid="stMainBlockContainer"] { max-width: 1250px; padding-top: 2rem; }
.st-key-tour_caption p { font-size: 1.3rem; }
</style>"""


@dataclass(frozen=True)
class Step(Generic[S]):
    """`controls` are set on top of the defaults. `show` gives plain text and one figure.

    The figure may instead be a function that draws it, for one that is not a Plotly chart.
    """

    title: str
    controls: Values
    show: Callable[[S], tuple[str, Chart | Callable[[], None]]]


class Tour(Generic[S]):
    """The link parameters `<prefix>_tour` (from 1) and `<prefix>_present` hold the state."""

    def __init__(self, lab: Lab, steps: Sequence[Step[S]]) -> None:
        self._lab, self._steps = lab, steps
        self._step_key, self._present_key = f"{lab.prefix}_tour", f"{lab.prefix}_present"
        # A link made during a step already lists all that differs from the defaults, and says so.
        self._complete_key = f"{lab.prefix}_set"
        self._applied_key = f"_{lab.prefix}_tour_applied"
        asked = st.query_params.get(self._step_key, "")
        self.number = int(asked) if asked in map(str, range(1, len(steps) + 1)) else 0

    def follow_link(self) -> None:
        """On arrival by link, set the step's controls, except those that the link itself sets."""
        arriving = self.number and st.session_state.get(self._applied_key) != self.number
        if arriving and st.query_params.get(self._complete_key) != str(self.number):
            controls = self._steps[self.number - 1].controls
            linked = {k: st.session_state[k] for k in st.query_params if k in st.session_state}
            reset(self._lab.prefix)
            assign({k: v for k, v in controls.items() if k not in st.query_params} | linked)
            st.query_params[self._complete_key] = str(self.number)
        st.session_state[self._applied_key] = self.number

    def go(self, number: int) -> None:
        """Open a step, or with 0 leave the tour and keep its scenario."""
        st.session_state[self._applied_key] = number
        if number:
            reset(self._lab.prefix)
            assign(self._steps[number - 1].controls)
            st.query_params.update(dict.fromkeys((self._step_key, self._complete_key), str(number)))
        else:
            for key in (self._step_key, self._present_key, self._complete_key):
                st.query_params.pop(key, None)

    def show(self, scenario: S) -> None:
        step, count = self._steps[self.number - 1], len(self._steps)
        presenting = st.query_params.get(self._present_key) == "1"
        if presenting:
            st.html(_PRESENTING)
        st.caption(f"{self._lab.title} · step {self.number} of {count}")
        st.title(step.title, anchor=False)
        with input_errors():
            caption, figure = step.show(scenario)
            st.container(key="tour_caption").markdown(markdown_text(caption))
            if isinstance(figure, Chart):
                figure.figure.update_layout(height=500, font_size=14 if presenting else None)
                show_chart(figure, f"{self._lab.prefix}_tour_figure{self.number}")
            else:
                figure()
        self._show_buttons(presenting)

    def _show_buttons(self, presenting: bool) -> None:
        last = self.number == len(self._steps)
        with st.container(horizontal=True):
            st.button(
                "Back",
                key="tour_back",
                shortcut="PageUp",
                disabled=self.number == 1,
                on_click=self.go,
                args=(self.number - 1,),
            )
            st.button(
                "Explore the lab" if last else "Next",
                key="tour_next",
                shortcut="PageDown",  # what a presenter's clicker sends
                type="primary",
                on_click=self.go,
                args=(0 if last else self.number + 1,),
            )
            st.space("stretch")
            st.button(
                "Show controls" if presenting else "Present",
                key="tour_present",
                icon=":material/tune:" if presenting else ":material/present_to_all:",
                type="tertiary",
                on_click=st.query_params.update,
                args=({self._present_key: "0" if presenting else "1"},),
            )
            st.button(
                "Leave the tour",
                key="tour_leave",
                icon=":material/close:",
                type="tertiary",
                on_click=self.go,
                args=(0,),
            )
