"""Performative shift: how a forecast changes what it forecasts."""

from livepapers.performative import sharing, wording
from pages._lab import run_lab
from pages.performative_views import (
    claims,
    method,
    regimes,
    sidebar,
    story,
    tour,
    trade_off,
    unknown,
    your_data,
)

run_lab(
    "performative",
    controls=sidebar.controls,
    answer=wording.answer,
    views={
        "Story": story.show,
        "Regimes": regimes.show,
        "Trade-off": trade_off.show,
        "Unknown dynamics": unknown.show,
        "Your data": your_data.show,
        "Claims": claims.show,
        "Method": method.show,
    },
    tour=tour.STEPS,
    report=sharing.report,
    notebook=sharing.notebook,
    unlinked=your_data.unlinked,
)
