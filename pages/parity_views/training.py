"""The Training tab: the curves, the player, and a pinned run to compare with."""

import streamlit as st

from livepapers import parity
from livepapers.parity import wording
from livepapers.parity.exports import weights_archive
from livepapers.text import markdown_text
from pages._display import download
from pages.parity_views.player import show_player
from pages.parity_views.scenario import PINNED_KEY, Scenario, current_run


def show(scenario: Scenario) -> None:
    if (run := current_run(scenario)) is None:
        return
    pinned = scenario.pinned
    differs = pinned is not None and pinned.settings != run.settings
    show_player(run, pinned if differs else None)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button(
            "Pin this run",
            key="par_pin",
            icon=":material/keep:",
            help="Keep this run on the charts, in purple, while you change the controls.",
            disabled=pinned is not None and not differs,
            on_click=st.session_state.update,
            args=({PINNED_KEY: run},),
        )
        if pinned:
            unpin = ({PINNED_KEY: None},)
            st.button("Unpin", key="par_unpin", on_click=st.session_state.update, args=unpin)
        notes = [_pin_note(run, pinned)] if pinned else []
        if notes := notes + wording.caveats(run):
            st.caption(markdown_text(" ".join(notes)), width="stretch")
        else:
            st.space("stretch")
        download_weights(run, "par_export_weights")


def download_weights(run: parity.Run, key: str) -> None:
    download("Weights", lambda: weights_archive(run), "parity-weights.npz", key)


def _pin_note(run: parity.Run, pinned: parity.Run) -> str:
    if pinned.settings == run.settings:
        return "Pinned. Now move a control to compare."
    now, then = wording.assumptions(run.settings), wording.assumptions(pinned.settings)
    changes = "; ".join(
        f"{name}: {value}" for name, value in then.items() if now.get(name) != value
    )
    return (
        f"The pinned run ({changes or 'other settings'}) ends with a loss of {pinned.loss[-1]:.3g} "
        f"and {wording.percent(pinned.accuracy[-1])} right."
    )
