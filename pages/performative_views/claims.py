"""The paper's claims for the current world."""

import streamlit as st

from livepapers.performative.claims import claims
from livepapers.performative.study import Study
from livepapers.performative.wording import MODEL_NOTE
from pages._display import show_claims


def show(study: Study) -> None:
    st.caption(
        f"{MODEL_NOTE} These verdicts test the claims in our reconstruction. The paper also has "
        "estimators, which we have not seen, so the last two checks are ours. PRM is the "
        "optimiser of the other tabs."
    )
    show_claims(claims(study))
