"""The job-fit lab: when does generative AI complement a worker?"""

import streamlit as st

from livepapers.jobfit import Scenario, sharing, wording
from pages._lab import run_lab
from pages.jobfit_views import claims, cliff, merging, method, occupations, plan, team, your_data
from pages.jobfit_views.controls import EXAMPLES, controls
from pages.jobfit_views.tour import STEPS
from pages.jobfit_views.visit import OWN, ROLE_KEY, current_visit

visit = current_visit()


def role_code(scenario: Scenario) -> str | None:
    """Python for the open role, or None if it comes from the visitor's own data."""
    picked, role = st.session_state[ROLE_KEY], scenario.role
    if picked in EXAMPLES:
        return f'jobfit.example_role("{picked}")'
    if picked.startswith(OWN) or (visit.uploaded_release and not role.sketch):
        return None
    if role.sketch:
        return f"jobfit.occupation({role.code!r}, difficulty={scenario.sketch_difficulty})"
    return f"jobfit.occupation({role.code!r}, jobfit.download_release())"


def unlinked(scenario: Scenario) -> str | None:
    send = "Send the file from Your data, Save or open, instead."
    if role_code(scenario) is None or scenario.roster:
        return f"A link cannot carry your own roles, roster or uploaded ratings. {send}"
    if scenario.role.code and not scenario.role.sketch:
        return f"On a server without the O*NET download, this link opens a sketch. {send}"
    return None


run_lab(
    "jobfit",
    controls=controls,
    answer=wording.answer,
    views={
        "Team": team.show,
        "The cliff": cliff.show,
        "Merging and compression": merging.show,
        "Plan": plan.show,
        "Occupations": occupations.show,
        "Your data": your_data.show,
        "Claims": claims.show,
        "Method": method.show,
    },
    tour=STEPS,
    report=lambda scenario: sharing.report(scenario, visit.release if scenario.roster else None),
    notebook=lambda scenario: sharing.notebook(scenario, role_code(scenario)),
    unlinked=unlinked,
)
